"""Chooses the terms of one effect's intensity by penalised likelihood."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import TINY
from whyworlds.agents.statistical.intensity import Intensity, Term, Trigger
from whyworlds.agents.statistical.narrowing import Trials, best_prefix, narrower
from whyworlds.agents.statistical.screen import Lead

MOST_LEADS = 24
MOST_PARTNERS = 8
LEAST_SUPPORT = 2.5


class Search:
    def __init__(self, model: Intensity, leads: Sequence[Lead], required: Collection[int]) -> None:
        self.model, self._required = model, required
        self.leads = [lead for rank, lead in enumerate(leads) if rank < MOST_LEADS or lead.cause in required]
        self.penalty = 2 * log(len(model.timeline.labels) + 1) + 8
        """The price of a rule: the choice of its pair and its window, and long odds against it."""
        self.later: set[int] = set()
        """The types that come after the effect when they share a tick with it."""

    def grow(self) -> None:
        """Let in every lead that gains something, so that rivals compete on equal terms, and then prune."""
        model = self.model
        fresh = []
        for lead in self.leads:
            if not any(_covers(term, lead) for term in model.terms):
                trigger = Trigger((lead.cause,))
                term = model.propose(trigger, self._span(trigger, lead.low, lead.high), model.rate)
                if term and (self._margin(term, term.evidence) > 0 or self._unmet(lead.cause)):
                    fresh.append(term)
        if fresh:
            model.terms += fresh
            self.prune()

    def reshape(self) -> None:
        """Fit each kernel again, given all the other terms."""
        model = self.model
        for term in list(model.terms):
            self._replace([term], term.trigger)
        self.prune()

    def prune(self) -> None:
        model = self.model
        while True:
            model.fit()
            spare = [term for term in model.terms if not self._needed(term)]
            # Without refitting, a term's loss is overstated: one that fails even so can go at once.
            idle = [term for term in spare if self._margin(term, self._most_loss(term)) < 0]
            if idle:
                idle = [term for term in idle if term.trigger.causes[0] not in self._required] or idle[:1]
            elif spare:
                doubts = sorted(zip(model.certainty(), model.terms, strict=True), key=lambda doubt: doubt[0])
                weak = (term for certainty, term in doubts if term in spare and certainty < 3 * self.penalty)
                idle = next(([term] for term in weak if self._margin(term, model.loss(term)) < 0), [])
                idle = idle or [term for term in spare if not self._directed(term)]
            if not idle:
                return
            model.terms = [term for term in model.terms if term not in idle]

    def narrow(self) -> None:
        """Give each term the contexts, partners and period that its triggers call for."""
        model = self.model
        partners = list(dict.fromkeys(lead.cause for lead in self.leads if lead.cause != model.effect))
        for term in sorted(model.terms, key=lambda term: -term.support):
            for _ in range(4):
                if term not in model.terms or not len(term.rows):
                    break
                scores = Trials(model, term, term.rows).scores
                others = [] if model.effect in term.trigger.causes else partners[:MOST_PARTNERS]
                gain, trigger = narrower(model.timeline, term.trigger, term.rows, scores, others)
                if gain <= 0:
                    break
                if trigger.causes != term.trigger.causes:
                    trigger = self._either_order(term, trigger)
                if not (changed := self._replace([term], trigger)):
                    break
                term = changed
                self.prune()

    def yield_ties(self, cause: int) -> None:
        """Stop explaining the effect by a cause in the same tick."""
        self.later.add(cause)
        for term in list(self.model.terms):
            if cause in term.trigger.causes and term.kernel.edges[0] == 0:
                self.model.terms.remove(term)
        self.model.fit()

    def _either_order(self, term: Term, trigger: Trigger) -> Trigger:
        """A conjunction's window, measured again on the triggers that any of its causes completes."""
        timeline = self.model.timeline
        rows, reach = timeline.completions(trigger.causes)
        near = (reach <= min(3 * trigger.within, timeline.longest)) & timeline.holds(trigger.when, rows)
        if not near.any():
            return trigger
        scores = Trials(self.model, term, rows[near]).scores
        gain, within = best_prefix(reach[near], scores, scores(np.ones(near.sum(), bool)))
        return replace(trigger, within=within) if gain > 0 else trigger

    def _replace(self, terms: Sequence[Term], trigger: Trigger) -> Term | None:
        model, edges = self.model, terms[0].kernel.edges
        fresh = model.propose(trigger, self._span(trigger, edges[0], edges[-1], 1), model.without(terms))
        if fresh:
            model.terms = [fresh if term is terms[0] else term for term in model.terms]
            model.rate = model.without(terms) + fresh.support * fresh.column
        return fresh

    def _span(self, trigger: Trigger, low: float, high: float, slack: float = 0) -> tuple[float, float]:
        """The lags to search around a window: all from zero on, where that is cheap."""
        timeline, width = self.model.timeline, high - low
        gap = timeline.duration / len(self.model.times)
        margin = max(min(3 * width, 4 * gap), width, 2)
        start = 0 if high < gap and not slack else max(low - margin, 0)
        stop = max(high + margin, 2 * high if start == 0 else 0)
        tied = not self.later.isdisjoint(trigger.causes) or self.model.effect in trigger.causes
        return max(float(np.floor(start)), tied), float(np.ceil(min(stop, 2 * timeline.longest))) + 1

    def _margin(self, term: Term, gain: float) -> float:
        return gain - self.penalty - term.kernel.cost if term.support >= LEAST_SUPPORT else -1

    def _most_loss(self, term: Term) -> float:
        share = np.minimum(term.support * term.column / self.model.rate, 1 - 1e-12)
        return float(-np.log1p(-share).sum()) - term.support

    def _unmet(self, cause: int) -> bool:
        return cause in self._required and not any(cause in term.trigger.causes for term in self.model.terms)

    def _needed(self, term: Term) -> bool:
        others = {cause for other in self.model.terms if other is not term for cause in other.trigger.causes}
        return any(cause in self._required and cause not in others for cause in term.trigger.causes)

    def _directed(self, term: Term) -> bool:
        """Rates that rise and fall together raise the effect a little, and as much before the cause as after."""
        model = self.model
        explained = term.support * term.column
        if explained @ (explained / model.rate**2) > 0.6 * term.support:
            return True
        low, high = term.kernel.core
        start = max(-high, low - 4 * (high - low))
        _, events, lags = model.lags(term.trigger, term.rows, start, high)
        weights = np.where(lags >= low, 1 / (high - low), -1 / (low - start))
        weights /= np.maximum(model.rate - explained, model.base)[events]
        return bool(weights.sum() > 3.5 * np.sqrt(weights @ weights + TINY**2))


def _covers(term: Term, lead: Lead) -> bool:
    """Whether a term is what a lead points to. One that has stopped leaves room for its successor."""
    edges, trigger = term.kernel.edges, term.trigger
    whole = trigger.causes == (lead.cause,) and trigger.until == np.inf and not trigger.when
    return whole and edges[0] < lead.high and lead.low < edges[-1]
