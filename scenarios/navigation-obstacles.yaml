title: "Obstacles: search only where a move is blocked"
description: >-
  A cup stands between the start and the goal; `--set world.obstacles=4` adds random ones. The planner learns that
  each move counts OD, the free distance ahead, down to a block. After that one expansion shows it a whole line of
  cells, and it searches only among corners. A* expands cell by cell on the same grid.
world:
  kind: navigation
  size: 40
  walls: [[26, 12, 26, 28], [16, 12, 26, 12], [16, 28, 26, 28]]
  trips:
    - {start: [7, 20], goal: [35, 20]}
    - {start: [33, 24], goal: [22, 17]}
    - {start: [20, 4], goal: [22, 36]}
  episodes: 5
agents:
  planner: {kind: planner}
  astar: {kind: best-first, astar: true}
expect:
  agents.planner.rules:
    has:
      - {cause: [F], effect: Blocked, when: [{OD: 0}]}
      - {cause: [F], effect: OD-=1}
  agents.planner.scores.missed: 0
  agents.planner.scores.path_ratio: {max: 1.2}
  agents.planner.scores.expansions: {max: 60}
  agents.astar.scores.expansions: {min: 600}
