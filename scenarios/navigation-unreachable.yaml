title: "A goal that cannot be reached"
description: >-
  The first goal lies in a closed room. The planner charts the room's walls and says that there is no way in, where
  A* must expand every cell outside. The second goal is behind the room, and the planner goes round it.
world:
  kind: navigation
  size: 40
  walls: [[20, 14, 30, 14], [30, 14, 30, 26], [20, 26, 30, 26], [20, 14, 20, 26]]
  trips:
    - {start: [6, 20], goal: [25, 20]}
    - {start: [6, 20], goal: [36, 20]}
    - {start: [35, 5], goal: [24, 18]}
agents:
  planner: {kind: planner}
  astar: {kind: best-first, astar: true}
expect:
  agents.planner.plan.unreachable: true
  agents.planner.scores.unreachable: 2
  agents.planner.scores.said_unreachable: 2
  agents.planner.scores.reached: 1
  agents.planner.scores.missed: 0
