"""Gives one effect's terms the contexts, partners and periods that their triggers call for."""

from dataclasses import replace
from itertools import combinations, product
from math import log

import numpy as np

from whyworlds.agents.statistical.coincidence import Coincidences
from whyworlds.agents.statistical.intensity import FAINT, Term, Trigger
from whyworlds.agents.statistical.narrowing import MOST_CAUSES, Trials, best_prefix, narrower
from whyworlds.agents.statistical.search import LEAST_SUPPORT, Search

MOST_PARTNERS = 4
MOST_CONDITIONS = 4
WEAK = 0.6
WORTHWHILE = 5.0
"""What a change of trigger must gain, in nats, once the whole rate has been fitted again."""


class Refinement:
    def __init__(self, search: Search) -> None:
        self._search, self._model = search, search.model
        self._barred = {search.model.effect, *search.forbidden}
        self._leads = [*dict.fromkeys(lead.cause for lead in search.leads if lead.cause not in self._barred)]
        self._partners = self._leads[:MOST_PARTNERS]

    def run(self, coincidences: Coincidences) -> None:
        search, model = self._search, self._model
        self._narrow_all()
        # A term that has been narrowed leaves room for another with the same cause.
        if not all(term.trigger.plain for term in model.terms) and search.grow(search.leads):
            self._narrow_all()
        for trigger in coincidences.suggestions(model):
            self._conjoin(trigger)
        if not model.turbulent:
            self._pair_up(coincidences.reach)
            for term in list(model.terms):
                self._complete(term, coincidences.reach)
        for term in list(model.terms):
            if len(term.trigger.causes) > 1 and term in model.terms:
                self._swap(term)

    def _narrow_all(self) -> None:
        for term in sorted(self._model.terms, key=lambda term: -term.support):
            self._narrow(term)

    def _narrow(self, term: Term | None) -> None:
        model = self._model
        for _ in range(MOST_CONDITIONS):
            if not term or term not in model.terms or term.support < LEAST_SUPPORT:
                return
            own = model.effect in term.trigger.causes
            faint = term.power < FAINT and model.turbulent
            if faint or term.kernel.scale_free or term.bursts(model.effect):
                return
            scores, partners = Trials(model, term, term.rows).scores, [] if own else self._partners
            gain, trigger = narrower(model.timeline, term.trigger, term.rows, scores, partners, self._barred)
            if gain <= 0:
                return
            if trigger.causes != term.trigger.causes:
                trigger = self._either_order(term, trigger)
            terms, before = model.terms, model.likelihood
            term = self._search.refit([term], trigger)
            self._settle(terms, before + WORTHWHILE)

    def _settle(self, terms: list[Term], bar: float) -> None:
        """Go back to these terms unless the present ones reach this likelihood."""
        model = self._model
        model.fit()
        if model.likelihood < bar:
            model.terms = terms
            model.fit()
        else:
            self._search.prune()

    def _either_order(self, term: Term, trigger: Trigger) -> Trigger:
        """A conjunction's window, measured again on the triggers that any of its causes completes."""
        if len(trigger.causes) == 1:
            return trigger
        timeline = self._model.timeline
        rows, reach = timeline.completions(trigger.causes)
        near = (reach <= min(3 * trigger.within, timeline.longest)) & timeline.holds(trigger.when, rows)
        if not near.any():
            return trigger
        scores = Trials(self._model, term, rows[near]).scores
        gain, within = best_prefix(reach[near], scores)
        return replace(trigger, within=within) if gain > 0 else trigger

    def _conjoin(self, trigger: Trigger) -> None:
        """Try a conjunction whose causes have no term of their own."""
        model = self._model
        known = {cause for term in model.terms for cause in term.trigger.causes}
        if model.turbulent or not (known | self._barred).isdisjoint(trigger.causes):
            return
        price = self._search.price + log(len(model.timeline.labels))
        if term := self._attempt([], trigger, trigger.within / 2, model.likelihood + price):
            self._narrow(term)

    def _pair_up(self, within: float) -> None:
        """Two weak rules may be the halves of one conjunction, each for one order of its causes."""
        model = self._model
        weak = [term for term in model.terms if term.trigger.plain and term.power < WEAK]
        for halves in combinations(weak[:MOST_PARTNERS], 2):
            causes = {term.trigger.causes[0] for term in halves} - self._barred
            if len(causes) == 2 and all(term in model.terms for term in halves):
                longest = max(term.kernel.central(0.9)[1] for term in halves) + 1
                trigger = Trigger(tuple(sorted(causes)), within)
                self._narrow(self._attempt(list(halves), trigger, longest, model.likelihood))

    def _complete(self, term: Term, within: float) -> None:
        """A weak rule with a loose delay may cover both orders of a conjunction, and hide the other cause."""
        model = self._model
        if term not in model.terms or (term.power > WEAK and len(term.trigger.causes) == 1):
            return
        taken = {cause for other in model.terms for cause in other.trigger.causes} | self._barred
        credit = term.rate / model.rate
        before = model.timeline.forerunners(model.timeline.effects[model.effect], credit - credit.mean())
        nearby = [code for code in np.argsort(-before, kind="stable").tolist() if code not in taken][:1]
        for partner in dict.fromkeys([*sorted(self._leads, key=taken.__contains__)[:MOST_PARTNERS], *nearby]):
            causes, window = term.trigger.causes, term.trigger.within or within
            if term not in model.terms or len(causes) == MOST_CAUSES or model.effect in causes:
                return
            longest = term.kernel.central(0.9)[1] + 1
            if partner not in causes and self._attends(term, partner, longest + window):
                trigger = replace(term.trigger, causes=tuple(sorted((*causes, partner))), within=window)
                # A partner that always comes first, as a cause's own cause may, changes nothing.
                if np.isin(term.rows, trigger.rows(model.timeline)).mean() > 0.9:
                    continue
                bar = model.likelihood + log(len(model.timeline.labels)) + WORTHWHILE - term.kernel.cost
                term = self._attempt([term], trigger, longest, bar) or term

    def _attends(self, term: Term, partner: int, reach: float) -> bool:
        """Whether a type comes before most of a term's effects, and less often when its triggers fail."""
        model, timeline = self._model, self._model.timeline
        credit = term.rate / model.rate
        worked = credit @ (timeline.age(partner, model.times) <= reach) / credit.sum()
        tried = (timeline.age(partner, timeline.time[term.rows] + term.kernel.mean) <= reach).mean()
        # Two causes that have met may seldom lack a third, so the fit alone decides there.
        return bool(worked > 0.6 and (worked > tried + 0.08 or len(term.trigger.causes) > 1))

    def _swap(self, term: Term) -> None:
        """A conjunction may have been built on a relative of a true cause, or have one cause too many."""
        for old, new in product(term.trigger.causes, [*self._partners, None]):
            causes = term.trigger.causes
            if len(causes) > 1 and old in causes and new not in causes and term in self._model.terms:
                others = {*causes} - {old} if new is None else {*causes, new} - {old}
                within = term.trigger.within * (len(others) > 1)
                trigger = replace(term.trigger, causes=tuple(sorted(others)), within=within)
                bar = self._model.likelihood + (-WORTHWHILE if new is None else WORTHWHILE)
                term = self._attempt([term], trigger, term.kernel.central(0.9)[1] + 1, bar) or term

    def _attempt(self, old: list[Term], trigger: Trigger, longest: float, bar: float) -> Term | None:
        """A trigger in the place of some terms, if the likelihood then reaches `bar`."""
        search, model = self._search, self._model
        terms, rest = model.terms, model.without(old)
        term = search.peak(trigger, 0, longest, rest)
        if not term or term.gain(rest) < sum(each.gain(rest) for each in old) / 2 + WORTHWHILE:
            return None
        model.terms = [*(each for each in terms if each not in old), term]
        model.fit()
        term = search.refit([term], self._either_order(term, trigger))
        self._settle(terms, bar + (term.kernel.cost if term else np.inf))
        return term if term in model.terms else None
