title: "Evidence for a hidden cause when cans explode together"
description: >-
  `whyworlds batch experiment-nitrox --out DIR` varies how many cans explode at once, and how long they stood
  first. More cans make a coincidence less likely. In the sigmoid of Griffiths, Baraff and Tenenbaum a long
  wait counts against a hidden cause, which should have fired by then, and so it does in the complete theory.
  The sigmoid's g is the paper's fit, 0.58. Its other numbers are ours, chosen so that b is -2.9 after 2 s.
world:
  kind: nitrox
  cans: 4
  resolution: 0.25
  hidden_rate: 0.1
  script:
    - {at: 2, explode: all}
agents:
  sigmoid: {kind: bayes, theory: simultaneous, prior: 0.402}
  complete: {kind: bayes, hidden_prior: 0.02}
expect:
  agents.sigmoid.scores.p_hidden: {near: 0.359, within: 0.002}
sweep:
  runs: 1
  grid:
    world.cans: [2, 3, 4, 5, 6, 7, 8]
    world.script.0.at: [2, 5, 10, 15, 20, 25, 30, 40, 50, 60]
  plots:
    - title: After 2 s
      score: p_hidden
      against: world.cans
      where: {world.script.0.at: 2}
      limits: [0, 1]
    - title: Three cans
      score: p_hidden
      against: world.script.0.at
      where: {world.cans: 3}
      limits: [0, 1]
  labels:
    p_hidden: Probability of a hidden cause
    world.cans: Cans that explode together
    world.script.0.at: Wait before the explosion (s)
    sigmoid: The paper's sigmoid
    complete: The complete theory
