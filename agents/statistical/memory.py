"""The events that the learner still holds, as columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.statistical.arrays import Ints, Mask
from whyworlds.core.clock import Clock
from whyworlds.core.events import Event
from whyworlds.core.table import EventTable

_BATCH = 4096
_COLUMNS = ("tick", "type", "stream", "number")
_SURROUNDINGS = 128
"""How many rows are kept on either side of a rare event."""


class Memory:
    def __init__(self, clock: Clock, *tables: EventTable) -> None:
        self._clock = clock
        self._types: dict[Event, int] = {}
        self._streams: dict[str, int] = {}
        self._blocks = [EventTable.of([], clock)]
        self._loose: list[Event] = []
        self.rows = 0
        for table in tables:
            self.add_table(table)

    def add(self, events: Sequence[Event]) -> None:
        self._loose += events
        self.rows += len(events)
        if len(self._loose) >= _BATCH:
            self._pack()

    def add_table(self, table: EventTable) -> None:
        self._pack()
        self._append(table)
        self.rows += len(table)

    def table(self) -> EventTable:
        self._pack()
        if len(self._blocks) > 1:
            columns = [np.concatenate([getattr(block, name) for block in self._blocks]) for name in _COLUMNS]
            self._blocks = [EventTable(self._clock, list(self._types), list(self._streams), *columns)]
        return self._blocks[0]

    def _pack(self) -> None:
        if self._loose:
            bare = (event._replace(args=None) if event.args else event for event in self._loose)
            self._append(EventTable.of(bare, self._clock))
            self._loose = []

    def _append(self, table: EventTable) -> None:
        """Only the types and streams that occur are noted, so that the forgotten ones take no room."""
        types, streams = np.zeros(len(table.types), np.int32), np.zeros(len(table.streams), np.int32)
        for code in _used(table.type):
            types[code] = self._types.setdefault(table.types[code]._replace(args=None), len(self._types))
        for code in _used(table.stream):
            streams[code] = self._streams.setdefault(table.streams[code], len(self._streams))
        tick, number = table.tick.copy(), table.number.copy()  # a view would keep a whole log alive
        self._blocks.append(
            replace(table, tick=tick, type=types[table.type], stream=streams[table.stream], number=number)
        )


def _used(codes: NDArray[np.int32]) -> list[int]:
    return [int(code) for code in np.flatnonzero(np.bincount(codes))]


def census(table: EventTable) -> Counter[str]:
    """How many events of each type there are, the `given` ones aside."""
    counts: Counter[str] = Counter()
    for event, count in zip(table.types, np.bincount(table.type).tolist(), strict=False):
        if count and not event.given:
            counts[event.label] += count
    return counts


def last_states(table: EventTable) -> EventTable:
    """The last value of each state in each stream, as `given` events."""
    names: dict[str, int] = {}
    state = np.array([names.setdefault(event.variable or event.name, len(names)) for event in table.types])
    valued = np.array([event.value is not None for event in table.types])[table.type] | ~np.isnan(
        table.number
    )
    rows = np.flatnonzero(valued)[::-1]
    _, last = np.unique(
        table.stream[rows].astype(np.int64) * len(names) + state[table.type[rows]], return_index=True
    )
    kept = np.zeros(len(table), bool)
    kept[rows[last]] = True
    return replace(table[kept], types=[event._replace(given=True, forced=False) for event in table.types])


def excerpts(table: EventTable, labels: set[str]) -> EventTable:
    """What happened around each event of these types, with each unbroken run of it as a stream."""
    wanted = np.array([event.label in labels and not event.given for event in table.types])[table.type]
    running = np.append(0, wanted.cumsum())
    rows = np.arange(len(table))
    kept: Mask = (
        running[np.minimum(rows + _SURROUNDINGS + 1, len(table))] > running[(rows - _SURROUNDINGS).clip(0)]
    )
    began: Ints = np.maximum.accumulate(np.where(np.diff(kept, prepend=False), rows, 0))
    runs = began * len(table.streams) + table.stream
    kept &= np.isin(runs, runs[wanted])
    codes, stream = np.unique(runs[kept], return_inverse=True)
    names = [
        f"{table.tick[row]} {table.streams[code]}"
        for row, code in zip(*np.divmod(codes, len(table.streams)), strict=True)
    ]
    return replace(table[kept], streams=names, stream=stream.astype(np.int32))
