title: "Gravity: believed everywhere, then narrowed"
description: >-
  Things that are let go fall in the kitchen, in the garden and at sea, so the learner believes that they fall
  everywhere. Then one is let go in orbit, and the place, which had been dropped from the rule, comes back.
  Add `--set until=40` to see the belief before the flight.
tick: 1
until: 75
world:
  kind: objects
  initial: {place: kitchen}
  rules:
    - {cause: let-go, effect: fall, delay: 1, when: {place: {not: orbit}}}
interventions:
  - {at: 3, do: let-go}
  - {at: 8, do: let-go}
  - {at: 12, do: place=garden}
  - {at: 17, do: let-go}
  - {at: 24, do: place=sea}
  - {at: 27, do: let-go}
  - {at: 35, do: let-go}
  - {at: 42, do: place=orbit}
  - {at: 48, do: let-go}
  - {at: 55, do: let-go}
  - {at: 61, do: place=garden}
  - {at: 68, do: let-go}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "In the kitchen, what is let go falls."}
  - {at: 18, text: "In the garden too, so the place does not matter: things fall everywhere."}
  - {at: 42, text: "And in orbit?"}
  - {at: 49, text: "Nothing fell. The place comes back into the rule."}
expect:
  agents.learner.rules:
    count: 1
    has: {cause: [let-go], effect: fall, when: [{place: {not: orbit}}]}
