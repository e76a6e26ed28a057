title: "Rules against tables: four robots with the same body"
description: >-
  The planner, R-max, Q-learning and chance each get a copy of one robot; the two learners are tuned for it.
  `steps_to_90` is when a robot first walked a gait with no step back and 90% of the best speed, if it ever did.
world: {kind: crawler, steps: 2000}
agents:
  planner: {kind: planner}
  r-max: {kind: r-max, optimism: 0.14, penalty: 0.5, discount: 0.95}
  q-learning: {kind: q-learning}
  random: {kind: random}
expect:
  agents.planner.scores.steps_to_90: {max: 150}
  agents.planner.scores.gait_share: {min: 0.9}
  agents.r-max.scores.steps_to_90: {min: 300}
  agents.random.scores.gait_share: {below: 0.5}
