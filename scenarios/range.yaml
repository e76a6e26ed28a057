title: "Dense values merge into a range"
description: >-
  A push opens a latch only while a lever stands between 1.1 and 1.9. No position comes twice, so a list of those
  that worked would predict nothing. The learner merges them into a range, whose bounds close in on the true ones.
seed: 1
until: 4000
world:
  kind: objects
  background: {push: 0.05}
  states:
    lever: {min: 0, max: 3, rate: 0.1}
  rules:
    - {cause: push, effect: open, delay: 1, when: {lever: {min: 1.1, max: 1.9}}}
agents:
  learner: {kind: effective}
captions:
  - {at: 0, text: "Where must the lever stand for a push to open the latch?"}
  - {at: 1000, text: "Each bound stays at the furthest position that has worked."}
expect:
  agents.learner.rules:
    has: {cause: [push], effect: open, when: [{lever: {min: {near: 1.1, within: 0.1}, max: {near: 1.9, within: 0.1}}}]}
  agents.learner.scores.false_rules: 0
