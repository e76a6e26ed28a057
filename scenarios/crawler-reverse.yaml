title: "The same rules, the opposite goal"
description: >-
  At time 200 the goal turns from Fwd(R)^N to Bkwd(R)^N. The rules do not depend on the goal, so the robot chains
  them again and walks backward at once: `explored_for_goal` counts no untried step after the turn.
world: {kind: crawler, steps: 300}
interventions:
  - {at: 200, do: goal, args: {direction: backward}}
agents:
  robot: {kind: planner}
captions:
  - {at: 0, text: "The robot learns to crawl forward."}
  - {at: 200, text: "The goal turns round. It plans again from the rules that it has."}
expect:
  agents.robot.scores.explored_for_goal: 0
  agents.robot.scores.gait_share: {min: 0.9}
  agents.robot.scores.gait_steps_back: 0
