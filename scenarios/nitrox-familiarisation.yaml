title: "Nitro X: learning the laws"
description: >-
  The three trials that opened the experiment of Griffiths, Baraff and Tenenbaum. A tapped can explodes; its
  neighbour follows a moment later; a can left alone explodes by itself. From the second trial, an observer
  who had only a vague idea of a pressure wave's speed learns it.
world:
  kind: nitrox
  resolution: 0.1
  trials:
    - {cans: 1, script: [{at: 1, tap: a}], explanation: independent}
    - {cans: 2, script: [{at: 1, tap: a}, {at: 1.5, explode: b}], explanation: chain}
    - {cans: 1, script: [{at: 3, explode: a}], explanation: independent}
agents:
  observer:
    kind: bayes
    speed: {prior: lognormal, median: 3, sigma: 0.7}
captions:
  - {at: 0, text: "Nitro X is unstable. A tap is enough."}
  - {at: 2, text: "An explosion sends out a pressure wave, which takes time to reach the next can."}
  - {at: 4.5, text: "Left alone for long enough, a can explodes by itself."}
expect:
  agents.observer.trials.1.chain: {above: 0.9}
  agents.observer.explanations.independent: {above: 0.85}
  agents.observer.parameters.speed.mean: {near: 2, within: 0.2}
