"""Ho's effective causal learning."""

from whyworlds.agents.effective.agent import Effective

__all__ = ["Effective"]
