from whyworlds.agents.statistical.agent import Statistical

__all__ = ["Statistical"]
