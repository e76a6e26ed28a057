"""The trials so far, as the powers in each factor of the likelihood."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Self

import numpy as np

from whyworlds.agents.theories.stickball.likelihood import (
    Patterns,
    edge_powers,
    every_group,
    group_powers,
    log_terms,
)
from whyworlds.core.delays import Floats
from whyworlds.core.trials import Trial, Trials

_FEW_BALLS = 5
"""Up to here there are few enough possible trials to remember the powers of each."""


class Tally(Trials):
    """An update costs the same however many trials came before it."""

    def __init__(self, counts: Mapping[Trial, int] | None = None, names: Iterable[str] = ()) -> None:
        super().__init__(counts, names)
        self._balls: tuple[str, ...] = ()
        self._powers: Floats = np.empty(0)
        self._uncounted: dict[Trial, int] = {}

    def add(self, trial: Trial) -> None:
        super().add(trial)
        self._uncounted[trial] = self._uncounted.get(trial, 0) + 1

    def copy(self) -> Self:
        twin = super().copy()
        if self._balls:
            twin._balls, twin._powers = self._balls, self.powers(self._balls).copy()
        return twin

    def powers(self, balls: tuple[str, ...]) -> Floats:
        """[factor, term], for every edge and then every group. The terms are those of `weighted_terms`."""
        if balls != self._balls:
            self._balls, self._uncounted = balls, dict(self.counts)
            self._powers = _powers_of(None, balls).copy()
        if len(balls) <= _FEW_BALLS:
            for trial, times in self._uncounted.items():
                self._powers += times * _powers_of(trial, balls)
        elif self._uncounted:
            self._powers += _powers(self._uncounted, balls)
        self._uncounted = {}
        return self._powers


@lru_cache(maxsize=256)
def weighted_terms(
    balls: int, alpha: float, beta: float, observations: float, interventions: float
) -> Floats:
    """The logarithms of the terms: for observations, and then for interventions."""
    logs = np.concatenate(log_terms(balls, alpha, beta))
    return np.concatenate([observations * logs, interventions * logs])


def _powers(counts: Mapping[Trial, int], balls: tuple[str, ...]) -> Floats:
    patterns, pairs = Patterns.of(counts, balls), len(balls) ** 2
    edges, groups = edge_powers(patterns), group_powers(patterns, every_group(len(balls)))
    powers = np.zeros((pairs + groups.shape[1], 2, 3 + groups.shape[2]))
    powers[:pairs, :, :3], powers[pairs:, :, 3:] = (
        edges.reshape(2, pairs, 3).swapaxes(0, 1),
        groups.swapaxes(0, 1),
    )
    return powers.reshape(len(powers), -1)


@lru_cache(maxsize=512)
def _powers_of(trial: Trial | None, balls: tuple[str, ...]) -> Floats:
    return _powers({} if trial is None else {trial: 1}, balls)
