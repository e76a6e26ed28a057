"""From a timeline to rules: screen every pair, fit each effect, then settle what effects must agree on."""

from collections.abc import Sequence
from itertools import product
from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import scattered
from whyworlds.agents.statistical.background import Background
from whyworlds.agents.statistical.coincidence import Coincidences
from whyworlds.agents.statistical.direction import Edge, orient
from whyworlds.agents.statistical.findings import Findings
from whyworlds.agents.statistical.hidden import HiddenCause, hidden_causes
from whyworlds.agents.statistical.intensity import Intensity
from whyworlds.agents.statistical.links import links
from whyworlds.agents.statistical.meetings import conjunctions, meetings
from whyworlds.agents.statistical.prevention import Prevention
from whyworlds.agents.statistical.refinement import Refinement
from whyworlds.agents.statistical.screen import Screen
from whyworlds.agents.statistical.search import Search
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.agents.statistical.verdict import Verdict, prevents

Names = Sequence[tuple[str, str]]
MOST_SUSPECTS = 4
RELATED = 25.0
"""The score of a lead that shows two types to go together."""
LEAST_ODDS = 6.5


class Discovery:
    def __init__(self, timeline: Timeline, require: Names, forbid: Names) -> None:
        self._timeline = timeline
        self._required, self._forbidden = self._coded(require), self._coded(forbid)
        codes = range(len(timeline.labels))
        self._forbidden |= set(product(codes, filter(timeline.metered, codes))) - self._required
        self._screen, self._background = Screen(timeline, self._required), Background(timeline)
        self._searches = {
            effect: Search(
                Intensity(timeline, self._background, effect),
                self._screen.leads[effect],
                {cause for cause, target in self._required if target == effect},
                {cause for cause in codes if (cause, effect) in self._forbidden},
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
        self._decluster()
        edges = {(term.trigger.causes, e) for e, model in self._models.items() for term in model.terms}
        # Only in a log of incidents does each edge make the next much likelier.
        incidents = 3 * sum(model.turbulent for model in self._models.values()) > len(self._models)
        for search in searches:
            search.prompt_price = max(2 * self._odds(len(edges)) + 1, 0 if incidents else search.price - 3)
            search.grow(search.leads)
            search.reshape()
            search.sharpen()
        orient(self._searches, self._required)
        coincidences = Coincidences(self._timeline)
        for search in searches:
            Refinement(search).run(coincidences)
        conjoined = conjunctions(self._models, self._neighbours)
        self._together = meetings(conjoined, self._neighbours)
        return hidden_causes(self._models, self._neighbours, conjoined)

    def _decluster(self) -> None:
        """Let the background follow only those events that no rule explains."""
        chances = np.ones(len(self._timeline.time))
        for effect, model in self._models.items():
            chances[self._timeline.effects[effect]] = model.base / model.rate
        self._background.follow(chances > scattered(len(chances)))
        for model in self._models.values():
            model.rebase(self._background)

    def _prevent(self) -> dict[int, Prevention]:
        """Accept the plainest preventer of all first, since each one makes the next more credible."""
        suspects = {effect: self._suspects(effect) for effect in self._models if self._preventable(effect)}
        preventions = {e: Prevention(self._models[e]) for e, causes in suspects.items() if causes}
        best = {e: found for e in preventions if (found := preventions[e].strongest(suspects[e]))}
        accepted = 0
        while best:
            effect = max(best, key=lambda effect: best[effect].odds)
            preventer = best.pop(effect)
            if preventer.odds < max(self._odds(accepted) + 1.5, LEAST_ODDS):
                break
            accepted += prevents(self._timeline, preventions[effect].accept(preventer), effect)
            if found := preventions[effect].strongest(suspects[effect]):
                best[effect] = found
        return {effect: prevention for effect, prevention in preventions.items() if prevention.found}

    def _preventable(self, effect: int) -> bool:
        """Not what keeps to a timer, nor the end of a brief state, which can only be put off."""
        spells = self._timeline.chances(effect)
        brief = spells is not None and np.diff(spells).sum() < 0.05 * self._timeline.duration
        return not (brief or self._timeline.clocked(effect))

    def _suspects(self, effect: int) -> list[int]:
        """Where a hidden cause is at work, the fitted rate is too rough near its effects and their causes."""
        kin = {member for cause in self._hidden if effect in cause.powers for member in cause.powers}
        for _ in range(2):
            kin |= {other for member in kin for other, _ in self._neighbours[member]}
        kin |= {cause for term in self._models[effect].terms for cause in term.trigger.causes}
        kin |= self._searches[effect].later
        kin |= self._searches[effect].forbidden
        # A type that goes with the effect seems to lack it at other lags, and must not crowd out the rest.
        related = {lead.cause for lead in self._searches[effect].leads if lead.score > RELATED}
        causes = [cause for _, cause in self._screen.shortfalls[effect] if cause not in kin]
        return [
            cause
            for relatives in (False, True)
            for cause in [each for each in causes if (each in related) == relatives][:MOST_SUSPECTS]
        ]

    def findings(self) -> Findings:
        verdict = Verdict(self._timeline, self._required, self._hidden, self._together)
        return verdict.findings(self._models, self._preventions)
