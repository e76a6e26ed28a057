"""The events that the learner still holds, as columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whyworlds.agents.statistical.arrays import Mask
from whyworlds.core.clock import Clock
from whyworlds.core.events import Event
from whyworlds.core.table import EventTable

_BATCH = 4096
_COLUMNS = ("tick", "type", "stream", "number")


class Memory:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._types: dict[Event, int] = {}
        self._streams: dict[str, int] = {}
        self._blocks = [EventTable.of([], clock)]
        self._loose: list[Event] = []
        self.rows = 0
        self.events = 0

    def add(self, events: Sequence[Event]) -> None:
        self._loose += events
        self.rows += len(events)
        self.events += sum(not event.given for event in events)
        if len(self._loose) >= _BATCH:
            self._pack()

    def add_table(self, table: EventTable) -> None:
        self._pack()
        self._blocks.append(self._recoded(table))
        self.rows += len(table)
        self.events += int((~given(table)).sum())

    def table(self) -> EventTable:
        self._pack()
        if len(self._blocks) > 1:
            columns = [np.concatenate([getattr(block, name) for block in self._blocks]) for name in _COLUMNS]
            self._blocks = [EventTable(self._clock, list(self._types), list(self._streams), *columns)]
        return self._blocks[0]

    def _pack(self) -> None:
        if self._loose:
            bare = (event._replace(args=None) if event.args else event for event in self._loose)
            self._blocks.append(self._recoded(EventTable.of(bare, self._clock)))
            self._loose = []

    def _recoded(self, table: EventTable) -> EventTable:
        types = [self._types.setdefault(event._replace(args=None), len(self._types)) for event in table.types]
        streams = [self._streams.setdefault(name, len(self._streams)) for name in table.streams]
        return replace(
            table,
            type=np.array(types, np.int32)[table.type],
            stream=np.array(streams, np.int32)[table.stream],
        )


def given(table: EventTable) -> Mask:
    return np.array([event.given for event in table.types], bool)[table.type]
