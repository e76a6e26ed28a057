title: "False rules, by how busy the world is and how many instances make a rule"
description: >-
  `whyworlds batch experiment-false-rules --out DIR` tests Ho's advice to ask for more instances in a busy world.
  A press lights a lamp two frames later, among four kinds of event that cause nothing. One instance finds the
  true rule, and false ones that multiply with the noise. Two keep most of those out, helped by the learner's own
  check that a pattern in a crowded stream beats chance. Each further instance risks missing the true rule.
tick: 1
until: 100
world:
  kind: objects
  background: {press: 0.05}
  rules:
    - {cause: press, effect: lamp, delay: 2}
  random: {types: 4, rules: 0, rate: 0.02}
agents:
  learner: {kind: effective, instances: 3}
expect:
  agents.learner.scores.false_rules: {max: 3}
sweep:
  runs: 200
  grid:
    world.random.rate: [0.005, 0.01, 0.02, 0.04, 0.08]
    agents.learner.instances: [1, 2, 3, 5]
  plots:
    - {title: False rules, score: false_rules}
    - {title: "The same, from two instances up", score: false_rules, where: {agents.learner.instances: [2, 3, 5]}}
    - {title: The true rule, score: recall, limits: [0, 1]}
  labels:
    false_rules: False rules after 100 frames
    recall: Chance of finding the true rule
    world.random.rate: Rate of each idle event, per frame
    agents.learner.instances: Instances
