title: "A rule stops holding, and its successor is learned"
description: >-
  A button rings a bell until time 40, when someone rewires it to sound a buzzer. The first silence of the bell
  ends the old rule, and two instances make the new one. Add `--set until=39` to see the belief before the change.
tick: 1
until: 75
world:
  kind: objects
  rules:
    - {cause: press, effect: ring, delay: 1, until: 40}
    - {cause: press, effect: buzz, delay: 3, since: 40}
interventions:
  - {at: 2, do: press}
  - {at: 11, do: press}
  - {at: 23, do: press}
  - {at: 33, do: press}
  - {at: 46, do: press}
  - {at: 54, do: press}
  - {at: 68, do: press}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "The button rings the bell."}
  - {at: 40, text: "Unseen, someone rewires it."}
  - {at: 47, text: "No ring, and no state explains why: the rule is dropped."}
  - {at: 57, text: "Two instances later, the new rule is learned."}
expect:
  agents.learner.rules:
    count: 1
    has: {cause: [press], effect: buzz, delay: {mean: 3}}
