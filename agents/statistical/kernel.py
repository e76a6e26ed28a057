"""The distribution of a rule's delay: a histogram that finds its own place and scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, surprise, totals

_FLANKS = np.array([0.125, 0.375, 0.875, 1.875, 3.875, 7.875])
"""The edges of the tails' bins, in widths of the core."""
_TAIL_EVIDENCE = 2.5
_GRID = 32


@dataclass(frozen=True)
class Kernel:
    """Bin k holds the whole lags from `edges[k]` up to, but not including, `edges[k + 1]`."""

    edges: Floats
    mass: Floats
    core: tuple[float, float]
    """The window in which the effect stands out most."""

    @cached_property
    def cumulative(self) -> Floats:
        return np.append(0, self.mass.cumsum())

    @property
    def mean(self) -> float:
        return float(self.mass @ (self.edges[1:] + self.edges[:-1] - 1)) / 2

    @property
    def cost(self) -> float:
        """In nats: one for each further bin, and the choice of a place for a core so narrow."""
        low, high = self.core
        return len(self.mass) - 1 + float(np.log(high / (high - low)))

    def density(self, lags: Floats) -> Floats:
        return np.asarray((self.mass / np.diff(self.edges))[self.edges.searchsorted(lags, "right") - 1])

    def before(self, lags: Floats) -> Floats:
        return np.interp(lags, self.edges, self.cumulative)

    def quantile(self, shares: Floats) -> Floats:
        return np.minimum(np.floor(np.interp(shares, self.cumulative, self.edges)), self.edges[-1] - 1)


def find_core(lags: Floats, weights: Floats, low: float, high: float) -> tuple[float, float]:
    """The window, within `low` to `high`, in which weighted lags are most crowded. It zooms in on it."""
    order = lags.argsort()
    lags, running = lags[order], np.append(0, weights[order].cumsum())
    total, first, last = running[-1], 0, len(lags) - 1
    for _ in range(3):
        marks = lags[first + np.arange(_GRID + 1) * (last - first) // _GRID]
        starts, stops = lags.searchsorted(marks), lags.searchsorted(marks, "right")
        inside = np.maximum(running[stops] - running[starts, None], TINY)
        share = (np.maximum(marks - marks[:, None], 0) + 1) / (high - low + 1)
        outside = np.maximum(total - inside, TINY)
        gain = inside * np.log(inside / share) + outside * np.log(outside / (1 - share)) + np.log(share)
        gain[inside <= total * share] = -np.inf
        a, b = divmod(int(gain.argmax()), _GRID + 1)
        if b - a > _GRID // 4 or last - first <= _GRID:
            break
        first, last = starts[max(a - 1, 0)], stops[min(b + 1, _GRID)] - 1
    return float(marks[a]), float(marks[b]) + 1


def fit_kernel(
    lags: Floats,
    events: Ints,
    rest: Floats,
    causes: int,
    core: tuple[float, float],
    span: tuple[float, float],
) -> tuple[Kernel, float]:
    """A histogram around `core`, and the number of events that it explains.

    Each lag leads to one of `events`, whose intensity from all else is `rest`.
    """
    low, high = core
    inside = np.sort(lags[(lags >= low) & (lags < high)])
    parts = int(np.clip(np.sqrt(len(inside)) / 4, 1, 6))
    flanks = np.ceil(_FLANKS * (high - low))
    inner = inside[np.arange(1, parts) * len(inside) // parts]
    edges = np.unique(np.concatenate([low - flanks, core, inner, high + flanks]).clip(*span))
    near = (lags >= edges[0]) & (lags < edges[-1])
    bins, events = edges.searchsorted(lags[near], "right") - 1, events[near]
    widths, size = np.diff(edges), len(edges) - 1
    first, last = edges.searchsorted(core).tolist()
    counts = np.bincount(bins, minlength=size) / 2 + TINY
    counts[:first] = counts[last:] = 0

    def inverse() -> Floats:
        return np.asarray(1 / (rest + totals(events, (counts / widths / causes)[bins], len(rest)))[events])

    def settle(rounds: int) -> None:
        for _ in range(rounds):
            counts[:] *= totals(bins, inverse(), size) / widths / causes

    settle(2)
    # A tail grows outwards for as long as each further bin holds more than the rest explains.
    weights = inverse()
    sums = totals(bins, weights, size)
    scale = sums / np.maximum(totals(bins, weights**2, size), TINY**2)
    seen, due = sums * scale, causes * widths * scale
    plain = surprise(seen, due) > _TAIL_EVIDENCE
    while first > 0 and plain[first - 1]:
        first -= 1
        counts[first] = seen[first] - due[first]
    while last < size and plain[last]:
        counts[last] = seen[last] - due[last]
        last += 1
    settle(3)
    kept = counts[first:last] + TINY
    return Kernel(edges[first : last + 1], kept / kept.sum(), core), float(kept.sum())
