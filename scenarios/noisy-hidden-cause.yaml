title: "Three alarms keep coinciding, and a hidden cause is posited"
description: >-
  An unseen dip in the mains dims the lights, restarts the router and trips the freezer's alarm. Each seems to cause
  the next, but a pair foretells the third better than their separate effects could, so the learner posits one
  hidden cause in place of three edges. The router's own effect, a dropped call, stays an ordinary rule.
until: 20000
world:
  kind: objects
  background: {"?dip": 0.02, dim: 0.01, restart: 0.01, beep: 0.01, drop: 0.01, doorbell: 0.02}
  rules:
    - {cause: "?dip", effect: dim, delay: {gamma: {mean: 0.5, shape: 50}}, probability: 0.8}
    - {cause: "?dip", effect: restart, delay: {gamma: {mean: 1.5, shape: 50}}, probability: 0.7}
    - {cause: "?dip", effect: beep, delay: {gamma: {mean: 3, shape: 50}}, probability: 0.8}
    - {cause: restart, effect: drop, delay: {gamma: {mean: 4, shape: 50}}, probability: 0.6}
agents:
  learner: {kind: statistical}
expect:
  agents.learner.scores.f1: {min: 0.85}
  agents.learner.rules:
    has: {cause: ["?1"], effect: restart}
