from whyworlds.agents.theories.delays.theory import Delays

__all__ = ["Delays"]
