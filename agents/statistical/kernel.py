"""The distribution of a rule's delay, and the ways to fit one to the lags between causes and effects."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import Self

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, surprise, totals

_FLANKS = np.array([0.125, 0.375, 0.875, 1.875, 3.875, 7.875])
"""The edges of a histogram's outer bins, in widths of its core."""
_TAIL_EVIDENCE = 2.5
_GRID = 32
FINE = 100
"""Beyond this many steps, a step more or less in a lag is the rounding of two timestamps."""
Window = tuple[float, float]
Law = Callable[[Floats, Floats, Floats], Floats]
"""From lags, their logarithms and their shares to the log density, up to a constant, that fits them best."""


def exponential(lags: Floats, logs: Floats, shares: Floats) -> Floats:
    return -lags / max(float(shares @ lags), 0.2)


def gamma(lags: Floats, logs: Floats, shares: Floats) -> Floats:
    mean = max(float(shares @ lags), 0.2)
    spread = max(log(mean) - float(shares @ logs), 1e-9)
    shape = (3 - spread + sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)  # Minka's estimate
    return (shape - 1) * logs - shape * lags / mean


def lognormal(lags: Floats, logs: Floats, shares: Floats) -> Floats:
    squares = (logs - float(shares @ logs)) ** 2
    return -squares / max(2 * float(shares @ squares), 1e-12) - logs


@dataclass(frozen=True)
class Kernel:
    """Bin k holds the whole lags from `edges[k]` up to, but not including, `edges[k + 1]`."""

    edges: Floats
    mass: Floats
    core: Window
    """The lags at which the effect stands out most."""
    parameters: int
    decays: bool = False
    """Whether it was fitted as a decay from lag zero."""
    exact: bool = False
    """Whether its lags differ by rounding alone. They then count as one lag, as ties do."""

    @classmethod
    def of_decays(cls, scales: Floats, weights: Floats, start: float) -> Self:
        """A mixture of exponentials from lag `start` on."""
        lags = np.unique(np.append(0, np.ceil(np.geomspace(scales[0] / 8, 8 * scales[-1], 40))))
        mass = -np.diff(weights @ np.exp(-lags / scales[:, None]))
        return cls(start + lags, mass / mass.sum(), (start, start + np.ceil(scales[0])), len(scales), True)

    @cached_property
    def cumulative(self) -> Floats:
        return np.append(0, self.mass.cumsum())

    @property
    def mean(self) -> float:
        return float(self.mass @ (self.edges[1:] + self.edges[:-1] - 1)) / 2

    @property
    def cost(self) -> float:
        """In nats: one for each parameter, and the choice of a place for a core so narrow."""
        low, high = self.core
        return self.parameters - 1 + float(np.log(max(high / (high - low), 1)))

    @property
    def prompt(self) -> bool:
        """Whether the effect follows with no wait to speak of."""
        return self.decays or self.core[0] < 0.2 * self.core[1]

    @property
    def spike(self) -> Window | None:
        """A range well clear of lag zero that holds most delays, if it is a small part of the whole."""
        shares = np.linspace(0, 0.5, 21)
        lows, highs = self.quantile(shares), self.quantile(shares + 0.5) + 1
        low, high = (float(bounds[(highs - lows).argmin()]) for bounds in (lows, highs))
        (first, last), width = self.central(0.98), high - low
        if last - first < 7 * width or low < 3 * width:
            return None
        return low - 2 * width, high + 2 * width

    @cached_property
    def scale_free(self) -> bool:
        """Whether its delays spread over orders of magnitude, as among the symptoms of one incident."""
        early, late = self.quantile(np.array([0.25, 0.9]))
        return bool(late > 15 * (early + 1))

    def density(self, lags: Floats) -> Floats:
        heights = np.concatenate([[0], self.mass / (1 if self.exact else np.diff(self.edges)), [0]])
        return np.asarray(heights[self.edges.searchsorted(lags, "right")])

    def before(self, lags: Floats) -> Floats:
        return np.interp(lags, self.edges, self.cumulative)

    def quantile(self, shares: Floats) -> Floats:
        lags: Floats = np.floor(np.interp(shares, self.cumulative, self.edges))
        return lags.clip(max=self.edges[-1] - 1)

    def central(self, share: float) -> Window:
        """The first and the last lag of the central `share` of delays."""
        low, high = self.quantile(np.array([1 - share, 1 + share]) / 2).tolist()
        return low, high


