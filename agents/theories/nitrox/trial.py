"""One trial of Nitro X, as an observer records it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import Position, distances
from whyworlds.core.world import Edge

CROWDED = 50


class Table:
    """One arrangement of cans."""

    def __init__(self, cans: Mapping[str, Position]) -> None:
        self.cans, self.names = cans, list(cans)
        self.index = dict(zip(cans, count()))

    @cached_property
    def distances(self) -> Floats:
        return distances(self.cans)

    @cached_property
    def pairs(self) -> list[Edge]:
        """Those that a report lists even when they have no chance, which on a crowded table is none."""
        return list(permutations(self.names, 2)) if len(self.names) <= CROWDED else []


class Blast(NamedTuple):
    tick: int
    """From the start of the trial."""
    tapped: bool


@dataclass(frozen=True, eq=False)
class Trial:
    table: Table
    start: int = 0
    blasts: Mapping[str, Blast] = field(default_factory=dict)
    """In the order of the explosions."""
    end: int | None = None
    """Its last tick, once it is over."""
    oddity: str | None = None
    """Something seen that cans do not do."""

    @cached_property
    def columns(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For each can on the table, the tick at which it exploded or -1, and whether it was tapped."""
        ticks, tapped = zip(*(self.blasts.get(name, (-1, False)) for name in self.table.names), strict=True)
        return np.array(ticks, np.int64), np.array(tapped, bool)

    def elapsed(self, now: int) -> int:
        """How many of its ticks have been seen."""
        return max(0, (now if self.end is None else self.end) + 1 - self.start)
