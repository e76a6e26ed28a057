"""Ho's effective causal learning."""
