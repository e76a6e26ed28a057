title: "A theory needs fewer trials than tests of independence"
description: >-
  `whyworlds batch experiment-sample-size --out DIR` shows random stick-ball machines to the Bayesian agent and
  to the constraint-based baseline, with a ball lifted in half of the trials. Both see the same trials. The
  theory has the machine's alpha and beta, as people had from a demonstration; the tests have no use for them.
  Nor do the tests know which graphs are legal, so with no evidence they guess among four relations for each pair.
world:
  kind: stickball
  balls: 3
  causes: random
  lifts: 0.5
  trials: 256
agents:
  bayes: {kind: bayes}
  constraint: {kind: constraint}
expect:
  agents.bayes.scores.p_true: {above: 0.001}
sweep:
  runs: 200
  grid:
    world.balls: [2, 3]
    world.trials: [4, 8, 16, 32, 64, 128, 256, 512, 1024]
  plots:
    - title: "Two balls: 4 graphs"
      score: correct
      against: world.trials
      where: {world.balls: 2}
      limits: [0, 1]
    - title: "Three balls: 26 graphs"
      score: correct
      against: world.trials
      where: {world.balls: 3}
      limits: [0, 1]
  labels:
    correct: Chance of naming the true graph
    world.trials: Trials
    bayes: Bayesian, with a theory
    constraint: Constraint-based
