title: "Rules against tables: four robots with the same body"
description: >-
  The planner, R-max, Q-learning and chance each get a copy of one robot. `steps_to_90` is when a robot had walked,
  twice running and with no step back, a gait with 90% of the best speed. A robot that never did has no such score.
world: {kind: crawler, steps: 3000}
agents:
  planner: {kind: planner}
  r-max: {kind: r-max}
  q-learning: {kind: q-learning}
  random: {kind: random}
expect:
  agents.planner.scores.steps_to_90: {max: 150}
  agents.planner.scores.gait_share: {min: 0.9}
  agents.random.scores.gait_share: {below: 0.5}
