title: "Ho's movement to a goal: four expansions, then none"
description: >-
  Section 4.1 of the paper. Two expansions on the first trip give F(*, *, A3, 0). The second trip starts at another
  bearing, and two more give F(*, *, *, 0): push straight at the goal. The planner never searches again, while
  best-first search expands a node for every step of the same paths. Try `--set world.episodes=1002`.
world:
  kind: navigation
  size: 40
  trips:
    - {start: [32, 8], goal: [12, 28]}
    - {start: [5, 12], goal: [33, 12]}
  episodes: 12
agents:
  planner: {kind: planner}
  search: {kind: best-first}
captions:
  - {at: 0, text: "With no rule yet, it tries every direction in its head."}
  - {at: 4, text: "Twice the same force was best: F(*, *, A3, 0)."}
  - {at: 31, text: "From another bearing that rule does not apply, so it searches again."}
  - {at: 35, text: "The absolute angle drops out: F(*, *, *, 0). No more search."}
expect:
  agents.planner.plan.notes:
    - "After 2 expansions: F(*, *, A3, 0)"
    - "After 4 expansions: F(*, *, *, 0)"
  agents.planner.rules: {count: 1, has: {cause: [F], when: [{RA: 0}]}}
  agents.planner.scores.expansions: 4
  agents.planner.scores.reached: 12
  agents.search.scores.expansions: {min: 100}
