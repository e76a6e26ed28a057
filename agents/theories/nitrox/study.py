"""What an observer of Nitro X has seen, trial by trial."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, permutations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.agent import Briefing
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import TRIAL, Event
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


class Study:
    """The trials so far. The last is the current one."""

    def __init__(self, briefing: Briefing, cans: Mapping[str, Position] | None) -> None:
        layouts = [cans] if cans else briefing.description.laws.get("layouts")
        if not layouts:
            raise InputError(
                "this world does not say where the cans are", "Add `cans`, as in {a: [0, 0], b: [1, 0]}."
            )
        self._tables = [Table(layout) for layout in layouts]
        self._begun = False
        self.trials = [Trial(self._tables[0])]

    def observe(self, events: Sequence[Event]) -> None:
        tick = events[0].tick
        if any(event.given and event.name == TRIAL for event in events):
            self._open(tick)
        trial = self.trials[-1]
        blasts, oddity = dict(trial.blasts), trial.oddity
        for event in events:
            if event.given:
                continue
            if event.name not in trial.table.index:
                oddity = oddity or f"'{event.name}' at time {event.time:g} is not one of the cans."
            elif event.name in blasts:
                oddity = oddity or f"Can {event.name} explodes a second time at {event.time:g}."
            elif tick < trial.start:
                oddity = oddity or f"Can {event.name} explodes at {event.time:g}, before the trial starts."
            else:
                blasts[event.name] = Blast(tick - trial.start, event.forced)
            self._begun = True
        self.trials[-1] = replace(trial, blasts=blasts, oddity=oddity)

    def copy(self) -> Self:
        twin = copy(self)
        twin.trials = list(self.trials)
        return twin

    def _open(self, tick: int) -> None:
        last = self.trials.pop()
        if self._begun:
            self.trials.append(replace(last, end=tick - 1))
        self._begun = True
        self.trials.append(Trial(self._tables[len(self.trials) % len(self._tables)], tick))
