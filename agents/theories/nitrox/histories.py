"""The hypotheses of the complete theory. A history names the cause of every explosion in a trial."""

from collections.abc import Iterator, Sequence
from math import exp, inf, prod

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.nitrox.cascade import Indices
from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.agents.theories.ranking import likeliest
from whyworlds.core.beliefs.posterior import Hypothesis
from whyworlds.core.delays import Floats
from whyworlds.core.events import is_hidden
from whyworlds.core.nitrox import HIDDEN
from whyworlds.core.world import Edge

LISTED = 16
_SETTINGS = 3
"""How many of the likeliest hidden times, and of each cascade's likeliest origins, put histories forward."""


class Histories:
    """A history is held as an array with, for each can, a row of `Reading.causes`."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.likelihood, self.schedule = reading, reading.likelihood, reading.schedule
        self._index = reading.trial.table.index
        cans = [self._index[name] for name, blast in reading.trial.blasts.items() if not blast.tapped]
        self._cans = np.array(cans, np.intp)
        self._listed: dict[frozenset[Edge], Hypothesis] = {}

    @property
    def count(self) -> int:
        """The ways to give each explosion a cause that came no later, possible or not."""
        earlier = (self.schedule.gap[:, self._cans] >= 0)[self.schedule.exploded].sum(axis=0)
        return int(prod((earlier + 1).tolist()))

    def best(self) -> list[Hypothesis]:
        found = {}
        for chances in self._settings():
            for picks in likeliest(list(chances.T[self._cans]), LISTED):
                history = np.full(len(self._index), self.reading.spontaneous)
                history[self._cans] = picks
                found[history.tobytes()] = history
        weighed = sorted(((self._probability(h), key) for key, h in found.items()), key=lambda pair: -pair[0])
        best = [self._hypothesis(found[key], p) for p, key in weighed[:LISTED] if p > 0]
        self._listed = {frozenset(each.edges): each for each in best}
        return best

    def weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        if listed := self._listed.get(frozenset((cause, effect) for cause, effect in edges)):
            return listed
        index, history = self._index, np.full(len(self._index), self.reading.spontaneous)
        if len({effect for _, effect in edges}) < len(edges):
            return None
        for cause, effect in edges:
            known = effect in index and (cause in index or is_hidden(cause))
            if not known or not self.schedule.untapped[index[effect]]:
                return None
            history[index[effect]] = index.get(cause, self.reading.hidden)
        return self._hypothesis(history, self._probability(history))

    def _hypothesis(self, history: Indices, probability: float) -> Hypothesis:
        names = [*self.reading.names, HIDDEN]
        causes = zip(history[self._cans].tolist(), self._cans.tolist(), strict=True)
        edges = [(names[cause], names[can]) for cause, can in causes if cause != self.reading.spontaneous]
        name = ", ".join(f"{cause} -> {can}" for cause, can in edges) or "no connection"
        return Hypothesis(name, edges, probability)

    def _settings(self) -> Iterator[Floats]:
        """Likely circumstances, in each of which the cans' causes are independent: [cause, can]."""
        like, reading = self.likelihood, self.reading
        busy = np.flatnonzero(self.schedule.explosions)
        for period in [None, *busy[np.argsort(-reading.fired[busy].sum(axis=1))][:_SETTINGS].tolist()]:
            share = 0 if period is None else int(reading.fired[period].argmax())
            hit = 0 if period is None else like.hits[share] * self.schedule.at[period]
            for rank in range(_SETTINGS if like.cascades else 1):
                chances = reading.outer * (1 - hit)
                chances[reading.hidden] = hit
                for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
                    alone = period != cascade.period
                    ranked = np.argsort(-(unaided[:, 0] if alone else aided[:, share]), kind="stable")
                    origin, cans = int(ranked[rank % len(ranked)]), cascade.cans
                    within = cascade.reach(alone)[origin] * (1 - chances[:, cans].sum(axis=0))
                    within[origin] = chances[:, cans[:origin]] = 0
                    chances[np.ix_(cans, cans)] = cascade.credit(origin, alone) * within
                yield chances

    @np.errstate(divide="ignore")
    def _probability(self, history: Indices) -> float:
        like, hit = self.likelihood, history == self.reading.hidden
        absent, fired = self._hidden_part(hit)
        outer = self.schedule.untapped & ~hit
        for cascade in like.cascades:
            sources, inner = np.nonzero(history[cascade.cans] == cascade.cans[:, None])
            if len(inner) == len(cascade.cans):
                return 0.0
            outer[cascade.cans[inner]] = False
            origin, unlit = (
                min({*range(len(inner) + 1)} - {*inner}),
                1 - like.waves.ignition[cascade.cans[inner]],
            )
            alone, aided = (
                np.log(
                    unlit * cascade.credit(origin, each)[sources, inner] * cascade.reach(each)[origin, inner]
                ).sum()
                for each in (True, False)
            )
            absent, fired = (
                absent + alone,
                fired + np.where(np.arange(len(fired)) == cascade.period, aided, alone),
            )
        rest = np.log(self.reading.outer[history[outer], outer]).sum()
        return min(exp(rest + np.logaddexp.reduce(fired, initial=absent) - like.total[0]), 1.0)

    def _hidden_part(self, hit: NDArray[np.bool_]) -> tuple[float, Floats]:
        """The log chance that just these cans are hit: with no hidden cause, and with one in each period."""
        like, schedule, hits = self.likelihood, self.schedule, np.count_nonzero(hit)
        logs = like.missed + (schedule.explosions - hits)[:, None] * like.log_miss
        if not hits:
            return like.no_cause, np.logaddexp.reduce(logs, axis=1)
        logs = np.logaddexp.reduce(logs + hits * np.log(like.hits), axis=1)
        return -inf, np.where(schedule.at[:, hit].all(axis=1), logs, -inf)
