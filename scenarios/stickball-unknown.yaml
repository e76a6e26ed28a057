title: "Stick-ball machine: learning the laws along with the graph"
description: >-
  The observer is not told how often a hidden cause moves, and only that a cause works "almost always". It
  integrates both out, finds the graph, and reports what it has learned of each and how accurate its sums are.
world:
  kind: stickball
  alpha: 0.3
  beta: 0.9
  causes: {A: "?1", B: "?1", C: B}
  trials: 400
  lifts: 0.3
agents:
  observer:
    kind: bayes
    alpha: {prior: uniform}
    beta: {prior: beta, a: 3, b: 1}
expect:
  agents.observer.scores.p_true: {above: 0.95}
  agents.observer.parameters.alpha.mean: {near: 0.3, within: 0.13}
  agents.observer.parameters.beta.mean: {near: 0.9, within: 0.09}
  agents.observer.approximation.error: {below: 0.01}
