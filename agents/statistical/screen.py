"""A quick look at every pair of types, for lags at which one is unusually common or rare after the other."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, runs, sample, surprise
from whyworlds.agents.statistical.timeline import Timeline

TIERS = ((4, 32), (32, 64), (256, 64), (2048, 256))
"""How many events ahead each histogram of lags reaches, and its number of bins."""
BUDGET = 200_000
"""The pairs of events that one histogram of one cause may count. Beyond that, causes are sampled."""
PROMISING = 9.0
PEAKS = 3
WIDEST = 6
"""A window in which an effect comes this often anyway says nothing about any one cause."""


class Lead(NamedTuple):
    """Lags from `low` up to `high` that deserve a closer look."""

    score: float
    cause: int
    low: float
    high: float


class Screen:
    def __init__(self, timeline: Timeline, required: set[tuple[int, int]]) -> None:
        self._timeline, self._required = timeline, required
        self._time, self._type = timeline.time[~timeline.forced], timeline.type[~timeline.forced]
        self.leads: dict[int, list[Lead]] = defaultdict(list)
        """For each effect, the strongest first."""
        self.shortfalls: dict[int, list[tuple[float, int]]] = defaultdict(list)
        """For each effect, the types after which it is rare, the plainest first."""
        self._tiers: dict[float, int] = {}
        for ahead, bins in TIERS:
            reach = min(timeline.gap * min(ahead, 128 * len(timeline.labels)), timeline.longest)
            self._tiers[float(np.ceil(reach / bins))] = bins
        for cause in range(len(timeline.labels)):
            self._follow(cause)
        for found in (*self.leads.values(), *self.shortfalls.values()):
            found.sort(reverse=True)

    def _follow(self, cause: int) -> None:
        histograms = [self._histogram(cause, width, bins) for width, bins in self._tiers.items()]
        wanted = [effect for source, effect in self._required if source == cause]
        seen = np.max([counts.sum(axis=1) for counts, _, _ in histograms], axis=0) >= 3
        seen[wanted] = True
        effects = np.flatnonzero(seen)
        scores, bounds = [], []
        for (width, bins), (counts, exposure, size) in zip(self._tiers.items(), histograms, strict=True):
            edges, members = _windows(bins)
            counts = counts[effects].astype(np.float32)
            share = exposure.astype(np.float32) @ members / max(float(exposure.sum()), TINY)
            # Each pair is its own baseline, so a stream in which both are common is no lead.
            expected = np.maximum(counts.sum(axis=1, keepdims=True), 1) * share
            scores.append(surprise(counts @ members, expected) / np.maximum(1 - share, 0.5))
            scores[-1][expected > WIDEST * size] = 0
            bounds.append(edges * width)
        score, (low, high) = np.hstack(scores), np.hstack(bounds)
        shortfall = -score[:, low == 0].min(axis=1, initial=0)
        shortfall = np.maximum(shortfall, -score.min(axis=1, initial=0) - 4)
        for row in np.flatnonzero(shortfall > 2):
            self.shortfalls[int(effects[row])].append((float(shortfall[row]), cause))
        # A small log is cheap to search, and its rules cannot stand out as far.
        bar = min(PROMISING, 2 + len(self._timeline.rows[cause]) / 8)
        for row in np.flatnonzero((score.max(axis=1, initial=0) > bar) | np.isin(effects, wanted)):
            left = score[row].copy()
            for peak in range(PEAKS):
                best = left.argmax()
                if peak and left[best] < PROMISING + 3:
                    break
                self.leads[int(effects[row])].append(Lead(float(left[best]), cause, low[best], high[best]))
                margin = high[best] - low[best]
                left[(low < high[best] + margin) & (high > low[best] - margin)] = 0

    def _histogram(self, cause: int, width: float, bins: int) -> tuple[Ints, Floats, int]:
        """Counts by effect and lag, the time watched at each lag, and the number of causes sampled."""
        timeline, types = self._timeline, len(self._timeline.labels)
        rows = timeline.rows[cause]
        reach = min(width * bins, 2 * timeline.longest)
        probe = timeline.time[rows[sample(len(rows), 64)]]
        ahead = (self._time.searchsorted(probe + reach) - self._time.searchsorted(probe)).mean()
        rows = rows[sample(len(rows), int(BUDGET / (ahead + 8)) + 1)]
        times = timeline.time[rows]
        first = self._time.searchsorted(times)
        sizes = self._time.searchsorted(times + reach) - first
        later = runs(first, sizes)
        cells = ((self._time[later] - times.repeat(sizes)) / width).astype(np.int64)
        cells += self._type[later] * bins
        counts = np.bincount(cells, minlength=types * bins).reshape(types, bins)
        counts[cause, 0] -= (~timeline.forced[rows]).sum()
        room = np.sort(timeline.closes[timeline.stream[rows]] + 0.5 - times)
        edges = np.arange(bins + 1) * width
        ended = room.searchsorted(edges)
        watched = np.append(0, room.cumsum())[ended] + (len(room) - ended) * edges
        return counts, np.diff(watched), len(rows)


@cache
def _windows(bins: int) -> tuple[Floats, "np.ndarray[tuple[int, ...], np.dtype[np.float32]]"]:
    """Half-overlapping windows of every doubling width, and the bins in each."""
    sizes = [size for size in (1, 2, 4, 8, 16, 32) if size <= bins / 2]
    low, high = np.array(
        [(start, start + size) for size in sizes for start in range(0, bins - size + 1, max(size // 2, 1))]
    ).T
    index = np.arange(bins)[:, None]
    return np.array([low, high], float), ((index >= low) & (index < high)).astype(np.float32)
