title: "Learning to crawl: rules against tables"
description: >-
  `whyworlds batch experiment-planner --out DIR` gives the same random bodies to the planner, R-max and Q-learning.
  The baselines have the settings that the planning benchmark tuned for such bodies. A robot that never walks a
  gait with 90% of the best speed has no `steps_to_90`, which flatters its mean.
world: {kind: crawler, variation: 0.3, steps: 4000}
agents:
  planner: {kind: planner}
  r-max: {kind: r-max, optimism: 0.2, penalty: 0.5, discount: 0.95}
  q-learning: {kind: q-learning}
expect:
  agents.planner.scores.gait_share: {min: 0.9}
sweep:
  runs: 20
  conditions:
    7 x 9: {world.alpha_positions: 7, world.beta_positions: 9, agents.r-max.optimism: 0.3, agents.q-learning.optimism: 0.22}
    9 x 13: {}
  curves: [25, 50, 100, 200, 400, 800, 1600, 3200]
  plots:
    - {title: "Learning curves, 9 x 13 poses", score: gait_share, against: time, where: {condition: 9 x 13}}
    - {title: "Steps to a good gait", score: steps_to_90}
  labels:
    gait_share: Share of the best speed
    steps_to_90: Steps to 90% of the best speed
    time: Steps
    planner: Planner
    r-max: R-max
    q-learning: Q-learning
