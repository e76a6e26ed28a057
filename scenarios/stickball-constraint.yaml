title: "Stick-ball machine: a theory against chi-squared tests"
description: >-
  The eight trials from which people inferred a common hidden cause. The theory does too. A constraint-based
  learner cannot run a single one of its tests on so few, and rules nothing out. With
  `--set world.trials=400 --set world.lifts=0.5` it usually gets there.
world:
  kind: stickball
  balls: [A, B]
  causes: {A: "?1", B: "?1"}
  trials:
    - {moved: [A, B], repeat: 4}
    - {do: A, moved: [], repeat: 2}
    - {do: B, moved: [], repeat: 2}
agents:
  theory: {kind: bayes}
  tests: {kind: constraint}
expect:
  agents.theory.scores.correct: 1
  agents.tests.scores.decided: 0
