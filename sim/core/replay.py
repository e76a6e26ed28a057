"""A kernel whose events come from a table instead of a world's laws."""

from collections.abc import Iterable
from math import inf

import numpy as np

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.kernel import BulkSubscriber, Kernel, Subscriber
from whyworlds.core.table import EventTable

BLOCK = 250_000
"""About how many rows are handed over at once."""


class Replay(Kernel):
    """Hands a log to its subscribers: in bulk if all can take it so, and otherwise tick by tick."""

    def __init__(self, table: EventTable) -> None:
        super().__init__(table.clock)
        self.table = table
        self.row = 0
        """How many rows have been handed over."""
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
        super().subscribe(subscriber, names, hidden=hidden)
        if bulk is not None and names is None:
            self._bulk.append(bulk)

    def advance(self, limit: int = LAST_TICK) -> None:
        self._limit = limit
        self._started |= limit >= self._now
        ticks = self.table.tick
        while self.peek() <= self._limit:
            last = min(self._limit, int(ticks[min(self.row + BLOCK, len(ticks)) - 1]))
            rows = self.table[self.row : int(np.searchsorted(ticks, last, "right"))]
            if len(self._bulk) == len(self._subscribers):
                self._in_bulk(rows)
            else:
                self._by_tick(rows)

    def peek(self) -> float:
        return int(self.table.tick[self.row]) if self.row < len(self.table) else inf

    def _in_bulk(self, rows: EventTable) -> None:
        self._now = int(rows.tick[-1])
        self.row += len(rows)
        self.events += int(self._counted[rows.type].sum())
        for bulk in self._bulk:
            bulk(rows)

    def _by_tick(self, rows: EventTable) -> None:
        for events in rows.by_tick():
            if events[0].tick > self._limit:
                return
            self._now = events[0].tick
            self.row += len(events)
            self.events += sum(not event.given for event in events)
            for subscriber in self._subscribers:
                subscriber(events)
