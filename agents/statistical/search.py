"""Chooses the terms of one effect's intensity by penalised likelihood."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, count_between, sample
from whyworlds.agents.statistical.intensity import FAINT, Intensity, Term, Trigger
from whyworlds.agents.statistical.kernel import Window
from whyworlds.agents.statistical.mixture import maximise
from whyworlds.agents.statistical.screen import Lead
from whyworlds.agents.statistical.terms import adjoin, covers, likeliest

MOST_LEADS = 32
MOST_PAIRS, PAIR_BUDGET = 12, 120_000
"""The effects that a search for a peak may look at: for each trigger, or else in all."""
LEAST_SUPPORT = 1.5
RIVAL = 0.4
"""Leads with this share of the best one's score all get their chance before any is explained away."""
SPENT = 1.3
"""In standard errors."""
LOOSE = 0.4
"""A delay is loose if its windows hold this share of the effect's events."""
FIRM = 0.25
"""A delayed peak with this power needs no comparison with a decay."""


class Search:
    def __init__(
        self, model: Intensity, leads: Sequence[Lead], required: Collection[int], forbidden: set[int]
    ) -> None:
        self.model, self._required, self.forbidden = model, required, forbidden
        allowed = enumerate(lead for lead in leads if lead.cause not in forbidden)
        self.leads = [lead for rank, lead in allowed if rank < MOST_LEADS or lead.cause in required]
        self._rivals = [lead for lead in self.leads if lead.score > RIVAL * self.leads[0].score]
        self._settled: set[Term] = set()
        """Terms whose shape a further fit would hardly change."""
        self._fitted: set[Lead] = set()
        self._offers: dict[Lead, Term | None] = {}
        self.price = 2 * log(len(model.timeline.labels) + 1) + 8
        """Of a rule, in nats: the choice of its pair and its window, and long odds against it."""
        self.prompt_price = self.price
        """A prompt rule has no window to choose, so its price can fall to the odds against an edge."""
        self.later: set[int] = set()
        """The types that come after the effect when the two come together."""

    def start(self) -> None:
        """What an event's own past explains is settled first, so that others get no credit for its bursts."""
        self.grow([lead for lead in self.leads if lead.cause == self.model.effect and not lead.low])
        self.grow(self._rivals)
        self.grow(self.leads)

    def grow(self, leads: Sequence[Lead]) -> bool:
        """Let in every lead that gains something, so that rivals compete on equal terms, and then prune."""
        model, fresh = self.model, list[Term]()
        for lead in leads:
            if not any(covers(term, lead) for term in (*model.terms, *fresh)):
                offer = self._offer(lead)
                if offer and (self._margin(offer, self._gain(offer)) > 0 or self._unmet(lead.cause, fresh)):
                    fresh.append(offer)
                    if not offer.kernel.prompt:  # should it be explained away, look again at what is left
                        del self._offers[lead]
        if fresh:
            model.terms += fresh
            self.prune()
        return any(term in model.terms for term in fresh)

    def _gain(self, offer: Term) -> float:
        """A long, loose delay reaches most events, so it gains only as the other terms make way for it."""
        rate = self.model.rate
        if offer.kernel.prompt or self.model.turbulent or (offer.column > 0).mean() < LOOSE:
            return offer.gain(rate)
        return maximise(np.array([rate / len(rate), offer.column]), np.array([len(rate), offer.support]))[
            1
        ] - (float(np.log(rate).sum()) - len(rate))

    def _offer(self, lead: Lead) -> Term | None:
        """The term that a lead suggests. Its shape is fitted once, and only its weight thereafter."""
        rate = self.model.rate
        if lead not in self._offers:
            if self._spent(lead):
                return None
            self._fitted.add(lead)
            trigger = Trigger((lead.cause,))
            # A second peak is looked for near its own lags, or the first would be found again.
            first = next(each for each in self.leads if each.cause == lead.cause)
            found = [peak := self.peak(trigger, lead.low, lead.high, rate, from_zero=lead is first)]
            if peak.kernel.prompt or (not lead.low and peak.power < FIRM) if peak else not lead.low:
                found.append(self._decay(trigger, lead.high, rate))
            self._offers[lead] = likeliest(found, rate)
        offer = self._offers[lead]
        if not offer or (offer.kernel.prompt and lead.cause in self.later):
            return None
        ratios = offer.column / rate
        ratios, support = ratios[ratios > 0], max(offer.support, 1)
        for _ in range(6):
            support *= float((ratios / (1 + support * ratios)).sum())
        return replace(offer, support=support)

    def _spent(self, lead: Lead) -> bool:
        """Whether the terms so far leave nothing of a lead, which is cheaper to see than to fit."""
        if lead.cause in self._required or (lead in self._rivals and lead not in self._fitted):
            return False
        # A window that opens at once may be far wider than the peak in it.
        ends = [lead.high] if lead.low else np.unique(np.ceil(lead.high / np.array([1, 8, 64]))).tolist()
        return all(self.model.excess(lead.cause, lead.low, end) < SPENT for end in ends)

    def sharpen(self) -> None:
        """Cut off the skirts that a sharp delay has gained from a busy spell, or from another rule's peak."""
        model = self.model
        for term in [] if model.turbulent else list(model.terms):
            spike = term.kernel.spike if term in model.terms else None
            if spike and (sharp := model.peak(term.trigger, spike, model.without([term]), smooth=True)):
                terms = [sharp if other is term else other for other in model.terms]
                swell = term.kernel.edges[0] < spike[0] / 4
                if swell or model.best(terms) > model.likelihood - term.kernel.cost:
                    model.terms = terms
                    self._settled.add(sharp)
                    self.prune()

    def reshape(self) -> None:
        """Fit each kernel again, given all the other terms. Pieces of one peak become one term."""
        model = self.model
        for term in list(model.terms):
            pieces = [other for other in model.terms if adjoin(term, other)]
            if term in model.terms and (len(pieces) > 1 or term not in self._settled):
                fresh = self.refit(pieces, term.trigger)
                if fresh and (fresh is term or fresh.kernel.decays or model.turbulent):
                    self._settled.add(fresh)
        self.prune()

    def prune(self) -> None:
        model = self.model
        while True:
            model.fit()
            spare = [term for term in model.terms if not self._needed(term)]
            idle = [term for term in spare if term.support < LEAST_SUPPORT]
            if spare and not idle:
                doubts = {
                    term: self._margin(term, sure)
                    for term, sure in zip(model.terms, model.certainty(), strict=True)
                }
                weak = sorted((term for term in spare if doubts[term] < self.price), key=doubts.__getitem__)
                idle = next(([term] for term in weak if self._margin(term, model.loss([term])) < 0), [])
                idle = idle or [term for term in spare if not self._directed(term)]
            if not idle:
                return
            for term in idle:
                if not self._needed(term):
                    model.terms.remove(term)

    def refit(self, terms: Sequence[Term], trigger: Trigger) -> Term | None:
        """Put one term with this trigger, and about their delays, in the place of these."""
        model, rest = self.model, self.model.without(terms)
        low, high = np.array([term.kernel.central(0.99) for term in terms]).T
        found = []
        if not terms[0].kernel.scale_free:
            found.append(self.peak(trigger, low.min(), high.max() + 1, rest, smooth=True))
        if any(term.kernel.prompt for term in terms):
            found.append(self._decay(trigger, high.max() / 2, rest))
        if trigger == terms[0].trigger and len(terms) == 1:
            found.append(terms[0])
        others = [term for term in model.terms if term not in terms]
        fresh = likeliest(found, rest)
        if fresh and fresh.kernel.decays and found[0] and not found[0].kernel.prompt:
            # A decay can also stand in for a burst that the effect sets off, until the other terms make way.
            fresh = max(fresh, found[0], key=lambda term: model.best([*others, term]) - term.kernel.cost)
        if fresh:
            model.terms = [*others, fresh]
            model.rate = rest + fresh.rate
        return fresh

    def _decay(self, trigger: Trigger, high: float, rest: Floats) -> Term | None:
        timeline = self.model.timeline
        reach = min(max(high, timeline.gap), timeline.longest / 4)
        return self.model.decay(trigger, reach, rest) if self.later.isdisjoint(trigger.causes) else None

    def peak(
        self,
        trigger: Trigger,
        low: float,
        high: float,
        rest: Floats,
        smooth: bool = False,
        from_zero: bool = False,
    ) -> Term | None:
        span = self._span(trigger, low, high, from_zero)
        term = span and self.model.peak(trigger, span, rest, smooth)
        if term and term.kernel.prompt and term.power > FIRM and not self.model.turbulent:
            # The busy spell around a cause can outweigh the sharp peak that stands in it.
            low, high = term.kernel.core
            inner = self.model.peak(trigger, (low, high), rest, smooth) if high - low > 16 else None
            if (
                inner
                and not inner.kernel.prompt
                and inner.power > FIRM
                and 6 * np.ptp(inner.kernel.core) < high
            ):
                return inner
        return None if not term or (term.kernel.prompt and self.later.intersection(trigger.causes)) else term

    def _span(self, trigger: Trigger, low: float, high: float, from_zero: bool) -> Window | None:
        """The widest range of lags around a window that is cheap to search, if any is."""
        model, width = self.model, max(high - low, 2)
        times = model.timeline.times[trigger.causes[0]]
        most, times = max(MOST_PAIRS, PAIR_BUDGET / len(times)), times[sample(len(times), 64)]
        first = float(model.effect in trigger.causes or not self.later.isdisjoint(trigger.causes))
        spans = [(0.0, max(2 * high, high + 3 * width))] * from_zero
        spans += [(low - margin * width, high + margin * width) for margin in (3, 1)]
        for start, stop in spans:
            span = max(float(np.floor(start)), first), float(np.ceil(min(stop, 2 * model.timeline.longest)))
            cheap = most if (start, stop) == spans[-1] else most / 12
            if count_between(model.times, times + span[0], times + span[1]).mean() <= cheap:
                return span if span[0] < span[1] else None
        return None

    def _margin(self, term: Term, gain: float) -> float:
        price = self.prompt_price if term.kernel.prompt else self.price + 3 * (term.power < FAINT)
        # Of two clocks that keep time equally well, an event's own is likelier than a distant other.
        own = log(2) * (self.model.effect in term.trigger.causes)
        return gain - price - term.kernel.cost + own if term.support >= LEAST_SUPPORT else -1

    def _unmet(self, cause: int, fresh: Sequence[Term]) -> bool:
        terms = (*self.model.terms, *fresh)
        return cause in self._required and not any(cause in term.trigger.causes for term in terms)

    def _needed(self, term: Term) -> bool:
        others = {cause for other in self.model.terms if other is not term for cause in other.trigger.causes}
        return any(cause in self._required and cause not in others for cause in term.trigger.causes)

    def _directed(self, term: Term) -> bool:
        """Rates that rise and fall together raise the effect a little, before the cause as after it."""
        model, rate = self.model, term.rate
        if (rate / model.rate) @ (rate / (rate + model.base)) > 0.6 * term.support:
            return True
        low, high = term.kernel.core
        if term.kernel.decays:
            high = term.kernel.central(0.5)[1] + 1
        start = max(-high, low - 4 * (high - low))
        _, events, lags = model.lags(term.trigger, term.rows[sample(len(term.rows), 4000)], start, high)
        weights = np.where(lags >= low, 1 / (high - low), -1 / (low - start)) / model.without([term])[events]
        return bool(weights.sum() > 3.5 * np.sqrt(weights @ weights + TINY**2))
