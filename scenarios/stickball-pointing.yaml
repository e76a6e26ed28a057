title: "Stick-ball machine: pointing instead of lifting"
description: >-
  The control for stickball-common. The same balls move, but the experimenter only points at them, so the
  lone movements are observations. People in Kushnir et al. (2003) now preferred independent causes, less
  firmly than in stickball-independent, and so does the theory.
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.47
  beta: 0.75
  causes: {A: "?1", B: "?2"}
  trials:
    - {moved: [A, B], repeat: 4}
    - {moved: [A], repeat: 2}
    - {moved: [B], repeat: 2}
agents:
  observer: {kind: bayes}
captions:
  - {at: 4, text: "So far this is the common-cause condition."}
  - {at: 6, text: "A moves alone, and nobody lifted it."}
  - {at: 8, text: "The same movements, seen and not forced, favour independent causes."}
expect:
  agents.observer.hypotheses.0.name: independent causes
  agents.observer.hypotheses:
    has:
      - {name: independent causes, probability: {near: 0.687088}}
      - {name: common cause, probability: {near: 0.312912}}
      - {name: A causes B, probability: {near: 0}}
      - {name: B causes A, probability: {near: 0}}
