format: 1
name: stickball-common
title: "Stick-ball machine: a common hidden cause"
description: "The balls move together four times, yet lifting either leaves the other still. From these eight trials
  most people in Kushnir et al. (2003) inferred one hidden cause of both, and so does the theory of Griffiths, Baraff
  and Tenenbaum."
seed: 0
tick: 1e-06
world:
  kind: stickball
  balls: [A, B]
  alpha: 0.47
  beta: 0.75
  causes:
    A: "?1"
    B: "?1"
  trials:
  - do: []
    moved: [A, B]
    repeat: 4
  - do: [A]
    moved: []
    repeat: 2
  - do: [B]
    moved: []
    repeat: 2
  lifts: 0.0
agents:
  observer: {kind: bayes}
interventions: []
expect:
  agents.observer.hypotheses.0.name: common cause
  agents.observer.hypotheses:
    has:
    - name: independent causes
      probability: {near: 0.036228}
    - name: common cause
      probability: {near: 0.742421}
    - name: A causes B
      probability: {near: 0.110675}
    - name: B causes A
      probability: {near: 0.110675}
captions:
- {at: 0.0, text: Four graphs could explain this machine. Each starts at a quarter., pause: false}
- at: 4.0
  text: "The balls move together. Either one moves the other, or something moves both."
  pause: false
- at: 6.0
  text: "Lifting A leaves B still, which counts against A causing B."
  pause: false
- {at: 8.0, text: Nor does B move A. What remains is a cause that nobody has seen., pause: false}
