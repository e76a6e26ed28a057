"""One effect's rate, as a sum of background profiles and of a term for each rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, count_between, pairs, totals
from whyworlds.agents.statistical.background import Background
from whyworlds.agents.statistical.kernel import Kernel, Lags, Window, exponential, gamma, lognormal
from whyworlds.agents.statistical.mixture import certainty, maximise
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.conditions import Context

MOST_SCALES = 7
FAINT = 0.03
"""With less power than this, a term has no tails or conditions to speak of."""


@dataclass(frozen=True)
class Trigger:
    """What sets a rule off."""

    causes: tuple[int, ...]
    within: float = 0
    when: Context = ()
    since: float = -np.inf
    until: float = np.inf
    """In ticks. A rule with an end still explains its past effects, but is no longer believed."""

    @property
    def plain(self) -> bool:
        return self == Trigger(self.causes[:1])

    def rows(self, timeline: Timeline) -> Ints:
        rows, reach = timeline.completions(self.causes)
        if self.plain:
            return rows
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

    @property
    def power(self) -> float:
        return self.support / self.trials

    @property
    def rate(self) -> Floats:
        return self.support * self.column

    def bursts(self, effect: int) -> bool:
        """Whether it says only that the effect comes in clusters, with no set time between its events."""
        low, high = self.kernel.central(0.9)
        return self.trigger.causes == (effect,) and (self.kernel.prompt or high > 3 * low)

    def gain(self, rest: Floats) -> float:
        """The log-likelihood that it adds to a rate that is otherwise left as it is."""
        return float(np.log1p(self.rate / rest).sum()) - self.support


class Intensity:
    def __init__(self, timeline: Timeline, background: Background, effect: int) -> None:
        self.timeline, self.effect = timeline, effect
        self.times = timeline.time[timeline.effects[effect]]
        self.terms: list[Term] = []
        self.rebase(background)

    def rebase(self, background: Background) -> None:
        self.profiles = background.profiles(self.timeline.effects[self.effect])
        self._base = np.array([profile.density for profile in self.profiles])
        left = max(len(self.times) - sum(term.support for term in self.terms), 1)
        self.spontaneous = np.full(len(self._base), left / len(self._base))
        """How many events each profile explains."""
        self.fit()

    def fit(self) -> None:
        weights, self.likelihood = maximise(*self._design(self.terms))
        self.spontaneous = weights[: len(self._base)]
        for term, support in zip(self.terms, weights[len(self._base) :], strict=True):
            term.support = float(support)
        self.base: Floats = self.spontaneous @ self._base
        self.rate: Floats = self.base + sum(term.rate for term in self.terms)

    @property
    def turbulent(self) -> bool:
        """Whether its events cluster on every time scale, as the symptoms of incidents do."""
        return any(term.kernel.scale_free for term in self.terms)

    def without(self, terms: Sequence[Term]) -> Floats:
        """The rate at each event if some terms were gone, with a few of their events put down to chance."""
        rate = np.maximum(self.rate - sum(term.rate for term in terms), self.base)
        return np.asarray(rate + 0.01 * sum(term.support for term in terms) * self._base[0])

    def best(self, terms: Sequence[Term]) -> float:
        """The greatest log-likelihood with these terms alone."""
        columns, weights = self._design(terms)
        return maximise(columns, weights + max(len(self.times) - weights.sum(), 0) / len(weights))[1]

    def loss(self, terms: Sequence[Term]) -> float:
        """The log-likelihood that is lost without some terms, once the others have made up for them."""
        return max(self.likelihood - self.best([term for term in self.terms if term not in terms]), 0)

    def certainty(self) -> Floats:
        return certainty(*self._design(self.terms))[len(self._base) :]

    def lags(self, trigger: Trigger, rows: Ints, low: float, high: float) -> tuple[Ints, Ints, Floats]:
        """Each pair of a trigger and an event in a range of lags. Nothing causes itself."""
        times = self.timeline.time[rows]
        sources, events = pairs(times, self.times, low, high)
        lags = self.times[events] - times[sources]
        if self.effect in trigger.causes and low <= 0:
            return sources[lags != 0], events[lags != 0], lags[lags != 0]
        return sources, events, lags

    def excess(self, cause: int, low: float, high: float) -> float:
        """The evidence that the rate falls short of the events in a window after a type: a score test."""
        rows = self.timeline.rows[cause]
        weights = 1 / self.rate[self.lags(Trigger((cause,)), rows, low, high)[1]]
        return float((weights.sum() - len(rows) * (high - low)) / np.sqrt(weights @ weights + TINY))

    def watched(self, rows: Ints, kernel: Kernel) -> Floats:
        """The share of each trigger's window that has passed."""
        return kernel.before(self.timeline.ends[self.timeline.stream[rows]] - self.timeline.time[rows])

    def peak(self, trigger: Trigger, span: Window, rest: Floats, smooth: bool = False) -> Term | None:
        """The term with a delay in `span` that best explains what the rate `rest` does not."""
        rows = trigger.rows(self.timeline)
        _, events, lags = self.lags(trigger, rows, *span)
        if not len(lags):
            return None
        seen = Lags(lags, events, rest, len(rows), span, len(rest) / self.timeline.duration)
        fits = [seen.histogram(seen.core(np.minimum(self.base / rest, 1)[events]))]
        if smooth and fits[0][1] > FAINT * len(rows) and fits[0][0].edges[-1] - fits[0][0].edges[0] > 4:
            laws = (gamma, exponential if fits[0][0].prompt else lognormal)
            fits += [seen.smooth(*fits[0], law) for law in laws]
        terms = [
            self._term(trigger, rows, kernel, totals(events, kernel.density(lags), len(rest)), support)
            for kernel, support in fits
        ]
        return max(terms, key=lambda term: term.gain(rest) - term.kernel.cost)

    def decay(self, trigger: Trigger, reach: float, rest: Floats) -> Term | None:
        """The best term that starts at once and fades, on as many time scales up to `reach` as it takes."""
        rows, start = trigger.rows(self.timeline), float(self.effect in trigger.causes)
        times = self.timeline.time[rows]
        times = times[count_between(self.times, times, times + min(8 * reach, self.timeline.longest) + 1) > 0]
        latest = times.searchsorted(self.times - start, "right") - 1
        after = np.flatnonzero(latest >= 0)
        ages = self.times[after] - start - times[latest[after]]
        near = ages < min(8 * reach, self.timeline.longest)
        after, ages = after[near], ages[near]
        if len(ages) < 3:
            return None
        shortest = min(max(float(np.partition(ages, len(ages) // 100 + 2)[len(ages) // 100 + 2]), 0.5), reach)
        scales = np.geomspace(shortest, reach, min(int(np.log(reach / shortest)) + 1, MOST_SCALES))
        # What all earlier triggers leave at each one, summed in logarithms lest it overflow.
        clock = np.minimum(np.diff(times, prepend=times[0]) / scales[:, None], 40).cumsum(axis=1)
        left = (np.logaddexp.accumulate(clock, axis=1) - clock)[:, latest[after]]
        columns = np.exp(left - ages / scales[:, None]) * -np.expm1(-1 / scales[:, None])
        # The events that no trigger comes near are all alike, and one scale for `rest` serves them too.
        felt = columns.max(axis=0) > 0.02 * rest[after]
        design = np.vstack([rest[after[felt]] / len(rest), columns[:, felt] / len(rows)])
        idle = len(rest) - design.shape[1]
        weights = np.append(len(rest), np.full(len(scales), len(after) / 20))
        kept = np.arange(len(design))
        while len(kept) > 1:
            weights, _ = maximise(design[kept], weights, idle)
            sound = (weights > 0.5) | (kept == 0)
            kept, weights = kept[sound], weights[sound]
            # A slow component that is mere noise would ruin the mean delay.
            if len(kept) <= 2 or certainty(design[kept], weights, idle)[-1] > 3:
                break
            kept, weights = kept[:-1], weights[:-1]
        if len(kept) == 1:
            return None
        support = float(weights[1:].sum())
        kernel = Kernel.of_decays(scales[kept[1:] - 1], weights[1:], start)
        density = totals(after, weights[1:] @ columns[kept[1:] - 1] / support, len(rest))
        return self._term(trigger, rows, kernel, density, support)

    def _term(self, trigger: Trigger, rows: Ints, kernel: Kernel, density: Floats, support: float) -> Term:
        trials = max(float(self.watched(rows, kernel).sum()), 1)
        return Term(trigger, rows, kernel, trials, density / trials, support)

    def _design(self, terms: Sequence[Term]) -> tuple[Floats, Floats]:
        columns = np.vstack([self._base, *(term.column for term in terms)])
        return columns, np.append(self.spontaneous, [term.support for term in terms])
