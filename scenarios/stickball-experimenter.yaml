title: "Stick-ball machine: choosing which ball to lift"
description: >-
  Two agents explore copies of one random five-ball machine until they are 95% sure of its graph. One picks
  the lift that it expects to learn most from, or just watches when that is better. The other lifts balls at
  random, and on average needs more trials; `batch` shows by how many.
world:
  kind: stickball
  balls: 5
  causes: random
agents:
  experimenter: {kind: experimenter}
  random: {kind: experimenter, strategy: random}
expect:
  agents.experimenter.scores.sure: 1
  agents.random.scores.sure: 1
