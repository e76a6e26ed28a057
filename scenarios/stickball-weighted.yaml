title: "Stick-ball machine: weighing interventions above observations"
description: >-
  The common-cause condition under Bayes(gamma, delta), which counts an intervention for four observations
  and halves the prior of a common cause. The paper does not say whether interventions count for more or
  observations for less. Only the second reading leaves a sizeable minority for independent causes.
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.4
  beta: 0.75
  causes: {A: "?1", B: "?1"}
  trials:
    - {moved: [A, B], repeat: 4}
    - {do: A, moved: [], repeat: 2}
    - {do: B, moved: [], repeat: 2}
agents:
  interventions-up: {kind: bayes, gamma: 4, delta: 2}
  observations-down: {kind: bayes, observation_weight: 0.25, delta: 2}
expect:
  agents.interventions-up.hypotheses:
    has:
      - {name: common cause, probability: {near: 0.950337}}
      - {name: independent causes, probability: {near: 0.048657}}
  agents.observations-down.hypotheses:
    has:
      - {name: common cause, probability: {near: 0.433, within: 0.001}}
      - {name: independent causes, probability: {near: 0.346, within: 0.001}}
