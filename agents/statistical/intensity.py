"""One effect's rate, as a sum of background profiles and of a term for each rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, pairs, totals
from whyworlds.agents.statistical.background import Background
from whyworlds.agents.statistical.kernel import Kernel, find_core, fit_kernel
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.conditions import Context

_FLOOR = 1e-3
"""The least number of events that the flat background expects, so that none is impossible."""


@dataclass(frozen=True)
class Trigger:
    """What sets a rule off."""

    causes: tuple[int, ...]
    within: float = 0
    when: Context = ()
    since: float = -np.inf
    until: float = np.inf
    """In ticks. A rule with an end still explains its past effects, but is no longer believed."""

    def rows(self, timeline: Timeline) -> Ints:
        rows, reach = timeline.completions(self.causes)
        ticks = timeline.tick[rows]
        rows = rows[(reach <= self.within) & (ticks >= self.since) & (ticks < self.until)]
        return rows[timeline.holds(self.when, rows)]


@dataclass(eq=False)
class Term:
    trigger: Trigger
    rows: Ints
    kernel: Kernel
    trials: float
    """The number of triggers, less the share of their windows that has not passed yet."""
    column: Floats = field(repr=False)
    """The term's density at each of the effect's events."""
    support: float
    evidence: float = 0


class Intensity:
    def __init__(self, timeline: Timeline, background: Background, effect: int) -> None:
        self.timeline, self.effect = timeline, effect
        self.times = timeline.time[timeline.effects[effect]]
        self.profiles = background.profiles(timeline.effects[effect])
        self._base = np.array([profile.density for profile in self.profiles])
        self.spontaneous = np.full(len(self._base), len(self.times) / len(self._base))
        """How many events each profile explains."""
        self.terms: list[Term] = []
        self.fit()

    def fit(self) -> None:
        weights, self.likelihood = maximise(*self._design())
        self.spontaneous = weights[: len(self._base)]
        for term, support in zip(self.terms, weights[len(self._base) :], strict=True):
            term.support = float(support)
        self.base: Floats = self.spontaneous @ self._base
        self.rate: Floats = self.base + sum(term.support * term.column for term in self.terms)

    def without(self, terms: Sequence[Term]) -> Floats:
        """The rate at each event if these terms' events were put down to a steady background instead."""
        rate = self.rate - sum(term.support * term.column for term in terms)
        return np.maximum(rate, self.base) + 0.01 * sum(term.support for term in terms) * self._base[0]

    def loss(self, term: Term) -> float:
        """The log-likelihood that is lost without a term, once the others have made up for it."""
        columns, weights = self._design()
        kept = np.arange(len(weights)) != len(self._base) + self.terms.index(term)
        weights[kept] += term.support / kept.sum()
        return max(self.likelihood - maximise(columns[kept], weights[kept])[1], 0)

    def certainty(self) -> Floats:
        """Wald's cheap stand-in for each term's `loss`."""
        columns, weights = self._design()
        scaled = columns * weights[:, None] / self.rate
        variance = np.linalg.inv(scaled @ scaled.T + 1e-6 * np.eye(len(weights))).diagonal()
        return np.asarray(0.5 / variance[len(self._base) :])

    def lags(self, trigger: Trigger, rows: Ints, low: float, high: float) -> tuple[Ints, Ints, Floats]:
        """Each pair of a trigger and an event in a range of lags. Nothing causes itself."""
        times = self.timeline.time[rows]
        sources, events = pairs(times, self.times, low, high)
        lags = self.times[events] - times[sources]
        if self.effect in trigger.causes and low <= 0:
            return sources[lags != 0], events[lags != 0], lags[lags != 0]
        return sources, events, lags

    def watched(self, rows: Ints, kernel: Kernel) -> Floats:
        """The share of each trigger's window that has passed."""
        return kernel.before(self.timeline.ends[self.timeline.stream[rows]] - self.timeline.time[rows])

    def propose(self, trigger: Trigger, span: tuple[float, float], rest: Floats) -> Term | None:
        """The term with lags in `span` that best explains what the rate `rest` does not."""
        rows = trigger.rows(self.timeline)
        _, events, lags = self.lags(trigger, rows, *span)
        if not len(lags):
            return None
        core = find_core(lags, np.minimum(self.base / rest, 1)[events], *span)
        kernel, support = fit_kernel(lags, events, rest, len(rows), core, span)
        near = (lags >= kernel.edges[0]) & (lags < kernel.edges[-1])
        trials = max(float(self.watched(rows, kernel).sum()), 1)
        column = totals(events[near], kernel.density(lags[near]), len(self.times)) / trials
        gain = float(np.log1p(support * column / rest).sum()) - support
        return Term(trigger, rows, kernel, trials, column, support, gain)

    def _design(self) -> tuple[Floats, Floats]:
        columns = np.vstack([self._base, *(term.column for term in self.terms)])
        return columns, np.append(self.spontaneous, [term.support for term in self.terms])


def maximise(columns: Floats, weights: Floats) -> tuple[Floats, float]:
    """The most likely non-negative mixture of densities: steps of EM and of Newton's method in turn."""
    floor = np.zeros(len(weights))
    floor[0] = _FLOOR
    weights, best = np.maximum(weights, _FLOOR), -np.inf
    for _ in range(30):
        weights = np.maximum(weights * (columns @ (1 / (weights @ columns))), floor)
        rate = weights @ columns
        likelihood = float(np.log(rate).sum() - weights.sum())
        scaled = columns / rate
        slope, curvature = scaled.sum(axis=1) - 1, scaled @ scaled.T
        step = _newton(slope, curvature, weights - floor)
        for length in (1, 0.5, 0.1):
            moved = np.maximum(weights + length * step, floor)
            if (reached := float(np.log(moved @ columns).sum() - moved.sum())) > likelihood:
                weights, likelihood = moved, reached
                break
        if likelihood < best + 0.1:
            break
        best = likelihood
    return weights, likelihood


def _newton(slope: Floats, curvature: Floats, room: Floats) -> Floats:
    """Newton's step, with each weight that it would take below its floor held there."""
    curvature = curvature + np.diag(1e-6 * curvature.diagonal() + TINY)
    free, step = (room > 0) | (slope > 0), -room
    while free.any():
        pull = slope + curvature @ (room * ~free)
        step = -room
        step[free] = np.linalg.solve(curvature[free][:, free], pull[free])
        if not (blocked := free & (step < -room)).any():
            break
        free &= ~blocked
    return step
