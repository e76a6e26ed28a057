"""Many events as columns, for logs too long to hand over one tick at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import isnan, nan
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import Clock
from whyworlds.core.events import Event

_BLOCK = 65_536


@dataclass(frozen=True)
class EventTable:
    """Visible events, sorted by tick and then in `delivery_order`."""

    clock: Clock
    types: Sequence[Event]
    """What rows share: every field but the time, the stream and a measurement's number."""
    streams: Sequence[str]
    tick: NDArray[np.int64]
    type: NDArray[np.int32]
    """Indices into `types`."""
    stream: NDArray[np.int32]
    """Indices into `streams`."""
    number: NDArray[np.float64]
    """A measurement's value; NaN in other rows."""

    @classmethod
    def of(cls, events: Iterable[Event], clock: Clock) -> "EventTable":
        types: dict[object, tuple[int, Event]] = {}
        streams: dict[str, int] = {}
        ticks, codes, places, numbers = [], [], [], []
        for event in events:
            category = event.value if isinstance(event.value, str) else None
            key = (event.name, category, str(event.args), event.forced, event.given, event.variable)
            if key not in types:
                types[key] = len(types), event._replace(tick=0, time=0.0, value=category, stream="")
            ticks.append(event.tick)
            codes.append(types[key][0])
            places.append(streams.setdefault(event.stream, len(streams)))
            numbers.append(nan if event.value is None or category is not None else event.value)
        return cls(
            clock,
            [event for _, event in types.values()],
            list(streams),
            np.array(ticks, np.int64),
            np.array(codes, np.int32),
            np.array(places, np.int32),
            np.array(numbers, np.float64),
        )

    def __len__(self) -> int:
        return len(self.tick)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "EventTable":
        return replace(
            self,
            tick=self.tick[rows],
            type=self.type[rows],
            stream=self.stream[rows],
            number=self.number[rows],
        )

    def __iter__(self) -> Iterator[Event]:
        rate = self.clock.rate
        for start in range(0, len(self), _BLOCK):
            columns = (self.tick, self.type, self.stream, self.number)
            for tick, code, stream, number in zip(
                *(column[start : start + _BLOCK].tolist() for column in columns), strict=True
            ):
                shared = self.types[code]
                value = shared.value if isnan(number) else number
                yield Event(
                    tick, tick / rate, shared.name, value, shared.args, self.streams[stream], *shared[6:]
                )

    def by_tick(self) -> Iterator[list[Event]]:
        return (list(events) for _, events in groupby(self, itemgetter(0)))
