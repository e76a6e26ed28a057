title: "Nitro X: a simultaneous explosion"
description: >-
  Cans explode at the same moment, too soon for any wave to pass between them. The complete theory, with sharp
  timing, is all but sure of a hidden cause. The sigmoid of Griffiths, Baraff and Tenenbaum, which follows
  people, rises slowly with the number of cans: try --set world.cans=2, or 6. Its g is the paper's fit; its b
  is a reconstruction from the statistics that the paper reports.
until: 4
world:
  kind: nitrox
  cans: 4
  explanation: hidden
  script:
    - {at: 2, explode: all}
agents:
  complete: {kind: bayes}
  paper: {kind: bayes, theory: simultaneous, g: 0.58, b: -2.9}
captions:
  - {at: 0, text: "Fresh cans. The longer they stand, the less likely is a hidden cause that has yet to fire."}
  - {at: 2, text: "All at once: no wave is that fast. A coincidence, or something unseen?"}
expect:
  agents.complete.explanations.hidden: {above: 0.95}
  agents.complete.explanations.chain: {below: 0.001}
  agents.paper.explanations.chain: 0
