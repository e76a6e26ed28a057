title: "A goal that cannot be reached"
description: >-
  The first goal lies in a closed room. The planner charts the room's walls and says that there is no way in, where
  A* must expand every cell outside. The second goal is behind the room, and the planner goes round it.
  The third is in the room again.
world:
  kind: navigation
  size: 26
  walls: [[12, 8, 20, 8], [20, 8, 20, 18], [12, 18, 20, 18], [12, 8, 12, 18]]
  trips:
    - {start: [3, 13], goal: [16, 13]}
    - {start: [3, 13], goal: [24, 13]}
    - {start: [23, 3], goal: [15, 11]}
agents:
  planner: {kind: planner}
  astar: {kind: best-first, astar: true}
expect:
  agents.planner.plan.unreachable: true
  agents.planner.scores.unreachable: 2
  agents.planner.scores.said_unreachable: 2
  agents.planner.scores.reached: 1
  agents.planner.scores.missed: 0
