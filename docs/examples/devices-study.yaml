title: People exploring causal devices
description: >
  Experiment 1 of Gong, Gerstenberg, Mayrhofer and Bramley (2023). Only as much of each trial is used as
  the authors' own observer could process.
recorded:
  log: {path: ../../../shared/data/devices/events.csv, event: component, stream: trial, forced: kind=intervention}
  table: ../../../shared/data/devices/trials.csv
  where: {reference_until: {above: 0}}
  until: reference_until
  group: cyclic
  instructions:
    - laws: {power: 0.9, base_rate: 0}
    - {when: {n_components: 3}, laws: {components: [A, B, C]}}
    - {when: {n_components: 4}, laws: {components: [A, B, C, D]}}
    - {when: {delay: reliable}, laws: {delay: {gamma: {mean: 1.5, shape: 200}}}}
    - {when: {delay: unreliable}, laws: {delay: {gamma: {mean: 1.5, shape: 5}}}}
ask: pairs
judgements:
  path: ../../../shared/data/devices/judgements.csv
  stimulus: device
  question: pair
  response: hypothesis
  count: count_ref
models:
  ideal observer:
    agent: {kind: bayes, theory: delays}
