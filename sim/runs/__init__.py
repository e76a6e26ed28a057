"""Running one scenario, and what comes out of it."""
