title: "Learning to crawl: rules against tables"
description: >-
  `whyworlds batch experiment-planner --out DIR` gives the same bodies to the planner, R-max and Q-learning.
  The baselines have the settings that the planning benchmark tuned for each kind. A robot that never walks a
  gait with 90% of the best speed has no `steps_to_90`, which flatters its mean. The planner's curve dips while it
  tries longer strides.
world: {kind: crawler, variation: 0.3, steps: 3200}
agents:
  planner: {kind: planner}
  r-max: {kind: r-max, optimism: 0.2, penalty: 0.5, discount: 0.95}
  q-learning: {kind: q-learning, optimism: 0.125, penalty: 2}
expect:
  agents.planner.scores.gait_share: {min: 0.9}
sweep:
  runs: 20
  conditions:
    default:
      world.variation: 0
      agents.r-max.optimism: 0.14
      agents.q-learning.optimism: 0.15
      agents.q-learning.penalty: 0.5
    random: {world.variation: 0.3}
  curves: [25, 50, 100, 200, 400, 800, 1600, 3200]
  plots:
    - {title: The default body, score: gait_share, against: time, where: {condition: default}}
    - {title: Random bodies, score: gait_share, against: time, where: {condition: random}}
    - {title: Runs that found a good gait, score: steps_to_90, against: condition, log: true}
  labels:
    gait_share: Share of the best speed
    steps_to_90: Steps to 90% of the best speed
    time: Steps
    condition: Body
    planner: Planner
    r-max: R-max
    q-learning: Q-learning
