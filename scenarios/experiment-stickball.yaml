title: "The four stick-ball conditions"
description: >-
  `whyworlds batch experiment-stickball --out DIR` gives the theory's posterior in each condition of Kushnir
  et al. (2003). As Griffiths, Baraff and Tenenbaum found, its best graph is the one that most people chose
  every time. The trials are staged, so one run of each is exact. `run` shows the first condition.
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.47
  beta: 0.75
  trials: &common
    - {moved: [A, B], repeat: 4}
    - {do: A, moved: [], repeat: 2}
    - {do: B, moved: [], repeat: 2}
agents:
  observer: {kind: bayes}
expect:
  agents.observer.scores.p_common_cause: {near: 0.742421}
sweep:
  runs: 1
  conditions:
    Common unobserved cause:
      world.trials: *common
    Independent unobserved causes:
      world.trials:
        - {moved: [A], repeat: 2}
        - {moved: [B], repeat: 2}
        - {moved: [A, B]}
        - {do: A, moved: [], repeat: 2}
        - {do: B, moved: [], repeat: 2}
    One observed cause:
      world.trials:
        - {do: A, moved: [B], repeat: 4}
        - {do: A, moved: [], repeat: 2}
    Pointing control:
      world.trials:
        - {moved: [A, B], repeat: 4}
        - {moved: [A], repeat: 2}
        - {moved: [B], repeat: 2}
  plots:
    - score: [p_independent_causes, p_common_cause, p_A_causes_B, p_B_causes_A]
      label: Posterior probability
  labels:
    p_independent_causes: "Graph 0: independent causes"
    p_common_cause: "Graph 1: common cause"
    p_A_causes_B: "Graph 2: A causes B"
    p_B_causes_A: "Graph 3: B causes A"