@dataclass(frozen=True)
class Lags:
    """Every lag within `span` from one of so many `causes` to an effect."""

    lags: Floats
    events: Ints
    """The effect that each lag leads to."""
    rest: Floats
    """Each effect's intensity from all else."""
    causes: int
    span: Window
    usual: float = np.inf
    """The effect's mean rate."""

    def core(self, weights: Floats) -> Window:
        """The window in which the weighted lags are most crowded, found by zooming in on it."""
        order = self.lags.argsort()
        lags, running = self.lags[order], np.append(0, weights[order].cumsum())
        total, first, last = running[-1], 0, len(lags) - 1
        for _ in range(3):
            marks = lags[first + np.arange(_GRID + 1) * (last - first) // _GRID]
            starts, stops = lags.searchsorted(marks), lags.searchsorted(marks, "right")
            inside = np.maximum(running[stops] - running[starts, None], TINY)
            share = (np.maximum(marks - marks[:, None], 0) + 1) / (self.span[1] - self.span[0] + 1)
            outside = np.maximum(total - inside, TINY)
            gain = inside * np.log(inside / share) + outside * np.log(outside / (1 - share)) + np.log(share)
            gain[inside <= total * share] = -np.inf
            a, b = divmod(int(gain.argmax()), _GRID + 1)
            if b - a > _GRID // 4 or last - first <= _GRID:
                break
            first, last = starts[max(a - 1, 0)], stops[min(b + 1, _GRID)] - 1
        return float(marks[a]), float(marks[b]) + 1

    def histogram(self, core: Window) -> tuple[Kernel, float]:
        """A kernel of any shape around `core`, and the number of events that it explains."""
        low, high = core
        if low > FINE and high - low <= 2:
            # Or else a relative whose lags happened to round alike would fit better than the true cause.
            count = float((abs(self.lags - low) <= 1).sum())
            if count > 100 * self.usual * self.causes and (abs(self.lags - low) <= 4).sum() < 1.05 * count:
                edges = np.array([low - 1, low + 2])
                return Kernel(edges, np.ones(1), (low - 1, low + 2), 1, exact=True), count
        inside = np.sort(self.lags[(self.lags >= low) & (self.lags < high)])
        parts = int(min(max(len(inside) ** 0.5 / 4, 1), 6))
        flanks = np.ceil(_FLANKS * (high - low))
        inner = inside[np.arange(1, parts) * len(inside) // parts]
        edges = np.unique(np.concatenate([low - flanks, core, inner, high + flanks]).clip(*self.span))
        bins, events = self._binned(edges)
        exposure, size = np.diff(edges) * self.causes, len(edges) - 1
        first, last = edges.searchsorted(core).tolist()
        counts = np.bincount(bins, minlength=size) / 2 + TINY
        counts[:first] = counts[last:] = 0
        for _ in range(2):
            counts = self._credit(counts / exposure, bins, events)
        # A tail grows outwards for as long as each further bin holds more than the rest explains.
        weights = self._inverse_rate(counts / exposure, bins, events)
        sums = totals(bins, weights, size)
        scale = sums / np.maximum(totals(bins, weights**2, size), TINY**2)
        seen, due = sums * scale, exposure * scale
        plain = surprise(seen, due) > _TAIL_EVIDENCE
        while first > 0 and plain[first - 1]:
            first -= 1
            counts[first] = seen[first] - due[first]
        while last < size and plain[last]:
            counts[last] = seen[last] - due[last]
            last += 1
        for _ in range(3):
            counts = self._credit(counts / exposure, bins, events)
        kept = counts[first:last] + TINY
        return Kernel(edges[first : last + 1], kept / kept.sum(), core, len(kept)), float(kept.sum())

    def smooth(self, rough: Kernel, support: float, law: Law) -> tuple[Kernel, float]:
        """A law of one family, by EM from a histogram. It reaches into tails that are too thin to be seen."""
        width = rough.edges[-1] - rough.edges[0]
        low, high = (
            max(rough.edges[0] - width / 2, self.span[0]),
            min(rough.edges[-1] + 3 * width, self.span[1]),
        )
        edges = np.unique(np.round(low + (high - low) * np.linspace(0, 1, 121) ** 1.5))
        bins, events = self._binned(edges)
        widths, middles = np.diff(edges), np.maximum((edges[1:] + edges[:-1] - 1) / 2, 0.2)
        logs = np.log(middles)
        counts = support * np.diff(rough.before(edges))
        for _ in range(10):
            support = max(float(counts.sum()), TINY)
            height = law(middles, logs, counts / support)
            mass = np.exp(height - height.max()) * widths
            mass /= mass.sum()
            counts = self._credit(support * mass / widths / self.causes, bins, events)
            # EM creeps where most events are chance, so each step is lengthened.
            counts = np.maximum(counts + 0.7 * (counts - support * mass), 0)
        first, last = mass.cumsum().searchsorted([1e-5, 1 - 1e-5]).tolist()
        parameters = 1 if law is exponential else 2
        return Kernel(edges[first : last + 2], mass[first : last + 1], rough.core, parameters), support

    def _binned(self, edges: Floats) -> tuple[Ints, Ints]:
        near = (self.lags >= edges[0]) & (self.lags < edges[-1])
        return edges.searchsorted(self.lags[near], "right") - 1, self.events[near]

    def _inverse_rate(self, heights: Floats, bins: Ints, events: Ints) -> Floats:
        return np.asarray(1 / (self.rest + totals(events, heights[bins], len(self.rest)))[events])

    def _credit(self, heights: Floats, bins: Ints, events: Ints) -> Floats:
        """One step of EM: the number of events that each bin is responsible for."""
        return heights * totals(bins, self._inverse_rate(heights, bins, events), len(heights))
