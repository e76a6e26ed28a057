title: "Stick-ball machine: one ball moves the other"
description: >-
  A is lifted six times, and B follows on four. Most people in Kushnir et al. (2003) said that A causes B,
  which is the theory's best hypothesis too.
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.47
  beta: 0.75
  causes: {A: "?1", B: A}
  trials:
    - {do: A, moved: [B], repeat: 4}
    - {do: A, moved: [], repeat: 2}
agents:
  observer: {kind: bayes}
captions:
  - {at: 0, text: "Lifting A cuts it off from its own cause, so only B's response is evidence."}
  - {at: 4, text: "B follows four times, more often than a hidden cause would move it."}
  - {at: 6, text: "Two failures weaken the case, since a cause works three times in four."}
expect:
  agents.observer.hypotheses.0.name: A causes B
  agents.observer.hypotheses:
    has:
      - {name: independent causes, probability: {near: 0.165153}}
      - {name: common cause, probability: {near: 0.165153}}
      - {name: A causes B, probability: {near: 0.50454}}
      - {name: B causes A, probability: {near: 0.165153}}
