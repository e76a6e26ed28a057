"""What an observer of a device has seen."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.events import TRIAL, Event

Integers = NDArray[np.int64]


class Timeline(NamedTuple):
    """Activations in order of episode, and then of time. An episode is one trial of one stream."""

    component: Integers
    tick: Integers
    forced: NDArray[np.bool_]
    episode: Integers
    end: Integers
    """The last tick seen of the activation's episode."""
    exposure: float
    """The ticks seen in all the episodes."""


class Activations:
    """With no `components` given, every action and every event names one."""

    def __init__(self, components: Sequence[str] | None, actions: Sequence[str]) -> None:
        self.index = {name: place for place, name in enumerate(components or actions)}
        self.stranger: str | None = None
        """The first event that named no component."""
        self._closed = components is not None
        self._rows: list[tuple[int, int, bool, int]] = []
        self._spans: list[tuple[int, int | None]] = []
        self._current: dict[str, int] = {}

    def observe(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.given and event.name == TRIAL:
                self._open(event.stream, event.tick)
            elif event.stream not in self._current:
                self._open(event.stream, min(event.tick, 0))
            if event.given:
                continue
            if not self._closed:
                self.index.setdefault(event.label, len(self.index))
            if (place := self.index.get(event.label, self.index.get(event.name))) is None:
                self.stranger = self.stranger or event.label
            else:
                self._rows.append((place, event.tick, event.forced, self._current[event.stream]))

    def copy(self) -> Self:
        twin = copy(self)
        twin.index, twin._current = dict(self.index), dict(self._current)
        twin._rows, twin._spans = list(self._rows), list(self._spans)
        return twin

    def timeline(self, now: int) -> Timeline:
        rows = np.array(self._rows, np.int64).reshape(-1, 4)
        component, tick, forced, episode = rows[np.argsort(rows[:, 3], kind="stable")].T
        spans = [(start, now if end is None else end) for start, end in self._spans] or [(0, now)]
        starts, ends = np.array(spans, np.int64).T
        exposure = float((ends - starts).sum(dtype=float))
        return Timeline(component, tick, forced > 0, episode, ends[episode], exposure)

    def _open(self, stream: str, tick: int) -> None:
        if (last := self._current.get(stream)) is not None:
            self._spans[last] = self._spans[last][0], tick - 1
        self._current[stream] = len(self._spans)
        self._spans.append((tick, None))
