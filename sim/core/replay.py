"""A kernel whose events come from a table instead of a world's laws."""

from collections.abc import Iterable
from math import inf

import numpy as np

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.kernel import BulkSubscriber, Kernel, Subscriber
from whyworlds.core.table import EventTable


class Replay(Kernel):
    """Hands a log to its subscribers: in bulk to those who can take it so, tick by tick to the rest."""

    def __init__(self, table: EventTable) -> None:
        super().__init__(table.clock)
        self.table = table
        self._row = 0
        self._bulk: list[BulkSubscriber] = []
        self._counted = np.array([not event.given for event in table.types], bool)
        self._now = int(table.tick[0]) if len(table) else 0

    def subscribe(
        self,
        subscriber: Subscriber,
        names: Iterable[str] | None = None,
        *,
        hidden: bool = False,
        bulk: BulkSubscriber | None = None,
    ) -> None:
        if bulk is not None and names is None:
            self._bulk.append(bulk)
        else:
            super().subscribe(subscriber, names, hidden=hidden)

    def advance(self, limit: int = LAST_TICK) -> None:
        self._limit = limit
        rows = self.table[self._row : int(np.searchsorted(self.table.tick, limit, "right"))]
        if self._subscribers:
            for events in rows.by_tick():
                self._now = events[0].tick
                for subscriber in self._subscribers:
                    subscriber(events)
                if self._limit < limit:
                    rows = rows[: int(np.searchsorted(rows.tick, self._now, "right"))]
                    break
        if len(rows):
            self._now = int(rows.tick[-1])
            self._row += len(rows)
            self.events += int(self._counted[rows.type].sum())
            for bulk in self._bulk:
                bulk(rows)

    def peek(self) -> float:
        return int(self.table.tick[self._row]) if self._row < len(self.table) else inf
