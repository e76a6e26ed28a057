from whyworlds.worlds.crawler.world import Crawler

__all__ = ["Crawler"]
