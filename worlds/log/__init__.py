from whyworlds.worlds.log.world import Log

__all__ = ["Log"]
