"""The hypotheses of the complete theory. A history names the cause of every explosion in a trial."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from whyworlds.agents.theories.nitrox.likelihood import log_total
from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.agents.theories.nitrox.waves import Indices
from whyworlds.agents.theories.ranking import likeliest
from whyworlds.core.beliefs.posterior import Hypothesis
from whyworlds.core.delays import Floats
from whyworlds.core.events import is_hidden
from whyworlds.core.nitrox import HIDDEN
from whyworlds.core.world import Edge

LISTED = 16
_VOTERS = 3
"""How many of the likeliest readings, hidden times and origins of each cascade put histories forward."""


class Histories:
    """A history is an array that gives each can a cause, numbered as in `Reading.causes`.

    Each reading is of the same trial, and comes with a weight for each of its settings.
    """

    def __init__(self, readings: Sequence[tuple[Reading, Floats]]) -> None:
        self._readings, self._first = readings, readings[0][0]
        self._table, blasts = self._first.trial.table, self._first.trial.blasts
        cans = [self._table.index[name] for name, blast in blasts.items() if not blast.tapped]
        self._cans = np.array(cans, np.intp)

    def count(self, best: Sequence[Hypothesis]) -> int:
        """Unless those listed are all that are possible, the ways to give each explosion a cause no later."""
        if len(best) < LISTED and sum(each.probability for each in best) > 1 - 1e-12:
            return len(best)
        schedule = self._first.schedule
        return int(prod(((schedule.gap[:, self._cans] >= 0)[schedule.exploded].sum(axis=0) + 1).tolist()))

    def best(self) -> list[Hypothesis]:
        found: dict[tuple[int, ...], None] = {}
        for reading, weights in sorted(self._readings, key=lambda pair: -pair[1].sum())[:_VOTERS]:
            for chances in _circumstances(reading, int(weights.argmax())):
                for picks in likeliest(list(chances.T[self._cans]), LISTED):
                    found[tuple(picks)] = None
        histories = np.full((len(found), len(self._table.names)), self._first.spontaneous)
        histories[:, self._cans] = list(found)
        chances = self._probabilities(histories)
        best = np.argsort(-chances, kind="stable")[: min(LISTED, np.count_nonzero(chances))]
        return [self._hypothesis(histories[row], chances[row]) for row in best]

    def weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        index, history = self._table.index, np.full(len(self._table.names), self._first.spontaneous)
        if len({effect for _, effect in edges}) < len(edges):
            return None
        for cause, effect in edges:
            known = effect in index and (cause in index or is_hidden(cause))
            if not known or not self._first.schedule.untapped[index[effect]]:
                return None
            history[index[effect]] = index.get(cause, self._first.hidden)
        return self._hypothesis(history, self._probabilities(history[None])[0])

    def _probabilities(self, histories: Indices) -> Floats:
        parts = [[w @ _probability(reading, each) for each in histories] for reading, w in self._readings]
        return np.asarray(np.minimum(np.sum(parts, axis=0), 1))

    def _hypothesis(self, history: Indices, probability: float) -> Hypothesis:
        names = [*self._table.names, HIDDEN]
        causes = zip(history[self._cans].tolist(), self._cans.tolist(), strict=True)
        edges = [(names[cause], names[can]) for cause, can in causes if cause != self._first.spontaneous]
        name = ", ".join(f"{cause} -> {can}" for cause, can in edges) or "no connection"
        return Hypothesis(name, edges, float(probability))


def _circumstances(reading: Reading, setting: int) -> Iterator[Floats]:
    """Likely circumstances, in each of which the cans' causes are independent: [cause, can]."""
    like, schedule = reading.likelihood, reading.schedule
    busy, fired = np.flatnonzero(schedule.explosions), reading.fired[setting]
    for period in [None, *busy[np.argsort(-fired[:, busy].sum(axis=0))][:_VOTERS].tolist()]:
        share = 0 if period is None else int(fired[:, period].argmax())
        hit = 0 if period is None else like.hits[setting, share] * schedule.at[period]
        for rank in range(_VOTERS if like.cascades else 1):
            chances = reading.outer[setting] * (1 - hit)
            chances[reading.hidden] = hit
            for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
                alone, cans, precedence = period != cascade.period, cascade.cans, cascade.precedence[setting]
                ranked = np.argsort(-(unaided[setting, 0] if alone else aided[setting, share]), kind="stable")
                origin = int(ranked[rank % len(ranked)])
                within = cascade.reach(alone)[setting, origin] * (1 - chances[:, cans].sum(axis=0))
                within[origin] = chances[:, cans[precedence < precedence[origin]]] = 0
                chances[cascade.among[1:]] = cascade.credit(origin, alone)[setting] * within
            yield chances


@np.errstate(divide="ignore")
def _probability(reading: Reading, history: Indices) -> Floats:
    """[setting]"""
    like, schedule, hit = reading.likelihood, reading.schedule, history == reading.hidden
    hits, absent = np.count_nonzero(hit), like.no_cause
    fired = like.missed + (schedule.explosions - hits) * like.log_miss
    if hits:
        fired = np.where(schedule.at[:, hit].all(axis=1), fired + hits * np.log(like.hits), -np.inf)
        absent = absent - np.inf
    outer, relayed = schedule.untapped & ~hit, np.zeros_like(fired[:, :1])
    periods = np.arange(len(schedule.starts))
    for cascade in like.cascades:
        relays = history[cascade.cans] == cascade.cans[:, None]
        outer[cascade.cans] &= ~relays.any(axis=0)
        alone, aided = cascade.log_relays(relays)
        absent = absent + alone
        relayed += np.where(periods == cascade.period, aided, alone)
    fired += relayed
    rest = np.log(reading.outer[:, history[outer], np.flatnonzero(outer)]).sum(axis=1)
    return np.asarray(np.exp(rest + (np.logaddexp(absent, log_total(fired)) - like.total).ravel()))
