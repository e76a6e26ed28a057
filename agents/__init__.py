"""Rule learners, Bayesian observers, planners and baselines."""
