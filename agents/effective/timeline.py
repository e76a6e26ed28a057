"""A memory, indexed for the questions that an inquiry asks. An event is known by its row."""

from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.effective.instances import States
from whyworlds.agents.effective.memory import NONE, Memory
from whyworlds.core.events import Value

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

FINE = 8
"""With this many steps of the clock between events, one step more or less is taken for rounding."""
ROUNDED_FROM = 20
"""A delay of fewer steps is exact."""


class Timeline:
    def __init__(self, memory: Memory, tolerance: int) -> None:
        self.memory, self.tolerance = memory, tolerance
        self.names = list(memory.labels)
        self.tick, self.label, self._episode = (
            np.array(column, np.int64) for column in (memory.tick, memory.label, memory.episode)
        )
        self.setting = np.array([name in memory.sets for name in self.names], bool)
        """For each label, whether it sets a state."""
        self.forced = np.array(memory.forced, bool)
        # A moment is the first row of its tick. Unlike ticks, moments can share an integer with an episode.
        self._stride = len(memory) + 1
        steps = np.diff(self.tick, prepend=self.tick[:1])
        self._moment = np.maximum.accumulate(np.where(steps > 0, np.arange(len(memory)), 0))
        self._key = self._episode * self._stride + self._moment
        real = np.flatnonzero(self.label != NONE)
        self._order = real[np.argsort(self._episode[real], kind="stable")]
        self._keys, self._ticks, self._labels = (x[self._order] for x in (self._key, self.tick, self.label))
        self.counts = np.bincount(self._labels, minlength=len(self.names))
        self._rows = _grouped(real, self.label[real], len(self.names))
        gaps = self.gaps(self._order)
        self.step = max(1, int(np.gcd.reduce(gaps)))
        """The coarsest clock that could have timed the events."""
        self.duration = float(gaps.sum(dtype=float)) + self.step * max(1, len(real) - len(gaps))
        fine = self.duration >= FINE * self.step * np.count_nonzero(gaps)
        self._rounding = max(self.step, 2) if fine else 0
        self._states: dict[int, States] = {}
        self.next_due = inf
        """The first tick at which silence would change an answer given so far."""

    def rows(self, label: str) -> Ints:
        code = self.memory.labels.get(label)
        return np.empty(0, np.int64) if code is None else self._rows[code]

    def effects(self, label: str) -> Ints:
        """An intervention needs no cause."""
        rows = self.rows(label)
        return rows.compress(~self.forced[rows])

    def slack(self, delay: Ints) -> Ints:
        """By how much two delays of this length may differ and still be the same."""
        return np.maximum(2 * self.tolerance, np.where(delay >= ROUNDED_FROM * self.step, self._rounding, 0))

    def first(self, targets: Ints, rows: Ints, low: int, high: int) -> Ints:
        """For each row, the first of `targets` in its episode from `low` to `high` ticks later, or `NONE`."""
        targets = self._by_episode(targets)
        start, end = self._window(self._key[targets], rows, low, high)
        return np.where(start < end, np.append(targets, NONE)[start], NONE)

    def among(self, targets: Ints, rows: Ints, low: int, high: int) -> Flags:
        """Whether each row has any of `targets` from `low` to `high` ticks after it."""
        return np.asarray(self.first(targets, rows, low, high) != NONE)

    def latest(self, targets: Ints, rows: Ints) -> Ints:
        """For each row, the last of `targets` in its episode up to its tick, or `NONE`."""
        targets = self._by_episode(targets)
        found = np.append(NONE, targets)[np.searchsorted(self._key[targets], self._key[rows], "right")]
        return np.where(self._episode[found] == self._episode[rows], found, NONE)

    def labels_at(self, rows: Ints, low: int, high: int) -> list[set[int]]:
        starts, ends = self._window(self._keys, rows, low, high)
        return [set(self._labels[start:end].tolist()) for start, end in zip(starts, ends, strict=True)]

    def before(self, rows: Ints, count: int) -> tuple[Ints, Ints, Ints]:
        """Up to `count` events back from the end of each row's tick: the row's index, the event, the lag."""
        ends = np.searchsorted(self._keys, self._key[rows], "right")
        starts = np.searchsorted(self._keys, self._episode[rows] * self._stride)
        index, places = _spread(np.maximum(starts, ends - count), ends)
        return index, self._order[places], self.tick[rows][index] - self._ticks[places]

    def after(self, rows: Ints, count: int) -> tuple[Ints, Ints]:
        """Up to `count` events on from each row's tick: their labels and lags."""
        starts = np.searchsorted(self._keys, self._key[rows], "right")
        ends = np.searchsorted(self._keys, (self._episode[rows] + 1) * self._stride)
        index, places = _spread(starts, np.minimum(ends, starts + count))
        return self._labels[places], self._ticks[places] - self.tick[rows][index]

    def between(self, rows: Ints, low: int, high: int) -> Ints:
        """For each row, how many events of its episode came from `low` to `high` ticks after it."""
        starts, ends = self._window(self._keys, rows, low, high)
        return np.asarray(ends - starts)

    def age(self, rows: Ints) -> Ints:
        """The ticks from the first event of each row's episode."""
        firsts = np.searchsorted(self._keys, self._episode[rows] * self._stride)
        return np.asarray(self.tick[rows] - self._ticks[firsts])

    def ceased(self, row: int) -> bool:
        """Whether some event that recurred before this row has not come since."""
        return any(len(rows) > 1 and rows[-1] < row for rows in self._rows)

    def longest_episode(self) -> Ints:
        """Its events, without the set-up."""
        episodes = self._episode[self._order]
        return self._order.compress(episodes == np.bincount(episodes, minlength=1).argmax())

    def gaps(self, rows: Ints) -> Ints:
        """The ticks between each of these events and the next of them in its episode."""
        rows = self._by_episode(rows)
        return np.diff(self.tick[rows]).compress(np.diff(self._episode[rows]) == 0)

    def states(self, rows: Ints) -> list[States]:
        """The states just before each row's tick, with the event's own arguments on top."""
        wanted: list[int] = rows.tolist()
        if new := [row for row in wanted if row not in self._states]:
            events, streams = self.memory.events, self._stream[new]
            keys = 2 * (streams * self._stride + self._moment[new])
            found: list[dict[str, Value]] = [{} for _ in new]
            for name, (settings, setting_keys) in self._settings.items():
                places = np.searchsorted(setting_keys, keys, "right") - 1
                last = np.where(
                    (places >= 0) & (self._stream[settings[places]] == streams), settings[places], NONE
                )
                for states, row in zip(found, last.tolist(), strict=True):
                    if row != NONE and (value := events[row].value) is not None:
                        states[name] = value
            for row, states in zip(new, found, strict=True):
                states.update(events[row].args or ())
                self._states[row] = states
        return [self._states[row] for row in wanted]

    def repeats(self, rows: Ints) -> bool:
        """Whether any of these events measures a state, or sets one to the value that it had."""
        events = [self.memory.events[row] for row in rows]
        return any(
            not isinstance(event.value, str) or (states.get(event.state) == event.value and not event.args)
            for event, states in zip(events, self.states(rows), strict=True)
            if event.state
        )

    @cached_property
    def _stream(self) -> Ints:
        return np.array(self.memory.stream, np.int64)

    @cached_property
    def _settings(self) -> dict[str, tuple[Ints, Ints]]:
        """The rows that set each state, by stream and time. Set-up comes into force half a tick early."""
        variable = np.array(self.memory.variable, np.int64)
        keys = 2 * (self._stream * self._stride + self._moment) + (self.label != NONE)
        rows = np.flatnonzero(variable != NONE)
        rows = rows[np.argsort(keys[rows], kind="stable")]
        groups = _grouped(rows, variable[rows], len(self.memory.variables))
        return {name: (groups[code], keys[groups[code]]) for name, code in self.memory.variables.items()}

    def _by_episode(self, rows: Ints) -> Ints:
        return rows[np.argsort(self._key[rows], kind="stable")]

    def _window(self, keys: Ints, rows: Ints, low: int, high: int) -> tuple[Ints, Ints]:
        base, ticks = self._episode[rows] * self._stride, self.tick[rows]
        start = np.searchsorted(keys, base + np.searchsorted(self.tick, ticks + low))
        return start, np.searchsorted(keys, base + np.searchsorted(self.tick, ticks + high, "right"))


def _grouped(rows: Ints, codes: Ints, count: int) -> list[Ints]:
    narrow = codes.astype(np.min_scalar_type(count))  # short integers are sorted by radix
    ordered, ends = (
        rows[np.argsort(narrow, kind="stable")],
        np.cumsum(np.bincount(codes, minlength=count)).tolist(),
    )
    return [ordered[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _spread(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every place in each range, beside the index of its range."""
    sizes = ends - starts
    index = np.repeat(np.arange(len(sizes)), sizes)
    return index, np.arange(len(index)) + np.repeat(ends - np.cumsum(sizes), sizes)
