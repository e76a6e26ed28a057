"""A quick look at every pair of types, for lags at which one is unusually common or rare after the other."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, count_between, runs, sample, surprise
from whyworlds.agents.statistical.timeline import Timeline

TIERS = ((4, 32), (32, 64), (256, 64), (2048, 256))
"""How many events ahead each histogram of lags reaches, and its number of bins."""
BUDGET, LEAST_BUDGET = 5_000_000, 80_000
"""The pairs of events that a tier may count, in all and at least for each cause. Beyond that, it samples."""
CELLS_A_PAIR, MOST_CELLS = 64, 30_000_000
"""How many cells of a table of counts are summed in the time that one pair takes, and the largest table."""
PROMISING = 9.0
PEAKS = 3
CROWD = 8
WIDEST = 15
"""A window in which an effect comes this often anyway says nothing about any one cause."""
Singles = NDArray[np.float32]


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
        self._cells: dict[float, NDArray[np.uint16]] = {}
        # Where events come in clusters, the usual gap between them is far below the mean.
        usual = min(max(float(np.median(np.diff(timeline.time, prepend=0))), 1), timeline.gap)
        finer = [
            (4 / 16**level, 32)
            for level in range(int(np.log(timeline.gap / usual) / np.log(16) + 0.7), 0, -1)
        ]
        self._clustered = bool(finer)
        for ahead, bins in (*finer, *TIERS):
            reach = min(timeline.gap * min(ahead, 128 * len(timeline.labels)), timeline.longest)
            self._tiers[float(np.ceil(reach / bins))] = bins
        self._clumps = {
            width: np.array([_clump(times, width) for times in timeline.times]) for width in self._tiers
        }
        for cause in range(len(timeline.labels)):
            self._follow(cause)
        self._cells.clear()
        for leads in self.leads.values():
            leads.sort(reverse=True)
        for shortfalls in self.shortfalls.values():
            shortfalls.sort(reverse=True)

    def _follow(self, cause: int) -> None:
        histograms = [self._histogram(cause, width, bins) for width, bins in self._tiers.items()]
        wanted = [effect for source, effect in self._required if source == cause]
        seen = np.max([counts.sum(axis=1) for counts, _, _ in histograms], axis=0) >= 3
        seen[wanted] = True
        effects = np.flatnonzero(seen)
        scores, bounds = [], []
        for (width, bins), (counts, exposure, size) in zip(self._tiers.items(), histograms, strict=True):
            bounds.append(_windows(bins) * width)
            clumps = self._clumps[width][cause] * self._clumps[width][effects]
            scores.append(_scores(counts[effects].T, exposure, size, clumps))
        score, (low, high) = np.vstack(scores).T, np.hstack(bounds)
        shortfall = -score[:, low == 0].min(axis=1, initial=0)
        shortfall = np.maximum(shortfall, -score.min(axis=1, initial=0) - 4)
        for row in np.flatnonzero(shortfall > 3.5):
            self.shortfalls[int(effects[row])].append((float(shortfall[row]), cause))
        # A small log is cheap to search, and its rules cannot stand out as far.
        bar = min(PROMISING, 2 + len(self._timeline.rows[cause]) / 8)
        nearer = (high.min() / high) ** 0.02  # a rhythm repeats each peak, and the first is the cause's own
        for row in np.flatnonzero((score.max(axis=1, initial=0) > bar) | np.isin(effects, wanted)):
            left = score[row] * nearer
            for peak in range(PEAKS):
                best = left.argmax()
                if peak and left[best] < PROMISING + 3:
                    break
                self.leads[int(effects[row])].append(
                    Lead(float(left[best]), cause, float(low[best]), float(high[best]))
                )
                margin = high[best] - low[best]
                left[(low < high[best] + margin) & (high > low[best] - margin)] = 0

    def _histogram(self, cause: int, width: float, bins: int) -> tuple[Ints, Floats, int]:
        """Counts by effect and lag, the time watched at each lag, and the number of causes sampled."""
        timeline, types = self._timeline, len(self._timeline.labels)
        rows = timeline.rows[cause]
        reach = min(width * bins, 2 * timeline.longest)
        probe = timeline.time[rows[sample(len(rows), 64)]]
        ahead = (self._time.searchsorted(probe + reach) - self._time.searchsorted(probe)).mean()
        budget, cells = max(BUDGET / max(types, 25), LEAST_BUDGET), types * bins / CELLS_A_PAIR
        compact = timeline.closes[-1] * types < min(width * MOST_CELLS, width * 64 * len(self._time))
        # Among clusters, more cases only sharpen the chance meetings of one cluster with another.
        coarse = compact and not self._clustered and len(rows) * ahead > 4 * budget and 4 * cells < ahead
        rows = rows[sample(len(rows), int(budget / ((cells if coarse else ahead) + 8)) + 1)]
        times = timeline.time[rows]
        counts = self._by_cells(times, width, bins) if coarse else self._by_pairs(times, width, bins)
        counts[cause, 0] -= (~timeline.forced[rows]).sum()
        room = np.sort(timeline.closes[timeline.stream[rows]] + 0.5 - times)
        edges = np.arange(bins + 1) * width
        ended = room.searchsorted(edges)
        watched = np.append(0, room.cumsum())[ended] + (len(room) - ended) * edges
        return counts, np.diff(watched), len(rows)

    def _by_pairs(self, times: Floats, width: float, bins: int) -> Ints:
        first = self._time.searchsorted(times)
        sizes = self._time.searchsorted(times + min(width * bins, 2 * self._timeline.longest)) - first
        later = runs(first, sizes)
        cells = ((self._time[later] - times.repeat(sizes)) / width).astype(np.int64)
        cells += self._type[later] * bins
        return np.bincount(cells, minlength=len(self._timeline.labels) * bins).reshape(-1, bins)

    def _by_cells(self, times: Floats, width: float, bins: int) -> Ints:
        """Lags to within half a bin, which is so much cheaper that a long, loose delay gets all its cases."""
        if width not in self._cells:
            shape = int(self._timeline.closes[-1] / width) + bins + 2, len(self._timeline.labels)
            self._cells[width] = np.zeros(shape, np.uint16)
            places = (self._time / width).astype(np.int64) * shape[1] + self._type
            np.add.at(self._cells[width].reshape(-1), places, np.uint16(1))
        ahead = sliding_window_view(self._cells[width], bins, axis=0).swapaxes(1, 2)
        counts: Ints = ahead[np.rint(times / width).astype(np.int64)].sum(0, np.uint32).T.astype(np.int64)
        counts[:, :1] = self._by_pairs(times, width, 1)  # or what came just before would seem to follow
        return counts


def _clump(times: Floats, width: float) -> float:
    """How many events of a type come together within a width: one, where they come at random."""
    some = times[sample(len(times), 256)]
    near, wider = (
        count_between(times, some - reach, some + reach).mean() - 1 for reach in (width, 9 * width)
    )
    return max(float(1 + near - (wider - near) / 8), 1)


def _scores(counts: Ints, exposure: Floats, causes: int, clumps: Floats) -> Singles:
    """For each window and effect, the log-likelihood ratio of an excess, or minus that of a shortfall."""
    low, high = _windows(len(counts))
    watched = np.append(0, exposure.cumsum())
    share = ((watched[high] - watched[low]) / max(float(watched[-1]), TINY)).astype(np.float32)
    running = np.zeros((len(counts) + 1, counts.shape[1]), np.float32)
    running[1:] = counts.cumsum(axis=0)
    seen, sums = running[high] - running[low], running[-1]
    # Each pair is its own baseline, so a stream in which both are common is no lead.
    due = share[:, None] * sums
    bars = np.where(low == 0, np.float32(3), np.float32(7))[:, None]
    window, effect = np.divmod(np.flatnonzero(np.square(seen - due) > bars * due + 0.5), len(sums))
    telling = due[window, effect] <= WIDEST * causes
    window, effect = window[telling], effect[telling]
    scores, seen, due = np.zeros_like(seen), seen[window, effect], due[window, effect]
    if len(sums) >= CROWD:
        # Nor is a rise or fall that all the other types share, as they do by day and night.
        crowd = running.sum(axis=1)
        others = ((crowd[high] - crowd[low])[window] - seen) / np.maximum(crowd[-1] - sums[effect], 1)
        due = np.clip(
            others * sums[effect], np.where(seen > due, due, due / 2), np.where(seen > due, 2 * due, due)
        )
    # Nor is the tail of an earlier peak.
    before = running[low[window], effect] - running[(2 * low - high).clip(0)[window], effect]
    due = np.where(seen > due, np.maximum(due, np.minimum(before - 2 * np.sqrt(before), seen)), due)
    # Two bursts that fall some way apart by chance are one coincidence, however many pairs they make.
    repeats = np.where(low[window] > 0, clumps[effect], 1)
    scores[window, effect] = surprise(seen, due) / np.maximum(1 - share[window], 0.5) / repeats
    return np.asarray(scores)


@cache
def _windows(bins: int) -> Ints:
    """The first and the last edge of half-overlapping windows of every doubling width."""
    sizes = [size for size in (1, 2, 4, 8, 16, 32) if size <= bins / 2]
    return np.array(
        [(start, start + size) for size in sizes for start in range(0, bins - size + 1, max(size // 2, 1))]
    ).T
