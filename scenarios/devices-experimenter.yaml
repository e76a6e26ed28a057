title: "Devices: choosing what to click"
description: >-
  The experimenter imagines what each click might show, makes the one that it expects to learn most from, and
  stops when one of the 64 graphs has a probability of 0.95.
until: 150
world:
  kind: devices
  components: [A, B, C]
  causes: {B: A, C: B}
  interval: 5
agents:
  scientist: {kind: experimenter}
captions:
  - {at: 0, text: "Three components and no idea how they are wired."}
  - {at: 5, text: "A click tests every edge that leaves a component, and any that it sets going."}
expect:
  agents.scientist.scores.sure: 1
  agents.scientist.hypotheses.0.probability: {min: 0.95}
