title: "Ho's crawling robot"
description: >-
  Section 4.2 of the paper. The robot finds out what its four actions do, chains the rules backward from Fwd(R)^N
  into a gait, and lengthens the stride. It never steps back in that gait. `--set agents.robot.explore=500` has it
  try every step first, which gives each rule its full range; that needs `--set world.steps=800`.
world: {kind: crawler, steps: 200}
agents:
  robot: {kind: planner}
expect:
  agents.robot.rules:
    has:
      - {cause: [Dec(β)], effect: Fwd(R)}
      - {cause: [Inc(β)], effect: Bkwd(R)}
      - {cause: [Inc(α)], effect: "Tch(A, FL)=true"}
      - {cause: [Dec(α)], effect: "Tch(A, FL)=false"}
  agents.robot.scores.gait_share: {min: 0.9}
  agents.robot.scores.gait_steps_back: 0
