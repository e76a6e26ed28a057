from whyworlds.agents.theories.nitrox.theory import NitroXTheory

__all__ = ["NitroXTheory"]
