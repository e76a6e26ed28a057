title: "Ho's Figure 2: synchronic causes are dropped, then brought back"
description: >-
  12 brings on 13 once while 11 is there and once while 14 is, so neither seems to matter. Then 12 appears with
  neither there, and 13 fails to come. The context becomes At(12, L2) and (At(11, L1) or At(14, L4)).
  Add `--set until=20` to see the belief before the failure.
tick: 1
until: 32
world:
  kind: objects
  rules:
    - cause: "App(12, L2)"
      effect: "App(13, L3)"
      delay: 2
      when: [{At(11): L1, At(12): L2}, {At(12): L2, At(14): L4}]
    - {cause: "App(13, L3)", effect: "Disapp(13, L3)", delay: 1, when: {At(13): L3}}
  script:
    - {at: 2, event: "App(11, L1)"}
    - {at: 4, event: "App(12, L2)"}
    - {at: 6, event: "App(13, L3)"}
    - {at: 7, event: "Disapp(13, L3)"}
    - {at: 8, event: "Disapp(11, L1)"}
    - {at: 9, event: "Disapp(12, L2)"}
    - {at: 11, event: "App(14, L4)"}
    - {at: 14, event: "App(12, L2)"}
    - {at: 16, event: "App(13, L3)"}
    - {at: 17, event: "Disapp(13, L3)"}
    - {at: 21, event: "Disapp(12, L2)"}
    - {at: 23, event: "Disapp(14, L4)"}
    - {at: 27, event: "App(12, L2)"}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "12 appears while 11 is there, and 13 follows."}
  - {at: 11, text: "Now 14 is there instead."}
  - {at: 17, text: "It worked both times, so neither 11 nor 14 seems to be needed."}
  - {at: 24, text: "Will it work with neither there?"}
  - {at: 29, text: "It did not. One or the other was needed after all."}
expect:
  agents.learner.rules:
    has:
      cause: ["App(12, L2)"]
      effect: "App(13, L3)"
      when: [{At(11): L1, At(12): L2}, {At(12): L2, At(14): L4}]
  agents.learner.scores.recall: 1
  agents.learner.scores.false_rules: 0
  agents.learner.scores.contexts_right: 1
