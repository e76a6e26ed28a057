title: "Nitro X: the whole study"
description: >-
  The experiment of Griffiths, Baraff and Tenenbaum, with fresh cans in each trial: three familiarisation
  trials, two chains, then simultaneous explosions of two cans and of six, which were shown to different people.
  The observer learns the wave's speed and the rate of spontaneous explosions as it goes. With frames of a
  quarter of a second and a prior of 1 in 50 for a hidden cause, two cans look independent and six related, as
  they did to people.
world:
  kind: nitrox
  resolution: 0.25
  trials:
    - {cans: 1, script: [{at: 1, tap: a}], explanation: independent}
    - {cans: 2, script: [{at: 1, tap: a}, {at: 1.5, explode: b}], explanation: chain}
    - {cans: 1, script: [{at: 3, explode: a}], explanation: independent}
    - &chain
      cans: 4
      script: [{at: 1, explode: a}, {at: 1.5, explode: b}, {at: 2, explode: c}, {at: 2.5, explode: d}]
      explanation: chain
    - *chain
    - {cans: 2, script: [{at: 2, explode: all}]}
    - {cans: 6, script: [{at: 2, explode: all}], explanation: hidden}
agents:
  observer:
    kind: bayes
    hidden_prior: 0.02
    speed: {prior: lognormal, median: 3, sigma: 0.7}
    spontaneous_rate: {prior: gamma, mean: 0.2, shape: 2}
captions:
  - {at: 0, text: "Familiarisation: a tap, a pressure wave, and a can that goes by itself."}
  - {at: 8.5, text: "Two chain reactions, which sharpen the estimate of the wave's speed."}
  - {at: 15.5, text: "Two cans at once could be a coincidence."}
  - {at: 18.5, text: "Six could hardly be."}
expect:
  agents.observer.trials.3.chain: {above: 0.95}
  agents.observer.trials.4.chain: {above: 0.95}
  agents.observer.trials.5.independent: {above: 0.5}
  agents.observer.trials.6.hidden: {above: 0.95}
  agents.observer.parameters.speed.mean: {near: 2, within: 0.2}
