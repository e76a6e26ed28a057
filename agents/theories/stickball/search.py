"""The most probable machines, in order. A machine is a forest, and a grouping of the forest's roots."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.stickball.likelihood import every_group
from whyworlds.agents.theories.stickball.sums import Masks, layers
from whyworlds.core.delays import Floats
from whyworlds.core.machines import Machine

ROOT = -1


class Agenda:
    """A heap, the heaviest first. Among ties the newest goes first, which finishes what has been begun."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, float, tuple[Any, ...]]] = []
        self._serial = count(0, -1)

    def add(self, weight: float, *task: Any) -> None:
        if weight > -inf:
            heappush(self._heap, (-round(weight, 7), next(self._serial), weight, task))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        while self._heap:
            _, _, weight, task = heappop(self._heap)
            yield weight, *task


class Search:
    """`edges[cause, effect]` and `groups[set]` are log weights, as in `Sums`.

    Forests are ranked by Lawler's method: once the best of some is taken, the rest are split by the first
    ball on which they differ from it. Every bound is exact, so ties and near ties cost nothing extra.
    """

    def __init__(self, edges: Floats, groups: Floats) -> None:
        self._balls, self._groups = len(edges), groups.tolist()
        self._options = np.vstack([edges, np.zeros(len(edges))])
        """[cause, ball], with a last row for being a root. Minus infinity rules a cause out."""
        self._grouped = np.zeros(len(groups))
        """For each set of roots, the weight of its best grouping."""
        for sets, subsets in layers(self._balls):
            first = subsets[:, 1::2]
            self._grouped[sets] = (groups[first] + self._grouped[sets[:, None] ^ first]).max(axis=1)

    def __iter__(self) -> Iterator[Machine]:
        """Every possible machine, the heaviest first."""
        agenda = Agenda()
        agenda.add(self._solve(self._options[..., None])[1][-1, 0], self._options, 0)
        for weight, *task in agenda:
            if isinstance(task[0], np.ndarray):
                options, settled = task
                forest = self._best_forest(options)
                parts = self._split(options, forest, settled)
                for ball, bound in enumerate(self._solve(parts)[1][-1].tolist(), settled):
                    agenda.add(bound, parts[..., ball - settled], ball)
                groupings = self._groupings(sum(1 << ball for ball, c in enumerate(forest) if c == ROOT))
                top, grouping = next(groupings)
                base = weight - top
            else:
                forest, base, grouping, groupings = task
            hidden = {ball: ~_first(g) for g in grouping for ball in range(self._balls) if g >> ball & 1}
            yield tuple(hidden.get(ball, cause) for ball, cause in enumerate(forest))
            if following := next(groupings, None):
                agenda.add(base + following[0], forest, base, following[1], groupings)

    def _solve(self, options: Floats) -> tuple[Floats, Floats]:
        """For several `options[cause, ball, part]`: the best weight of each set of balls, as [set, part].

        The first result has them all as roots, and the second any causes from within the set.
        """
        as_roots, attached = np.zeros_like(options[ROOT, :1]), np.full_like(options[:1], -inf)
        for ball in range(self._balls):
            as_roots = np.concatenate([as_roots, as_roots + options[ROOT, ball]])
            attached = np.concatenate([attached, np.maximum(attached, options[ball])])
        as_roots += self._grouped[:, None]
        best = as_roots.copy()
        for sets, leaves, others in _removals(self._balls):
            best[sets] = np.maximum(best[sets], (best[others] + attached[others, leaves]).max(axis=0))
        return as_roots, best

    def _best_forest(self, options: Floats) -> list[int]:
        as_roots, best = (each.ravel() for each in self._solve(options[..., None]))
        forest, left, weights = [ROOT] * self._balls, len(best) - 1, options.tolist()
        while best[left] > as_roots[left]:
            balls = [ball for ball in range(self._balls) if left >> ball & 1]
            rests = [(leaf, best.item(left ^ 1 << leaf)) for leaf in balls]
            _, leaf, cause = max((rest + weights[c][b], b, c) for b, rest in rests for c in balls if c != b)
            forest[leaf], left = cause, left ^ 1 << leaf
        return forest

    def _split(self, options: Floats, forest: list[int], settled: int) -> Floats:
        """[cause, ball, part]: each part keeps the forest's causes up to some ball, and not that ball's."""
        balls, parts = np.arange(self._balls)[:, None], np.arange(settled, self._balls)
        chosen = np.eye(self._balls + 1, dtype=bool)[:, forest, None]
        return np.where(np.where(chosen, balls == parts, balls < parts), -inf, options[..., None])

    def _groupings(self, roots: int) -> Iterator[tuple[float, tuple[int, ...]]]:
        """The ways to group some roots, the heaviest first."""
        agenda, grouped = Agenda(), self._grouped.item
        agenda.add(grouped(roots), 0.0, roots, ())
        for _, weight, left, made in agenda:
            if not left:
                yield weight, made
                continue
            first = left & -left
            companions = others = left ^ first
            while True:
                group = companions | first
                gained = weight + self._groups[group]
                agenda.add(gained + grouped(left ^ group), gained, left ^ group, (*made, group))
                if not companions:
                    break
                companions = companions - 1 & others


@lru_cache(maxsize=4)
def _removals(balls: int) -> list[tuple[Masks, NDArray[np.intp], NDArray[np.intp]]]:
    """For each size: the sets, and as [place, set] each of their balls and what is left without it."""
    found = []
    for sets, _ in layers(balls)[1:]:
        leaves = np.nonzero(every_group(balls)[sets])[1].reshape(len(sets), -1).T.copy()
        found.append((sets, leaves, sets ^ 1 << leaves))
    return found


def _first(balls: int) -> int:
    return (balls & -balls).bit_length() - 1
