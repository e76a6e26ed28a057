"""Learning from a log, and explaining one by rules."""
