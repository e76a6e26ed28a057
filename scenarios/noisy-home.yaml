title: "A noisy home: contexts, a range and a preventer"
description: >-
  A press usually lights a lamp, but only while the power is on and the door is not open. Motion starts a fan in a
  warm room. A treat keeps the dog from barking for a while, whether at a knock or at nothing. Lamps flicker, fans
  start and dogs bark by themselves too, and the learner is told none of this.
until: 25000
world:
  kind: objects
  background: {press: 0.03, motion: 0.03, knock: 0.02, treat: 0.02, light: 0.005, fan: 0.005, bark: 0.01}
  states:
    power: {values: ["on", "off"], rate: 0.005}
    door: {values: [open, ajar, shut], rate: 0.005}
    temperature: {min: 10, max: 35, rate: 0.01}
  rules:
    - cause: press
      effect: light
      delay: {gamma: {mean: 2, shape: 100}}
      probability: 0.8
      when: {power: "on", door: {not: open}}
    - cause: motion
      effect: fan
      delay: {gamma: {mean: 6, shape: 50}}
      probability: 0.7
      when: {temperature: {min: 24}}
    - {cause: knock, effect: bark, delay: {gamma: {mean: 0.5, shape: 20}}, probability: 0.9}
    - {cause: treat, effect: bark, prevents: true, delay: 15, probability: 0.85}
agents:
  learner: {kind: statistical}
expect:
  agents.learner.scores.f1: {min: 0.85}
  agents.learner.scores.contexts_right: {min: 0.75}
  agents.learner.rules:
    has: {cause: [treat], effect: bark, prevents: true}
