title: "The body changes, and the robot recovers"
description: >-
  At time 200 the forearm gets shorter, and at 400 the elbow loses part of its range. Nobody tells the robot. Its
  rules fail, so it relearns them, and each time it finds a gait for the body that it has.
world: {kind: crawler, steps: 600}
interventions:
  - {at: 200, do: body, args: {forearm: 1.5}}
  - {at: 400, do: body, args: {beta_min: -10}}
agents:
  robot: {kind: planner}
captions:
  - {at: 0, text: "The robot learns to crawl."}
  - {at: 200, text: "Its forearm gets shorter, and the old stroke misses the floor."}
  - {at: 400, text: "Its elbow no longer bends as far back."}
expect:
  agents.robot.scores.relearned: {min: 1}
  agents.robot.scores.gait_share: {min: 0.9}
  agents.robot.scores.gait_steps_back: 0
