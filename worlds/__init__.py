"""The micro-worlds, one folder each."""
