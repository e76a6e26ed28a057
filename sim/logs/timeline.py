"""Looks up a log's events and states by stream and time, many at once."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.conditions import Context, Test, passes
from whyworlds.core.rules import Term
from whyworlds.core.table import EventTable

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Timeline:
    """Events go by their rows in the table. Every selection of rows is in order of stream, then of time."""

    def __init__(self, table: EventTable, end: int) -> None:
        self.table, self.end, self.clock = table, end, table.clock
        self.forced = np.array([event.forced for event in table.types], bool)
        """By type, as is `given`."""
        self.given = np.array([event.given for event in table.types], bool)
        self._by_type = np.argsort(table.type, kind="stable")
        self._bounds = np.append(0, np.cumsum(np.bincount(table.type, minlength=len(table.types))))
        measured = set(table.type[~np.isnan(table.number)].tolist())
        self.labels: dict[str, list[int]] = defaultdict(list)
        """The types behind each label that can be a cause or an effect."""
        self.states: dict[str, list[int]] = defaultdict(list)
        """The types that set each state."""
        for code in np.flatnonzero(np.diff(self._bounds)).tolist():
            event = table.types[code]
            if not event.given:
                self.labels[event.label].append(code)
            if event.value is not None or code in measured:
                self.states[event.variable or event.name].append(code)
        self.exposure = self._exposure()

    def of_types(self, codes: Iterable[int]) -> Ints:
        parts = [self._by_type[self._bounds[code] : self._bounds[code + 1]] for code in codes]
        return self.ordered(np.concatenate([np.empty(0, np.int64), *parts]))

    def ordered(self, rows: Ints) -> Ints:
        return rows[np.argsort(self._key(self.table.stream[rows], rows), kind="stable")]

    def rows(self, label: str) -> Ints:
        """Where an event happens, named as rules name it."""
        if label in self.labels:
            return self.of_types(self.labels[label])
        name, value, increment = Term.parse(label)
        if value is None and increment is None:  # a bare name stands for each of its values
            return self.of_types(code for code in self.states.get(name, ()) if not self.given[code])
        rows = self.of_types(self.labels.get(name, ()))
        return rows if value is None else rows[self.table.number[rows] == value]

    def count(self, rows: Ints, streams: Ints, ticks: Ints, side: Literal["left", "right"]) -> Ints:
        """How many of `rows` come before each moment of a stream; on the `right`, those at it too."""
        places = self._key(streams, np.searchsorted(self.table.tick, ticks, side))
        return np.searchsorted(self._key(self.table.stream[rows], rows), places)

    def last(self, rows: Ints, counts: Ints, streams: Ints) -> Ints:
        """The last of the first so many `rows`, if it is in that stream; otherwise -1."""
        found = np.append(-1, rows)[counts]
        return np.where(self.table.stream[found] == streams, found, -1)

    def latest(self, rows: Ints, stream: int, tick: int) -> int:
        """The last of `rows` up to one moment of a stream, where there is one."""
        table = self.table
        return int(
            rows[bisect(rows, (stream, tick), key=lambda row: (table.stream[row], table.tick[row])) - 1]
        )

    def holds(self, context: Context, causes: Ints) -> Mask:
        """Whether the context holds just before each of these rows."""
        either = np.full(len(causes), not context)
        for clause in context:
            both = np.ones(len(causes), bool)
            for name, test in clause.items():
                both &= self._passes(name, test, causes)
            either |= both
        return either

    def _passes(self, name: str, test: Test, causes: Ints) -> Mask:
        table, setters = self.table, self.of_types(self.states.get(name, ()))
        streams, ticks = table.stream[causes].astype(np.int64), table.tick[causes]
        before, through = (self.count(setters, streams, ticks, side) for side in ("left", "right"))
        # What is given in the cause's own tick is in force already, and stands first among that tick's rows.
        givens = np.append(0, np.cumsum(self.given[table.type[setters]]))
        latest = self.last(setters, before + givens[through] - givens[before], streams)
        passed = np.array([passes(test, event.value) for event in table.types], bool)[table.type[latest]]
        measured = ~np.isnan(table.number[latest])
        numbers, which = np.unique(table.number[latest[measured]], return_inverse=True)
        passed[measured] = np.array([passes(test, number) for number in numbers.tolist()], bool)[which]
        passed &= latest >= 0
        own = [(event.args or {}).get(name) for event in table.types]
        verdicts = np.array([-1 if value is None else passes(test, value) for value in own])[
            table.type[causes]
        ]
        return np.where(verdicts < 0, passed, verdicts > 0)

    def _key(self, streams: NDArray[np.integer], rows: Ints) -> Ints:
        return streams.astype(np.int64) * (len(self.table) + 1) + rows

    def _exposure(self) -> float:
        """How long the streams were watched, in all. Of several, each counts for the span of its rows."""
        table = self.table
        first, last = np.full(len(table.streams), self.end), np.full(len(table.streams), table.tick[0])
        np.minimum.at(first, table.stream, table.tick)
        np.maximum.at(last, table.stream, table.tick)
        spans = (last - first.astype(float))[last >= first]
        watched = spans.sum() if len(spans) > 1 else 0
        return self.clock.time(max(float(watched), self.end - int(table.tick[0]), 1))
