"""A rule without its context."""

from typing import NamedTuple


class Link(NamedTuple):
    """The effect comes `low` to `high` ticks after the last of the causes, which fall `within` a window."""

    causes: tuple[str, ...]
    effect: str
    low: int
    high: int
    within: int = 0

    @property
    def delay(self) -> int:
        return (self.low + self.high) // 2

    def resembles(self, other: "Link") -> bool:
        return self[:2] == other[:2] and self.low <= other.high and other.low <= self.high
