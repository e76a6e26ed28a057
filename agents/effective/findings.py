"""What is known of a link that holds, as it is carried from one review to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.verdicts import (
    Instance,
    Verdict,
)


class Lags(NamedTuple):
    """The delays of the consistent instances."""

    support: int = 0
    total: int = 0
    shortest: int = 0
    longest: int = 0

    def plus(self, lags: Sequence[int]) -> "Lags":
        if not lags:
            return self
        seen = [*lags, self.shortest, self.longest] if self.support else lags
        return Lags(self.support + len(lags), self.total + sum(lags), min(seen), max(seen))


@dataclass(frozen=True)
class Finding:
    """A link that holds, with all that it takes to revise it once its events have been forgotten."""

    link: Link
    verdict: Verdict
    lags: Lags
    history: Sequence[Instance]
    company: frozenset[str]
    """The events that came with the cause at every success."""
    doubtful: bool
    """It could be chance, so it stands only in an account of every occurrence of the effect."""
    spare: bool = False
    """It has never failed, but other causes explain all that it does."""
