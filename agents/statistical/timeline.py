"""A stretch of events laid out for analysis: streams end to end, too far apart to affect each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyworlds.agents.statistical.arrays import Floats, Ints, Mask, totals, within
from whyworlds.agents.statistical.rhythm import beat, grid, period
from whyworlds.core.conditions import Context, Not, Range, Test
from whyworlds.core.table import EventTable

_SHORTLY = 12
_EXACT = 2.0**50
"""Floats hold whole numbers, and their halves, up to here."""


@dataclass(frozen=True)
class Readings:
    """One state's value at some moments."""

    categories: Sequence[str]
    category: Ints
    """An index into `categories`, or -1."""
    number: Floats
    """NaN unless the value is a measurement."""

    def passes(self, test: Test) -> Mask:
        if isinstance(test, Range):
            low, high = -np.inf if test.min is None else test.min, np.inf if test.max is None else test.max
            return (self.number >= low) & (self.number <= high)
        if isinstance(test, Not):
            return ((self.category >= 0) | ~np.isnan(self.number)) & ~self.passes(test.value)
        if test in self.categories:
            return np.asarray(self.category == self.categories.index(test))
        return np.zeros(len(self.number), bool)


class Timeline:
    """Times are whole steps of the log's own resolution. A row is an event; `given` ones only set states."""

    def __init__(self, table: EventTable) -> None:
        names = sorted(range(len(table.streams)), key=table.streams.__getitem__)
        order = np.argsort(np.argsort(names)[table.stream], kind="stable")
        shared, ticks, streams = table.type[order].astype(np.int64), table.tick[order], table.stream[order]
        given = np.array([event.given for event in table.types])[shared]
        present = [table.types[code] for code in np.flatnonzero(np.bincount(shared[~given])).tolist()]
        self.labels = sorted({event.label for event in present})
        self.codes = {label: code for code, label in enumerate(self.labels)}
        self.sets = {self.codes[event.label]: event.state for event in present if event.state}
        """The state that each type of event sets."""
        self.type: Ints = np.array([self.codes.get(event.label, -1) for event in table.types])[shared[~given]]
        self.forced: Mask = np.array([event.forced for event in table.types])[shared[~given]]
        self.rows = _grouped(self.type, len(self.labels))
        self.tick: Ints = ticks[~given]
        bounds = np.flatnonzero(np.diff(streams[~given], prepend=-1, append=-1))
        self.stream: Ints = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        self._lay_out(bounds, table.clock.rate)
        self.unit = table.clock.time(self.step)
        """The length of a step, in the user's unit of time."""
        self.times = [self.time[rows] for rows in self.rows]

        place = np.full(len(table.streams), -1)
        place[streams[~given][bounds[:-1]]] = np.arange(len(bounds) - 1)
        self._note_states(table, shared, ticks, place[streams], table.number[order], given)

    def _lay_out(self, bounds: Ints, rate: float) -> None:
        exact = max(int(np.gcd.reduce(self.tick - self.tick[bounds[:-1]][self.stream])), 1)
        self._grid = grid([self.tick[rows] for rows in self.rows], exact, rate) or 1
        self.tick = self._rounded(self.tick)
        first, last = self.tick[bounds[:-1]], self.tick[bounds[1:] - 1]
        since = self.tick - first[self.stream]
        extent = 8.0 * len(first) * float((last - first).max())
        self.step = max(int(np.gcd.reduce(since)), int(extent / _EXACT) + 1)
        spans = ((last - first) // self.step).astype(float)
        self.gap = max(float(spans.sum()), 1.0) / max(len(since) - len(first), 1)
        """The mean time between events."""
        # A stream was there for a while before its first event and after its last.
        before = np.minimum((first - first.min()) // self.step, np.ceil(self.gap))
        ahead = (last.max() - last) // self.step
        lengths = before + spans + np.minimum(ahead, np.ceil(self.gap)) + 1
        self.longest = float(lengths.max())
        """No delay is looked for beyond this."""
        self.opens: Floats = np.cumsum(lengths + 2 * self.longest) - lengths - 0.5
        self.closes: Floats = self.opens + lengths
        self._origin, self._first = self.opens + 0.5 + before, first
        self.ends: Floats = self._origin + spans + ahead + 1
        """Where the whole log ends, for each stream."""
        self.duration = float(lengths.sum())
        self.time: Floats = self._origin[self.stream] + since // self.step

    def _rounded(self, ticks: Ints) -> Ints:
        return (ticks + self._grid // 2) // self._grid * self._grid

    def ticks(self, moments: Floats) -> Floats:
        """The real time of moments on the timeline."""
        streams = self.opens.searchsorted(moments, "right") - 1
        return np.asarray(self._first[streams] + (moments - self._origin[streams]) * self.step)

    def _note_states(
        self, table: EventTable, shared: Ints, ticks: Ints, streams: Ints, numbers: Floats, given: Mask
    ) -> None:
        valued = np.array([event.value is not None for event in table.types])[shared] | ~np.isnan(numbers)
        kept = np.flatnonzero(valued & (streams >= 0))
        shared, streams, numbers, given = shared[kept], streams[kept], numbers[kept], given[kept]
        times = (
            self._origin[streams]
            + (self._rounded(ticks[kept]) - self._first[streams]) // self.step
            - 0.5 * given
        )
        times = times.clip(self.opens[streams], self.closes[streams])
        used = {code: table.types[code] for code in np.unique(shared).tolist()}
        names = sorted({event.variable or event.name for event in used.values()})
        values = sorted({event.value for event in used.values() if isinstance(event.value, str)})
        state_of, value_of = np.full((2, len(table.types)), -1)
        index = [{text: place for place, text in enumerate(texts)} for texts in (names, values)]
        for code, event in used.items():
            state_of[code] = index[0][event.variable or event.name]
            value_of[code] = index[1].get(event.value, -1) if isinstance(event.value, str) else -1
        self.states: dict[str, tuple[Floats, Ints, Readings]] = {}
        for name, rows in zip(names, _grouped(state_of[shared], len(names)), strict=True):
            rows = rows[np.argsort(times[rows], kind="stable")]
            seen, category = np.unique(np.append(value_of[shared[rows]], -1), return_inverse=True)
            # The extra last reading stands for "not seen yet".
            history = Readings(
                [values[code] for code in seen[1:]], category - 1, np.append(numbers[rows], np.nan)
            )
            self.states[name] = times[rows], streams[rows], history
            if name in self.codes and not np.isnan(history.number).all():
                self.sets[self.codes[name]] = name

    @cached_property
    def effects(self) -> list[Ints]:
        """The rows of each type that need explaining."""
        return [rows[~self.forced[rows]] for rows in self.rows]

    @cached_property
    def cycle(self) -> float | None:
        """The length in ticks of the log's day, if it has one."""
        return period([self.tick[rows] for rows in self.rows])

    def gaps(self, code: int) -> Floats:
        """Between one event of a type and the next in its stream."""
        gaps: Floats = np.diff(self.times[code])[np.diff(self.stream[self.rows[code]]) == 0]
        return gaps

    def spacing(self, code: int) -> int:
        """The steps between the marks at which a type can come. More than one, if it is polled."""
        return int(np.gcd.reduce(self.gaps(code).astype(np.int64)))

    def clocked(self, code: int) -> bool:
        """Whether a timer decides when a type can come, so that a pause in it needs no preventer."""
        marks = self.spacing(code)
        return bool(beat(self.gaps(code))) or (
            marks > 1 and marks * len(self.rows[code]) > 0.1 * self.duration
        )

    def metered(self, code: int) -> bool:
        """Whether a type is a measurement that is taken on a timer, and so is the effect of nothing."""
        return self.sets.get(code) == self.labels[code] and beat(self.gaps(code)) is not None

    def read(self, state: str, rows: Ints) -> Readings:
        """A state as it stood just before each of these events."""
        if state not in self.states:
            return Readings([], np.full(len(rows), -1), np.full(len(rows), np.nan))
        times, streams, history = self.states[state]
        latest = times.searchsorted(self.time[rows]) - 1
        latest[streams[latest] != self.stream[rows]] = -1
        return Readings(history.categories, history.category[latest], history.number[latest])

    def chances(self, code: int) -> Floats | None:
        """If a type only ever changes its state: the spells in which the state has another value, or none."""
        if code not in self.sets:
            return None
        times, streams, history = self.states[self.sets[code]]
        value = self.labels[code].removeprefix(f"{self.sets[code]}=")
        held = history.passes(value)[:-1]
        first = np.diff(streams, prepend=-1) > 0
        if not held.any() or (held & np.roll(held, 1) & ~first).sum() > 0.05 * held.sum() or held.all():
            return None
        if held[first].mean() < 0.2:  # a state that never starts with a change to this value had it before
            places, opening = np.flatnonzero(first), streams[first]
            times, streams = (
                np.insert(times, places, self.opens[opening]),
                np.insert(streams, places, opening),
            )
            held = np.insert(held, places, True)
        starts = np.floor(times) + 0.5
        ends = np.minimum(np.append(starts[1:], np.inf), self.closes[streams])
        held &= starts < ends
        spells: Floats = np.sort(np.concatenate([self.opens, self.closes, starts[held], ends[held]])).reshape(
            -1, 2
        )
        return spells if within(spells, self.times[code]).any() else None

    def holds(self, context: Context, rows: Ints) -> Mask:
        met = np.full(len(rows), not context)
        for clause in context:
            met |= np.all([self.read(state, rows).passes(test) for state, test in clause.items()], axis=0)
        return met

    def age(self, code: int, moments: Floats) -> Floats:
        """How long ago a type last occurred. More than `longest` means not in this stream."""
        latest = self.times[code].searchsorted(moments, "right") - 1
        return np.where(latest < 0, np.inf, moments - self.times[code][latest])

    def forerunners(self, rows: Ints, weights: Floats) -> Floats:
        """For each type, the weight of the rows that it comes shortly before, in standard errors."""
        before = self.type[np.maximum(rows[:, None] - np.arange(1, _SHORTLY + 1), 0)].ravel()
        size = len(self.labels)
        return totals(before, weights.repeat(_SHORTLY), size) / np.sqrt(
            np.bincount(before, minlength=size) + 1
        )

    def completions(self, causes: Sequence[int]) -> tuple[Ints, Floats]:
        """The rows that could complete a conjunction, and how far back each must reach to do so."""
        if len(causes) == 1:
            return self.rows[causes[0]], np.zeros(len(self.rows[causes[0]]))
        rows = np.sort(np.concatenate([self.rows[code] for code in causes]))
        rows = rows[np.diff(self.time[rows], prepend=-1) > 0]
        return rows, np.max([self.age(code, self.time[rows]) for code in causes], axis=0)


def _grouped(codes: Ints, size: int) -> list[Ints]:
    order = np.argsort(codes.astype(np.min_scalar_type(size)), kind="stable")
    return np.split(order, np.bincount(codes, minlength=size).cumsum())[:size]
