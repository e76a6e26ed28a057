"""The hypotheses of the complete theory. A history names the cause of every explosion in a trial."""

from collections.abc import Iterator, Sequence
from math import inf, prod

import numpy as np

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
        self.reading, self.likelihood, self.frames = reading, reading.likelihood, reading.frames
        self._table = self.frames.trial.table
        self._cans = np.array([self._table.index[name] for name in self.frames.trial.blasts], np.intp)
        self._cans = self._cans[self.frames.untapped[self._cans]]

    @property
    def count(self) -> int:
        """The ways to give each explosion a cause that came no later, possible or not."""
        earlier = (self.frames.gap[:, self._cans] >= 0)[self.frames.exploded].sum(axis=0)
        return prod((earlier + 1).tolist())

    def best(self) -> list[Hypothesis]:
        found = {}
        for chances in self._settings():
            for picks in likeliest(list(chances.T[self._cans]), LISTED):
                history = np.full(len(self._table.names), self.reading.spontaneous)
                history[self._cans] = picks
                found[history.tobytes()] = history
        weighed = sorted(((self._probability(h), key) for key, h in found.items()), key=lambda pair: -pair[0])
        return [self._hypothesis(found[key], p) for p, key in weighed[:LISTED] if p > 0]

    def weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        index = self._table.index
        history = np.full(len(index), self.reading.spontaneous)
        for cause, effect in edges:
            known = effect in index and (cause in index or is_hidden(cause))
            if not known or not self.frames.untapped[index[effect]]:
                return None
            if history[index[effect]] != self.reading.spontaneous:
                return None
            history[index[effect]] = index.get(cause, self.reading.hidden)
        return self._hypothesis(history, self._probability(history))

    def _hypothesis(self, history: Indices, probability: float) -> Hypothesis:
        names = [*self._table.names, HIDDEN]
        causes = zip(history[self._cans].tolist(), self._cans.tolist(), strict=True)
        edges = [(names[cause], names[can]) for cause, can in causes if cause != self.reading.spontaneous]
        name = ", ".join(f"{cause} -> {can}" for cause, can in edges) or "no connection"
        return Hypothesis(name, edges, probability)

    def _settings(self) -> Iterator[Floats]:
        """Likely circumstances, in each of which the cans' causes are independent: [cause, can]."""
        like, reading = self.likelihood, self.reading
        moments = np.argsort(-reading.at_moment.sum(axis=1), kind="stable")[:_SETTINGS].tolist()
        for moment in [None, *moments]:
            share = 0 if moment is None else int(reading.at_moment[moment].argmax())
            hit = 0 if moment is None else like.hits[share] * like.at[moment]
            for rank in range(_SETTINGS if like.cascades else 1):
                chances = reading.outer * self.frames.ignition * (1 - hit)
                chances[reading.hidden] = hit
                for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
                    alone = moment is None or like.moments[moment] != cascade.frame
                    ranked = np.argsort(-(unaided[:, 0] if alone else aided[:, share]), kind="stable")
                    origin, cans = int(ranked[rank % len(ranked)]), cascade.cans
                    within = cascade.reach(alone)[origin] * (1 - chances[:, cans].sum(axis=0))
                    within[origin] = chances[:, cans[:origin]] = 0
                    chances[np.ix_(cans, cans)] = cascade.credit(origin, alone) * within
                yield chances

    def _probability(self, history: Indices) -> float:
        like, frames = self.likelihood, self.frames
        hit = history == self.reading.hidden
        moments = np.flatnonzero(like.at[:, hit].any(axis=1))
        if len(moments) > 1:
            return 0.0
        waves = history < self.reading.hidden
        relayed = waves & (frames.frame[np.where(waves, history, 0)] == frames.frame)
        outer = self._cans[~(hit | relayed)[self._cans]]
        if (relayed & like.single).any():
            return 0.0
        with np.errstate(divide="ignore"):
            common = np.log(self.reading.outer[history[outer], outer] * frames.ignition[outer]).sum()
            common += np.log1p(-frames.ignition[relayed]).sum()
            # [moment at which the hidden cause fires, or last none; cascade]
            spread = np.zeros((len(like.moments) + 1, len(like.cascades)))
            for column, cascade in enumerate(like.cascades):
                inner = np.flatnonzero(relayed[cascade.cans])
                places = history[cascade.cans[inner]] == cascade.cans[:, None]
                if len(inner) == len(cascade.cans) or not places.any(axis=0).all():
                    return 0.0
                origin, sources = int(relayed[cascade.cans].argmin()), places.argmax(axis=0)
                for alone, rows in (
                    (True, slice(None)),
                    (False, np.flatnonzero(like.moments == cascade.frame)),
                ):
                    chances = (
                        cascade.credit(origin, alone)[sources, inner] * cascade.reach(alone)[origin, inner]
                    )
                    spread[rows, column] = np.log(chances).sum()
            within = spread.sum(axis=1)
            fires = like.missed + within[-1]
            fires[like.periods] = like.missed[like.periods] + within[:-1, None]
            fires[like.periods] += (like.at & ~hit).sum(axis=1)[:, None] * np.log1p(-like.hits)
            if len(moments):
                absent, fires = -inf, fires[like.periods[moments[0]]] + hit.sum() * np.log(like.hits)
            else:
                absent = np.log1p(-frames.laws.hidden_prior) + within[-1]
        total = np.logaddexp(absent, np.logaddexp.reduce(fires, axis=None))
        return min(float(np.exp(common + total - like.total)), 1.0)
