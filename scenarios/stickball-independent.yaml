title: "Stick-ball machine: independent hidden causes"
description: >-
  Each ball mostly moves alone, and lifting one leaves the other still. Over 95% of people in Kushnir et
  al. (2003) gave each ball a hidden cause of its own. This is also the condition in which the theory is
  surest.
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.47
  beta: 0.75
  causes: {A: "?1", B: "?2"}
  trials:
    - {moved: [A], repeat: 2}
    - {moved: [B], repeat: 2}
    - {moved: [A, B]}
    - {do: A, moved: [], repeat: 2}
    - {do: B, moved: [], repeat: 2}
agents:
  observer: {kind: bayes}
captions:
  - {at: 1, text: "A moves alone. A ball never moves without its cause, so B is not the cause of A."}
  - {at: 3, text: "B moves alone too, which leaves only hidden causes."}
  - {at: 9, text: "One joint movement in five is about what chance would give."}
expect:
  agents.observer.hypotheses.0.name: independent causes
  agents.observer.hypotheses:
    has:
      - {name: independent causes, probability: {near: 0.954852}}
      - {name: common cause, probability: {near: 0.045148}}
      - {name: A causes B, probability: {near: 0}}
      - {name: B causes A, probability: {near: 0}}
