title: "Nitro X: a chain reaction"
description: >-
  Four cans explode one after another, each just as its neighbour's pressure wave arrives. Over 95% of the
  participants of Griffiths, Baraff and Tenenbaum called this a chain reaction, and so does the complete theory.
until: 5
world:
  kind: nitrox
  cans: 4
  speed: 2
  explanation: chain
  script:
    - {at: 2, explode: a}
    - {at: 2.5, explode: b}
    - {at: 3, explode: c}
    - {at: 3.5, explode: d}
agents:
  observer: {kind: bayes}
captions:
  - {at: 0, text: "Four cans of Nitro X, and nobody touches them."}
  - {at: 2, text: "One explodes, as any can may."}
  - {at: 3.5, text: "Each of the others goes just as a wave reaches it. That is no coincidence."}
expect:
  agents.observer.explanations.chain: {above: 0.95}
  agents.observer.hypotheses.0.edges: [[a, b], [b, c], [c, d]]
