title: "Devices: a feedback loop, from timing alone"
description: >-
  A activates B, and B and C activate each other, so one click can keep the device busy until a link fails.
  Which components are active says little here. The delays between them give the structure away, as in the
  experiment of Gong, Gerstenberg, Mayrhofer and Bramley (2023).
until: 60
world:
  kind: devices
  components: [A, B, C]
  causes: {B: [A, C], C: B}
  power: 0.9
  delay: {gamma: {mean: 1.5, shape: 200}}
  clicks: 12
  interval: 4.7
agents:
  observer: {kind: bayes}
captions:
  - {at: 0, text: "Sixty-four graphs could be inside. An effect follows its cause by about 1.5 seconds."}
  - {at: 6, text: "Each activation needs a cause of its own, at the right distance in time."}
  - {at: 20, text: "B and C keep each other going. Nothing ever activates A, so it has no parent."}
expect:
  agents.observer.hypotheses.0.name: A -> B, B -> C, C -> B
