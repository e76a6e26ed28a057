from whyworlds.worlds.navigation.world import Navigation

__all__ = ["Navigation"]
