title: "Obstacles: search only where a move is blocked"
description: >-
  A cup stands between the start and the goal, and more obstacles are drawn from the seed. The planner learns that
  each move counts OD, the free distance ahead, down to a block. After that one expansion shows it a whole line of
  cells, and it searches only among corners. A* expands cell by cell on the same grid.
world:
  kind: navigation
  size: 60
  walls: [[38, 18, 38, 42], [24, 18, 38, 18], [24, 42, 38, 42]]
  obstacles: 2
  trips:
    - {start: [12, 30], goal: [52, 30]}
  episodes: 12
agents:
  planner: {kind: planner}
  astar: {kind: best-first, astar: true}
seed: 1
expect:
  agents.planner.rules:
    has:
      - {cause: [F], effect: Blocked, when: [{OD: 0}]}
      - {cause: [F], effect: OD-=1}
  agents.planner.scores.missed: 0
  agents.planner.scores.path_ratio: {max: 1.2}
