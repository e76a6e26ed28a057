"""Exact sums over every machine, without listing them.

A machine is a set of roots, a grouping of the roots under hidden causes, and a forest that hangs from the
roots. Sets of balls are bit masks, and every weight is a logarithm.
"""

from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.stickball.graphs import flatten
from whyworlds.agents.theories.stickball.likelihood import every_group
from whyworlds.core.delays import Floats

Masks = NDArray[np.int32]


@lru_cache(maxsize=4)
def layers(balls: int) -> list[tuple[Masks, Masks]]:
    """For each size from 1 up: the sets of that size, and a row of each one's subsets.

    The first subset is the empty one, and those in odd places hold the set's first ball.
    """
    members = every_group(balls)
    found = []
    for size in range(1, balls + 1):
        sets = np.flatnonzero(members.sum(axis=1) == size).astype(np.int32)
        bits = 1 << np.nonzero(members[sets])[1].reshape(-1, size)
        found.append((sets, (bits @ every_group(size).T).astype(np.int32)))
    return found


class Sums:
    """`edges[cause, effect]` and `groups[set]` weigh the factors; a machine weighs their product."""

    def __init__(self, edges: Floats, groups: Floats) -> None:
        self.balls, self.groups = len(edges), groups
        self._forests = Forests(edges)
        self._groupings = np.zeros(len(groups))
        for sets, subsets in layers(self.balls):
            first = subsets[:, 1::2]
            self._groupings[sets] = _sum(groups[first] + self._groupings[sets[:, None] ^ first])
        self.total = float(_sum(self._groupings + self._forests.by_roots))

    def marginals(self) -> Floats:
        """The probability of each link."""
        forests, everything = self._forests.by_roots, len(self.groups) - 1
        edges = self._forests.edges(np.exp(self._groupings + forests - self.total))
        beside = np.full(len(self.groups), forests[everything])  # all that a machine has beside one group
        for others, roots in layers(self.balls):
            group = everything ^ others
            beside[group] = _sum(self._groupings[roots] + forests[roots | group[:, None]])
        members = every_group(self.balls)[1:]
        return flatten(edges, members.T * np.exp(self.groups + beside - self.total)[1:] @ members)


class Forests:
    """The matrix-tree theorem, for every set of roots at once.

    The forests on a set of roots weigh the determinant of the Laplacian without those balls. Each ball in
    turn is either made a root or eliminated, which doubles the number of matrices as it shrinks them. As in
    the method of Grassmann, Taksar and Heyman, a pivot is summed from its column and never updated by
    subtraction, so nothing cancels however far apart the weights are.
    """

    def __init__(self, edges: Floats) -> None:
        # [matrix, cause, effect]. Cause 0 stands for all the roots, and cause i + 1 is ball i.
        weights = np.vstack([np.full(len(edges), -inf), edges])[None]
        self.by_roots = np.zeros(1)
        self._steps = []
        for _ in edges:
            column = weights[:, :-1, -1]
            pivot = np.logaddexp.reduce(column, axis=1)
            # Where an edge out of this ball comes from instead: the ball's own cause, or the roots.
            sources = np.full((len(weights), 2, column.shape[1]), -inf)
            sources[:, 0], sources[:, 1, 0] = column - _finite(pivot)[:, None], 0
            direct = weights[:, None, :-1, :-1]
            through = sources[..., None] + weights[:, None, None, -1, :-1]
            merged = np.logaddexp(direct, through)
            self._steps.append((sources[:, 0], direct, through, merged))
            weights = merged.reshape(2 * len(weights), *merged.shape[2:])
            self.by_roots = np.column_stack([self.by_roots + pivot, self.by_roots]).ravel()

    def edges(self, chances: Floats) -> Floats:
        """From each set of roots' probability, each edge's: the elimination, differentiated backwards."""
        used = np.zeros((len(chances), 1, 0))
        for sources, direct, through, merged in reversed(self._steps):
            after, merged = used.reshape(merged.shape), _finite(merged)
            bypassed = after * np.exp(through - merged)
            used = np.zeros((len(merged), merged.shape[2] + 1, merged.shape[3] + 1))
            used[:, :-1, :-1] = (after * np.exp(direct - merged)).sum(axis=1)
            used[:, -1, :-1] = bypassed.sum(axis=(1, 2))
            inward = bypassed[:, 0].sum(axis=2)
            used[:, :-1, -1] = inward + np.exp(sources) * (chances[::2] - inward.sum(axis=1))[:, None]
            chances = chances[::2] + chances[1::2]
        return np.maximum(used[0, 1:], 0)


def _finite(logs: Floats) -> Floats:
    """A divisor that is safe where the dividend is zero too."""
    return np.where(logs == -inf, 0, logs)


def _sum(logs: Floats) -> Floats:
    """Along the last axis; several times as fast as `logaddexp.reduce`."""
    peak = _finite(logs.max(axis=-1))
    with np.errstate(divide="ignore"):
        return np.asarray(peak + np.log(np.exp(logs - peak[..., None]).sum(axis=-1)))
