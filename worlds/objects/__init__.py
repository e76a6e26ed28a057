from whyworlds.worlds.objects.world import Objects

__all__ = ["Objects"]
