title: "A nested context: A and (B or C) or (D and E)"
description: >-
  Five switches flip by themselves, and a press rings a bell under Ho's example of a complex context.
  The learner recovers the whole truth table from the presses that worked and those that did not.
seed: 1
until: 4000
world:
  kind: objects
  background: {press: 0.05}
  states:
    A: &switch {values: [on, off], rate: 0.02}
    B: *switch
    C: *switch
    D: *switch
    E: *switch
  rules:
    - {cause: press, effect: ring, delay: 2, when: [{A: on, B: on}, {A: on, C: on}, {D: on, E: on}]}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "A press rings the bell only sometimes. Which switches matter?"}
  - {at: 1000, text: "Each press that goes against the rule revises its context."}
expect:
  agents.learner.rules:
    has: {cause: [press], effect: ring, when: [{A: on, B: on}, {A: on, C: on}, {D: on, E: on}]}
  agents.learner.scores.false_rules: 0
