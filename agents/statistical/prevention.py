"""Finds the events after which an effect stays away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyworlds.agents.statistical.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    count_between,
    scattered,
    surprise,
    totals,
    within,
)
from whyworlds.agents.statistical.intensity import Intensity, Term, Trigger
from whyworlds.agents.statistical.kernel import FINE
from whyworlds.agents.statistical.narrowing import narrower

MOST_GHOSTS = 40_000
POWERS = np.array([0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98])
_SHARES = np.geomspace(0.002, 0.7, 40)
"""The windows tried, by the share of the effect's expected events that they cover."""


@dataclass(frozen=True)
class Preventer:
    trigger: Trigger
    low: float
    high: float
    """It acts on lags above `low`, up to `high`."""
    odds: float
    """The log Bayes factor, averaged over windows and powers."""
    power: float = 0
    prevented: float = 0
    """How many events it kept from happening."""


class Prevention:
    """Sets the events that came against ghosts: the events that the fitted rate expects, evenly drawn."""

    def __init__(self, model: Intensity) -> None:
        self._model = model
        self.found: list[Preventer] = []
        self._counts = np.append(model.spontaneous, [term.support for term in model.terms])
        sizes = np.ceil(self._counts * min(MOST_GHOSTS / len(model.times), max(4, 2000 / len(model.times))))
        times, hazards = zip(*self._draw(sizes.astype(int).tolist()), strict=True)
        drawn = np.concatenate(times)
        order = drawn.argsort()
        self._ghosts, self._source = drawn[order], np.arange(len(sizes)).repeat(sizes.astype(int))[order]
        self._sizes = sizes
        repeats = sum(
            term.support for term in model.terms if term.kernel.prompt and model.effect in term.trigger.causes
        )
        self._independent = (1 - repeats / len(model.times)) ** 2
        """A burst is one piece of evidence, however many events it has."""
        self._possible, self._hazards = self._can_happen(), np.concatenate(hazards)[order]
        self._spared = np.ones(len(drawn))

    def _draw(self, sizes: Sequence[int]) -> Iterator[tuple[Floats, Floats]]:
        """The times and the weights of each source's ghosts."""
        model = self._model
        for profile, size in zip(model.profiles, sizes, strict=False):
            yield profile.draw((np.arange(size) + scattered(size)) / size), np.ones(size)
        for term, size in zip(model.terms, sizes[len(model.profiles) :], strict=True):
            triggers = (np.arange(0.5, size) * len(term.rows) / max(size, 1)).astype(np.int64)
            # An exact rule's ghost must not come a step after a sibling that shares its event's tick.
            lags = term.kernel.quantile(scattered(size) * (not term.kernel.exact))
            weights = np.ones(size) if term.kernel.scale_free else self._unspent(term, triggers, lags)
            yield model.timeline.time[term.rows[triggers]] + lags, weights

    def _unspent(self, term: Term, triggers: Ints, lags: Floats) -> Floats:
        """A trigger that has had its effect owes no other, or its sequels would pass for preventers."""
        kernel, model = term.kernel, self._model
        sources, events, earlier = model.lags(
            term.trigger, term.rows, kernel.edges[0], kernel.central(0.99)[1] + 1
        )
        credit = np.append(0, np.cumsum(term.power * kernel.density(earlier) / model.rate[events]))
        order = sources + earlier / kernel.edges[-1]
        spent = (
            credit[order.searchsorted(triggers + lags / kernel.edges[-1])]
            - credit[order.searchsorted(triggers)]
        )
        return np.asarray(np.maximum(1 - spent, 0) / (1 - min(term.power, 0.9) * kernel.before(lags)))

    def _can_happen(self) -> Mask:
        """Not beyond a stream's end, nor, where a log has only changes, while a state has that value."""
        timeline = self._model.timeline
        spells = timeline.chances(self._model.effect)
        spells = np.column_stack([timeline.opens, timeline.closes]) if spells is None else spells
        return within(spells, self._ghosts)

    def spared(self, preventers: Sequence[Preventer]) -> Floats:
        """The share of each profile's events, and then of each term's, that these preventers let through."""
        chances = np.ones(len(self._ghosts))
        for preventer in preventers:
            chances *= (1 - preventer.power) ** self._covers(preventer, self._ghosts)
        left = totals(self._source, chances, len(self._sizes))
        return np.where(self._sizes > 0, np.maximum(left / np.maximum(self._sizes, 1), 0.02), 1)

    def strongest(self, causes: Sequence[int]) -> Preventer | None:
        # Hazards guard the search alone. In a power they would count each prevented event as still to come.
        weights = self._weights(self._spared * self._hazards)
        taken = {preventer.trigger.causes[0] for preventer in self.found}
        scans = (self._scan(Trigger((cause,)), weights) for cause in causes if cause not in taken)
        return max(filter(None, scans), key=lambda preventer: preventer.odds, default=None)

    def accept(self, preventer: Preventer) -> Preventer:
        """With its context and its power. Where windows overlap, each has its own chance."""
        preventer = self._in_context(preventer)
        covers = self._covers(preventer, self._ghosts)
        seen, left = float(self._covers(preventer, self._model.times).sum()), 1.0
        for _ in range(12):  # the fitted rate is lower than it would have been with nothing prevented
            due = float(self._weights(self._spared * left**covers) @ covers)
            left = min(max(left * (seen / max(due, TINY)) ** 0.7, 1e-3), 1)
        chances = np.maximum(left**covers, 1e-3)
        self._spared *= chances
        prevented = float(self._weights(self._spared) @ (1 / chances - 1))
        self.found.append(replace(preventer, power=1 - left, prevented=prevented))
        return self.found[-1]

    def _weights(self, spared: Floats) -> Floats:
        """Each source's ghosts add up to the events that it explains."""
        alive = spared * self._possible
        scales = self._counts / np.maximum(totals(self._source, alive, len(self._counts)), TINY)
        return np.asarray(alive * scales[self._source])

    def _latest(self, trigger: Trigger, moments: Floats) -> tuple[Ints, Floats]:
        """The last trigger before each moment, and the time since. Nothing is prevented in its own tick."""
        times = self._model.timeline.time[trigger.rows(self._model.timeline)]
        latest = times.searchsorted(moments) - 1
        return latest, moments - np.append(times, -np.inf)[latest]

    def _covers(self, preventer: Preventer, moments: Floats) -> Ints:
        """How many of its windows each moment is in."""
        times = self._model.timeline.time[preventer.trigger.rows(self._model.timeline)]
        return count_between(times, moments - preventer.high, moments - preventer.low)

    def _scan(self, trigger: Trigger, weights: Floats) -> Preventer | None:
        ages = self._latest(trigger, self._ghosts)[1]
        order = ages.argsort()
        ages, running = ages[order], np.append(0, weights[order].cumsum())
        edges = ages[(running.searchsorted(_SHARES * running[-1]) - 1).clip(0)]
        edges = np.unique(np.append(0, edges[edges <= self._model.timeline.longest]))
        if len(edges) < 2 or running[-1] <= 0:
            return None
        events = np.sort(self._latest(trigger, self._model.times)[1])
        due = running[ages.searchsorted(edges, "right")] / running[-1]
        low, high = np.triu_indices(len(edges), 1)
        # Rounding can put an exact rule's ghosts on one side of an edge, and its events on the other.
        slack = 3 * (edges > FINE)
        seen = events.searchsorted(edges + slack, "right")[high]
        seen -= events.searchsorted(edges - slack, "right")[low]
        gains = np.log1p(-POWERS) * seen[:, None]
        gains -= len(events) * np.log1p(-POWERS * (due[high] - due[low])[:, None])
        gains *= self._independent
        # Most of the prior is on windows that open at once.
        prior = np.where(low == 0, 0.85 / (len(edges) - 1), 0.15 / len(low)) / len(POWERS)
        gains += np.log(prior)[:, None]
        best, power = divmod(int(gains.argmax()), len(POWERS))
        share = due[high[best]] - due[low[best]]
        if seen[best] > 0.87 * share * len(events):
            return None
        # The window ends just before one of the events that came.
        ends = (
            events[(events > edges[high[best] - 1]) & (events <= edges[min(high[best] + 1, len(edges) - 1)])]
            - 1
        )
        ends = np.append(ends[ends > edges[low[best]]], edges[high[best]])
        covered = running[ages.searchsorted(ends, "right")] / running[-1] - due[low[best]]
        fit = np.log1p(-POWERS[power]) * events.searchsorted(ends, "right")
        fit -= len(events) * np.log1p(-POWERS[power] * covered)
        odds = float(np.logaddexp.reduce(gains, axis=None))
        found = Preventer(trigger, float(edges[low[best]]), float(ends[fit.argmax()]), odds)
        if odds <= 2:
            return None
        return replace(found, odds=min(odds - self._mirrored(found, weights), self._spells(found, weights)))

    def _spells(self, preventer: Preventer, weights: Floats) -> float:
        """The effective number of separate spells of prevention. A lull is one nat at most, however long."""
        times = self._model.timeline.time[preventer.trigger.rows(self._model.timeline)]
        starts = times[np.diff(times, prepend=-np.inf) > preventer.high - preventer.low] + preventer.low
        inside = weights * (self._covers(preventer, self._ghosts) > 0)
        due = totals(starts.searchsorted(self._ghosts), inside, len(starts) + 1)
        return float(due.sum() ** 2 / (due @ due + TINY)) / (3 if self._model.turbulent else 1)

    def _mirrored(self, preventer: Preventer, weights: Floats) -> float:
        """The evidence to disallow because the effect is also rare before the cause, as a rhythm makes it."""
        width = preventer.high - preventer.low

        def counts(shift: float) -> tuple[float, float]:
            seen, due = (
                self._latest(preventer.trigger, at + shift)[1] <= width
                for at in (self._model.times, self._ghosts)
            )
            return float(seen.sum()), float(weights[due].sum())

        before, usual = counts(preventer.high)
        level = min(max((before + 0.5 * usual**0.5) / max(usual, TINY), 0.6), 1)
        seen, due = counts(-preventer.low)
        return float(surprise(seen, due * level) - surprise(seen, due))

    def _in_context(self, preventer: Preventer) -> Preventer:
        timeline = self._model.timeline
        rows = preventer.trigger.rows(timeline)

        def by_trigger(moments: Floats, weights: Floats) -> Floats:
            latest, ages = self._latest(preventer.trigger, moments - preventer.low)
            inside = ages <= preventer.high - preventer.low
            return totals(latest[inside], weights[inside], len(rows))

        seen = by_trigger(self._model.times, np.ones(len(self._model.times)))
        due = by_trigger(self._ghosts, self._weights(self._spared))

        def scores(inside: Mask) -> Floats:
            left = min((seen[inside].sum() + 0.5) / (due[inside].sum() + 0.5), 0.99)
            return np.asarray(seen * np.log(left) + due * (1 - left))

        gain, trigger = narrower(timeline, preventer.trigger, rows, scores)
        if gain <= 0:
            return preventer
        return self._scan(trigger, self._weights(self._spared)) or preventer
