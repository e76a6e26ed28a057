"""The likelihood of a trial, with the hidden cause's time and reach integrated out.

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
_NEVER = -1e200
"""Stands for log 0 in a product of matrices."""


class Likelihood:
    """Arrays are [setting, share, period] unless they say otherwise, with a length of 1 where one has no say.

    They hold logarithms, and leave out the survival that every hypothesis shares.
    """

    @np.errstate(divide="ignore")
    def __init__(self, waves: Waves, any_side: bool = False) -> None:
        self.waves, self.schedule, self.cascades = waves, waves.schedule, cascades(waves, any_side)
        schedule, laws = waves.schedule, waves.laws
        self.shares, log_weights = _quadrature(min(len(schedule.frame) // 2 + 2, _MAX_NODES))
        self.hits = self.shares * laws.hidden_power
        self.log_miss = np.log1p(-self.hits)
        self.ignition = self.hits + (1 - self.hits) * waves.ignition
        """[setting, share, can]: the plain chance of ignition, if the hidden cause fires in its frame."""
        self.single = schedule.untapped.copy()
        for cascade in self.cascades:
            self.single[cascade.cans] = False
        self.origins = [(each.origins(None), each.origins(self.hits)) for each in self.cascades]
        unaided = self.by_period(waves.ignition, [unaided for unaided, _ in self.origins])
        self.aided = self.by_period(self.ignition, [aided for _, aided in self.origins])
        """The chance of a period's explosions, if the hidden cause fires then."""
        rate = laws.hidden_rate * waves.frame_length
        fires = np.log(laws.hidden_prior) - rate * schedule.starts
        fires[..., :-1] += np.log(-np.expm1(rate * (schedule.starts[:-1] - schedule.starts[1:])))
        self.missed = fires + log_weights + schedule.survivors * self.log_miss
        """It fires then, and hits none of the cans that outlast the period."""
        others = np.zeros_like(unaided)  # not a total less one term, since a period may be impossible unaided
        others[..., 1:] += unaided[..., :-1].cumsum(axis=2)
        others[..., :-1] += unaided[..., :0:-1].cumsum(axis=2)[..., ::-1]
        self.fired = self.missed + self.aided + others
        self.no_cause = np.log1p(-laws.hidden_prior)
        self.absent = self.no_cause + unaided.sum(axis=2, keepdims=True)
        self.total = np.logaddexp(self.absent, log_total(self.fired))

    @property
    def log_evidence(self) -> Floats:
        """[setting]: a density over the explosions' times, so that resolutions can be compared."""
        if self.schedule.trial.oddity:
            return np.full(len(self.total), -np.inf)
        frames = np.count_nonzero(self.schedule.untapped) * log(self.waves.frame_length)
        return np.asarray(self.total.ravel() + self.waves.log_survival - frames)

    def by_period(self, ignition: Floats, origins: list[Floats]) -> Floats:
        """The chance of each period's explosions, from the cans' ignitions and the cascades' origins."""
        logs = np.maximum(np.log(ignition), _NEVER) @ (self.schedule.at & self.single).T.astype(float)
        logs[logs <= _NEVER] = -np.inf
        for cascade, each in zip(self.cascades, origins, strict=True):
            logs[..., cascade.period] += np.logaddexp.reduce(each, axis=2)
        return np.asarray(logs)


def log_total(logs: Floats) -> Floats:
    """The sum over shares and periods."""
    peak = np.maximum(logs.max(axis=(1, 2), keepdims=True), _NEVER)
    return np.asarray(peak + np.log(np.exp(logs - peak).sum(axis=(1, 2), keepdims=True)))


@cache
def _quadrature(size: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes[:, None] + 1) / 2, np.log(weights[:, None] / 2)
