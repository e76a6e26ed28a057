from whyworlds.worlds.nitrox.world import NitroX

__all__ = ["NitroX"]
