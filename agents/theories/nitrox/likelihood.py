"""The likelihood of each trial, with the hidden cause's time and reach integrated out.

A hidden cause reaches each can with a chance that is itself uniform from 0 to 1, so that every number of cans
is as likely as any other. Given that share and the period in which it fires, the cans are independent. The
likelihood is a polynomial in the share, which Gauss-Legendre quadrature integrates exactly.
"""

from functools import cache
from math import log

import numpy as np

from whyworlds.agents.theories.nitrox.cascade import cascades
from whyworlds.agents.theories.nitrox.waves import Waves
from whyworlds.core.delays import Floats

_MAX_NODES = 128
"""Exact for 254 cans, and within rounding error for as many as a table may hold."""


class Likelihood:
    """All is in logarithms, and leaves out the survival that every hypothesis shares."""

    def __init__(self, waves: Waves, any_side: bool = False) -> None:
        self.waves, self.schedule, self.cascades = waves, waves.schedule, cascades(waves, any_side)
        schedule, laws = waves.schedule, waves.laws
        self.shares, log_weights = _quadrature(min(schedule.largest // 2 + 2, _MAX_NODES))
        self.hits = self.shares * laws.hidden_power
        self.log_miss = np.log1p(-self.hits)
        self.ignition = self.hits[:, None] + (1 - self.hits[:, None]) * waves.ignition
        """[share, can]: the chance of being ignited, if the hidden cause fires in the can's frame."""
        self.single = schedule.untapped.copy()
        for cascade in self.cascades:
            self.single[cascade.cans] = False
        self.origins = [(each.origins(None), each.origins(self.hits)) for each in self.cascades]
        rate = laws.hidden_rate * waves.frame_length
        with np.errstate(divide="ignore"):
            self.unaided = self.by_period(waves.ignition[None], [unaided for unaided, _ in self.origins])[
                :, 0
            ]
            """[period]: the chance of its explosions, with no hidden cause."""
            self.aided = self.by_period(self.ignition, [aided for _, aided in self.origins])
            """[period, share]: the same, if the hidden cause fires then."""
            within = np.where(schedule.widths < np.inf, -np.expm1(-rate * schedule.widths.clip(0, 1e19)), 1)
            fires = np.log(laws.hidden_prior * within) - rate * schedule.starts
            self.no_cause = float(np.log1p(-laws.hidden_prior))
        self.missed = fires[:, None] + log_weights + schedule.survivors[:, None] * self.log_miss
        """[period, share]: it fires then, and hits none of the cans that outlast the period."""
        # Not a total less one term, since a period may be impossible unaided.
        others = np.where(schedule.other_periods, self.unaided, 0).sum(axis=1)
        self.fired = self.missed + self.aided + others[:, None]
        self.absent = self.no_cause + np.add.reduceat(self.unaided, schedule.first_periods)
        self.total = np.logaddexp(self.absent, self.by_trial(self.fired))

    @property
    def log_evidence(self) -> Floats:
        """For each trial, a density over the explosions' times, so that resolutions can be compared."""
        schedule = self.schedule
        by_can = self.waves.log_survival - schedule.untapped * log(self.waves.frame_length)
        logs = self.total + np.add.reduceat(by_can, schedule.first_cans)
        return np.where([trial.oddity is None for trial in schedule.trials], logs, -np.inf)

    def by_period(self, ignition: Floats, origins: list[Floats]) -> Floats:
        """[period, row]: the chance of its explosions, by row of `ignition` and the cascades' origins."""
        at = self.schedule.at & self.single
        logs = np.where(at @ (ignition == 0).T, -np.inf, at @ np.log(np.where(ignition > 0, ignition, 1)).T)
        for cascade, each in zip(self.cascades, origins, strict=True):
            logs[cascade.period] += np.logaddexp.reduce(each)
        return logs

    def by_trial(self, logs: Floats) -> Floats:
        """Sums [period, share] over each trial."""
        return np.asarray(np.logaddexp.reduceat(logs.ravel(), self.schedule.first_periods * logs.shape[1]))


@cache
def _quadrature(size: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes + 1) / 2, np.log(weights / 2)
