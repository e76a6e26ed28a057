"""From a timeline to rules: screen every pair, fit each effect, then settle what effects must agree on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import log
from statistics import median

import numpy as np

from whyworlds.agents.statistical.background import Background
from whyworlds.agents.statistical.direction import Edge, orient
from whyworlds.agents.statistical.findings import Finding, Findings
from whyworlds.agents.statistical.hidden import HiddenCause, hidden_causes, links
from whyworlds.agents.statistical.intensity import Intensity, Term, Trigger
from whyworlds.agents.statistical.prevention import Preventer, Prevention
from whyworlds.agents.statistical.screen import Screen
from whyworlds.agents.statistical.search import Search
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.delays import TAIL

Names = Sequence[tuple[str, str]]
MOST_SUSPECTS = 5


class Discovery:
    def __init__(self, timeline: Timeline, require: Names, forbid: Names) -> None:
        self._timeline = timeline
        self._required, self._forbidden = self._coded(require), self._coded(forbid)
        self._screen, background = Screen(timeline, self._required), Background(timeline)
        self._searches = {
            effect: Search(
                Intensity(timeline, background, effect),
                self._screen.leads[effect],
                {cause for cause, target in self._required if target == effect},
                {cause for cause, target in self._forbidden if target == effect},
            )
            for effect, rows in enumerate(timeline.effects)
            if len(rows)
        }
        self._models = {effect: search.model for effect, search in self._searches.items()}
        self._hidden = self._explain()
        self._preventions = self._prevent()

    def _coded(self, edges: Names) -> set[Edge]:
        """The name of a state stands for all its values."""
        labels, sets = self._timeline.labels, self._timeline.sets

        def codes(name: str) -> list[int]:
            return [code for code, label in enumerate(labels) if name in (label, sets.get(code))]

        return {pair for cause, effect in edges for pair in product(codes(cause), codes(effect))}

    def _odds(self, found: int) -> float:
        """The log odds against an edge, judged by how many this log has been seen to have."""
        return log(len(self._timeline.labels) ** 2 / (found + 1) + 1)

    def _explain(self) -> list[HiddenCause]:
        searches = self._searches.values()
        for search in searches:
            search.start()
            search.reshape()
        self._neighbours = links(self._models)
        orient(self._searches, self._required)
        edges = {(term.trigger.causes, e) for e, model in self._models.items() for term in model.terms}
        for search in searches:
            search.prompt_price = 2 * self._odds(len(edges)) + 1
            search.grow(search.leads)
            search.reshape()
        orient(self._searches, self._required)
        for search in searches:
            search.narrow()
            if any(term.trigger.when or term.trigger.until < np.inf for term in search.model.terms):
                if search.grow(search.leads):
                    search.narrow()
        return hidden_causes(self._timeline, self._models, self._neighbours)

    def _prevent(self) -> dict[int, Prevention]:
        """Accept the plainest preventer of all first, since each one makes the next more credible."""
        suspects = {effect: self._suspects(effect) for effect in self._models}
        preventions = {e: Prevention(self._models[e]) for e, causes in suspects.items() if causes}
        best = {e: found for e in preventions if (found := preventions[e].strongest(suspects[e]))}
        accepted = 0
        while best:
            effect = max(best, key=lambda effect: best[effect].odds)
            preventer = best.pop(effect)
            if preventer.odds < self._odds(accepted) + 1.5:
                break
            preventions[effect].accept(preventer)
            accepted += not self._same_thing(preventer.trigger, effect)
            if found := preventions[effect].strongest(suspects[effect]):
                best[effect] = found
        return {effect: prevention for effect, prevention in preventions.items() if prevention.found}

    def _suspects(self, effect: int) -> list[int]:
        """Where a hidden cause is at work, the fitted rate is too rough near its effects and their causes."""
        kin = {member for cause in self._hidden if effect in cause.powers for member in cause.powers}
        for _ in range(2):
            kin |= {other for member in kin for other, _ in self._neighbours[member]}
        kin |= {cause for term in self._models[effect].terms for cause in term.trigger.causes}
        kin |= self._searches[effect].later
        causes = [cause for _, cause in self._screen.shortfalls[effect][:MOST_SUSPECTS]]
        causes += [lead.cause for lead in self._searches[effect].leads[:MOST_SUSPECTS]]
        return [c for c in dict.fromkeys(causes) if c not in kin and (c, effect) not in self._forbidden]

    def findings(self) -> Findings:
        timeline = self._timeline
        time = timeline.duration * timeline.unit
        rules, rates = list[Finding](), dict[str, float]()
        for effect, model in self._models.items():
            prevention = self._preventions.get(effect)
            preventers = (
                [each for each in prevention.found if self._prevents(each, effect)] if prevention else []
            )
            rules += [self._preventer(preventer, effect) for preventer in preventers]
            spared = (
                prevention.spared(preventers)
                if prevention
                else np.ones(len(model.profiles) + len(model.terms))
            )
            spontaneous = float((model.spontaneous / spared[: len(model.profiles)]).sum())
            for term, share in zip(model.terms, spared[len(model.profiles) :], strict=True):
                if self._believed(term, effect):
                    rules.append(self._rule(model, term, share))
                elif term.trigger.until == np.inf:
                    spontaneous += term.support
            for cause in self._hidden:
                if effect in cause.powers:
                    spontaneous -= median(cause.occurrences) * cause.power(effect)
            rates[timeline.labels[effect]] = max(spontaneous, 0) / time
        for cause in self._hidden:
            name = (
                f"?{[timeline.labels[effect] for effect in sorted(cause.powers)]}"  # the same in any stretch
            )
            rules += self._hidden_rules(name, cause)
            rates[name] = median(cause.occurrences) / time
        return Findings(rules, rates, time)

    def _same_thing(self, trigger: Trigger, effect: int) -> bool:
        sets = self._timeline.sets
        return all(sets.get(cause, cause) == sets.get(effect, effect) for cause in trigger.causes)

    def _prevents(self, preventer: Preventer, effect: int) -> bool:
        holds = preventer.trigger.until == np.inf and preventer.seen < 0.75 * preventer.expected
        return holds and not self._same_thing(preventer.trigger, effect)

    def _believed(self, term: Term, effect: int) -> bool:
        trigger = term.trigger
        if any((cause, effect) in self._required for cause in trigger.causes):
            return True
        if trigger.until < np.inf or any(cause.explains(term, effect) for cause in self._hidden):
            return False
        if effect in self._timeline.sets and self._same_thing(trigger, effect):
            # A sensor is read again and a state changes back; only a timer makes that a rule.
            low, high = term.kernel.central(1 - 2 * TAIL)
            return effect not in trigger.causes and high - low <= 0.5 * term.kernel.mean
        return True

    def _finding(self, trigger: Trigger, effect: int, delay: Sequence[float], *counts: float) -> Finding:
        labels, unit = self._timeline.labels, self._timeline.unit
        low, mean, high = (bound * unit for bound in delay)
        support, trials, evidence = counts
        causes = tuple(labels[cause] for cause in trigger.causes)
        return Finding(
            causes,
            labels[effect],
            (low, mean, high),
            support,
            trials,
            evidence,
            False,
            trigger.within * unit,
            trigger.when,
        )

    def _rule(self, model: Intensity, term: Term, spared: float) -> Finding:
        low, high = term.kernel.central(1 - 2 * TAIL)
        counts = term.support, term.trials * spared, model.loss([term])
        return self._finding(term.trigger, model.effect, (low, term.kernel.mean, high), *counts)

    def _preventer(self, preventer: Preventer, effect: int) -> Finding:
        low, high = preventer.low + (preventer.low > 0), preventer.high
        counts = max(preventer.expected - preventer.seen, 0), preventer.expected, preventer.odds
        return replace(
            self._finding(preventer.trigger, effect, (low, (low + high) / 2, high), *counts), prevents=True
        )

    def _hidden_rules(self, name: str, cause: HiddenCause) -> Iterator[Finding]:
        """They share the evidence of the edges that they replace."""
        trials, evidence = median(cause.occurrences), 0.0
        for effect in cause.powers:
            model = self._models[effect]
            evidence += model.loss([term for term in model.terms if cause.explains(term, effect)])
        for effect, delay in sorted(cause.delays().items()):
            counts = trials * cause.power(effect), trials, evidence / len(cause.powers)
            yield replace(self._finding(Trigger(()), effect, delay, *counts), causes=(name,))
