"""Many runs of one scenario: sweeps, workers, and a folder of results that survives a crash."""
