title: "Ho's Figure 1: a rule from two instances"
description: >-
  Object 11 appears once. Object 12 appears twice, and each time 13 appears two frames later, then vanishes.
  Two instances make a rule, so nothing is put down to 11's appearance. But 11 was there both times, so it is
  presumed to be needed. The text fixes the order of events and the delay of two frames; the other frames are ours.
tick: 1
until: 20
world:
  kind: objects
  rules:
    - {cause: "App(12, L2)", effect: "App(13, L3)", delay: 2, when: {At(11): L1, At(12): L2}}
    - {cause: "App(13, L3)", effect: "Disapp(13, L3)", delay: 1, when: {At(11): L1, At(13): L3}}
  script:
    - {at: 2, event: "App(11, L1)"}
    - {at: 4, event: "App(12, L2)"}
    - {at: 6, event: "App(13, L3)"}
    - {at: 7, event: "Disapp(13, L3)"}
    - {at: 9, event: "Disapp(12, L2)"}
    - {at: 13, event: "App(12, L2)"}
    - {at: 15, event: "App(13, L3)"}
    - {at: 16, event: "Disapp(13, L3)"}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "What makes object 13 appear?"}
  - {at: 7, text: "Once could be a coincidence, so there is no rule yet."}
  - {at: 15, text: "Twice, two frames after 12: that makes a rule."}
  - {at: 17, text: "13 also vanishes on time. The rule from 12 to that follows from the other two."}
expect:
  agents.learner.rules:
    count: 3
    has:
      - {cause: ["App(12, L2)"], effect: "App(13, L3)", delay: {mean: 2}, when: [{At(11): L1, At(12): L2}], support: 2}
      - {cause: ["App(13, L3)"], effect: "Disapp(13, L3)"}
      - {cause: ["App(12, L2)"], effect: "Disapp(13, L3)", implied: true}
  agents.learner.scores.false_rules: 0
  agents.learner.scores.contexts_right: 1
