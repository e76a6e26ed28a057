"""What the planner and its baselines share. Nothing here is a kind of agent."""
