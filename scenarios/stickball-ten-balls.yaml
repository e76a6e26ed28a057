title: "Stick-ball machine: ten balls, 6.9 billion graphs"
description: >-
  A machine is drawn from all 6,861,571,205 that the theory allows, and a random ball is lifted in half of
  the trials. The observer's probabilities are exact: it sums over the graphs without listing them.
world:
  kind: stickball
  balls: 10
  causes: random
  trials: 600
  lifts: 0.5
agents:
  observer: {kind: bayes}
expect:
  agents.observer.hypothesis_count: 6861571205
  agents.observer.scores.p_true: {above: 0.95}
