title: "A busy random world, by day and by night"
description: >-
  Each seed draws new rules among twelve types of event, with jittered delays that differ a hundredfold, contexts
  and bursts, while every background rate rises and falls with the day. Try `--set world.random.conjunctions=0.3`,
  `--set world.random.hidden=1` or `--set world.events=40000`.
world:
  kind: objects
  events: 8000
  rhythm: {period: 2000}
  random: {types: 12, probability: [0.5, 0.9], delay: [0.2, 20], jitter: 0.15, contexts: 0.3, bursts: 0.1}
agents:
  learner: {kind: statistical}
expect:
  agents.learner.scores.f1: {min: 0.85}
  agents.learner.scores.delay_error: {max: 0.05}
