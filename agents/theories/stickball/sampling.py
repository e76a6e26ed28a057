"""Draws machines from the posterior by Gibbs sampling, for too many balls to sum over."""

from collections.abc import Sequence
from itertools import accumulate
from math import exp, log

import numpy as np

from whyworlds.agents.theories.stickball.graphs import groups_of
from whyworlds.agents.theories.stickball.likelihood import (
    Patterns,
    edge_powers,
    group_powers,
    log_terms,
    members,
)
from whyworlds.core import machines
from whyworlds.core.machines import Machine
from whyworlds.core.seeds import one_by_one

PENALTY = -1e15
"""Stands for log 0, so that a chain that starts at an impossible machine can find its way out."""
BURN_IN = 15


class Gibbs:
    """Redraws one ball's cause at a time. The patterns count towards a single tally."""

    def __init__(self, patterns: Patterns, alpha: float, beta: float, delta: float) -> None:
        self.patterns, self.balls, self.log_delta = patterns, patterns.moved.shape[1], log(delta)
        edge_logs, self._group_logs = log_terms(self.balls, alpha, beta, PENALTY)
        self._incoming: list[list[float]] = (edge_powers(patterns)[0] @ edge_logs).T.tolist()
        self._likelihoods = {0: 0.0}

    def log_likelihood(self, machine: Machine) -> float:
        edges = sum(self._incoming[ball][cause] for ball, cause in enumerate(machine) if cause >= 0)
        return edges + sum(self._group_likelihoods(groups_of(machine)))

    def chain(self, length: int, rng: np.random.Generator) -> list[Machine]:
        """The machine after each sweep over the balls, starting from a draw of the prior."""
        uniform = one_by_one(rng.random)
        machine, drawn = machines.draw(self.balls, uniform), []
        for _ in range(BURN_IN + length):
            causes, groups = list(machine), groups_of(machine)
            for ball in range(self.balls):
                groups = self._redraw(ball, causes, groups, uniform())
            firsts = {ball: ~((g & -g).bit_length() - 1) for g in groups for ball in _bits(g)}
            drawn.append(machine := tuple(firsts.get(ball, cause) for ball, cause in enumerate(causes)))
        return drawn[BURN_IN:]

    def _redraw(self, ball: int, causes: list[int], groups: list[int], luck: float) -> list[int]:
        """Changes the ball's entry in `causes`, where -1 is any hidden cause, and returns the new groups."""
        bit, incoming = 1 << ball, self._incoming[ball]
        groups = [*(group & ~bit for group in groups if group != bit), 0]
        weights = self._group_likelihoods([*groups, *(group | bit for group in groups)])
        options = [
            joined - alone - self.log_delta * (group.bit_count() == 1)
            for group, alone, joined in zip(groups, weights, weights[len(groups) :], strict=False)
        ]
        negligible = max(options) - 40
        parents = [
            p for p, weight in enumerate(incoming) if weight > negligible and not _below(p, ball, causes)
        ]
        options += [incoming[parent] for parent in parents]
        peak = max(options)
        totals = list(accumulate(exp(option - peak) for option in options))
        chosen = next(index for index, total in enumerate(totals) if total >= luck * totals[-1])
        if chosen < len(groups):
            causes[ball] = -1
            groups[chosen] |= bit
        else:
            causes[ball] = parents[chosen - len(groups)]
        return [group for group in groups if group]

    def _group_likelihoods(self, groups: Sequence[int]) -> list[float]:
        if new := [group for group in groups if group not in self._likelihoods]:
            logs = group_powers(self.patterns, members(new, self.balls))[0] @ self._group_logs
            self._likelihoods.update(zip(new, logs.tolist(), strict=True))
        return [self._likelihoods[group] for group in groups]


def _below(ball: int, ancestor: int, causes: Sequence[int]) -> bool:
    while ball >= 0 and ball != ancestor:
        ball = causes[ball]
    return ball == ancestor


def _bits(group: int) -> list[int]:
    return [ball for ball in range(group.bit_length()) if group >> ball & 1]
