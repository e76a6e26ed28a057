"""The most probable machines, in order, by A* search."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

import numpy as np

from whyworlds.agents.theories.stickball.likelihood import every_group
from whyworlds.agents.theories.stickball.sums import layers
from whyworlds.core.machines import Machine
from whyworlds.core.trials import Floats

Choice = tuple[float, int, int]
"""A log weight, the balls that get a cause (as bits), and that cause."""


def best_first(edges: Floats, groups: Floats) -> Iterator[Machine]:
    """Every possible machine, the heaviest first.

    A machine is built in one way only: from the first ball without a cause, climb from effect to cause until
    a hidden cause or a finished ball is reached, and start again.
    """
    balls, best = len(edges), _best_completions(edges, groups).tolist()
    incoming, hidden = edges.T.tolist(), groups.tolist()

    def choices(ball: int, left: int, climbed: int) -> Iterator[Choice]:
        for cause, weight in enumerate(incoming[ball]):
            if not climbed >> cause & 1:
                yield weight, 1 << ball, cause
        companions = others = left ^ 1 << ball
        while True:
            group = companions | 1 << ball
            yield hidden[group], group, ~_first(group)
            if not companions:
                return
            companions = companions - 1 & others

    # Among ties the newest goes first, which finishes a machine before it opens another.
    newest = count(0, -1)
    frontier: list[tuple[float, int, float, int, int, int, tuple[Choice, ...]]]
    frontier = [(0, 0, 0, len(groups) - 1, 0, 0, ())]
    while frontier:
        _, _, weight, left, ball, climbed, made = heappop(frontier)
        if not left:
            yield tuple(next(cause for _, given, cause in made if given >> i & 1) for i in range(balls))
            continue
        climbed |= 1 << ball
        for choice in choices(ball, left, climbed):
            gain, given, cause = choice
            if (bound := weight + gain + best[rest := left ^ given]) > -inf:
                onward = (cause, climbed) if cause >= 0 and rest >> cause & 1 else (_first(rest), 0)
                rank = -round(bound, 7), next(newest)
                heappush(frontier, (*rank, weight + gain, rest, *onward, (*made, choice)))


def _best_completions(edges: Floats, groups: Floats) -> Floats:
    """For each set of balls, the greatest weight of their causes, when the other balls have theirs."""
    members, bits = every_group(len(edges)), 1 << np.arange(len(edges))
    best = np.zeros(len(groups))
    for sets, subsets in layers(len(edges)):
        inside = members[sets]
        attached = np.where(inside[:, :, None], -inf, edges).max(axis=1) + best[sets[:, None] ^ bits]
        grouped = groups[subsets[:, 1:]] + best[sets[:, None] ^ subsets[:, 1:]]
        best[sets] = np.maximum(np.where(inside, attached, -inf).max(axis=1), grouped.max(axis=1))
    return best


def _first(balls: int) -> int:
    return (balls & -balls).bit_length() - 1
