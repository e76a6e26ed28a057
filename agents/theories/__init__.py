"""The theories that a Bayesian agent can hold, one module or folder each."""
