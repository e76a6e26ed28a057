"""The likelihood of one trial, with the hidden cause's time and reach integrated out.

A hidden cause reaches each can with a chance that is itself uniform from 0 to 1, so that every number of cans
is as likely as any other. Given that share and the frame in which it fires, the cans are independent. The
likelihood is a polynomial in the share, which Gauss-Legendre quadrature integrates exactly.
"""

from functools import cache
from math import inf, log

import numpy as np

from whyworlds.agents.theories.nitrox.cascade import cascades
from whyworlds.agents.theories.nitrox.frames import Frames
from whyworlds.core.delays import Floats

_MAX_NODES = 128
"""Exact for 254 cans, and within rounding error for as many as a table may hold."""


class Likelihood:
    """A `moment` is a frame with an explosion in it, and the stretches between them are `lulls`.

    All is in logarithms. The hidden cause is `absent`, or fires in a lull, or fires at a moment.
    """

    def __init__(self, frames: Frames, any_side: bool = False) -> None:
        self.frames, self.cascades = frames, cascades(frames, any_side)
        self.shares, self.log_weights = _quadrature(min(len(frames.frame) // 2 + 2, _MAX_NODES))
        self.hits = self.shares * frames.laws.hidden_power
        self.moments = np.unique(frames.frame[frames.untapped])
        self.at = (frames.frame == self.moments[:, None]) & frames.untapped
        """[moment, can]: it needs a cause then."""
        self.single = frames.untapped.copy()
        for cascade in self.cascades:
            self.single[cascade.cans] = False
        with np.errstate(divide="ignore"):
            self._explode()
            self._fire()
        self.total = float(
            np.logaddexp.reduce(np.concatenate([[self.absent], self.in_lull.ravel(), self.at_moment.ravel()]))
        )

    @property
    def log_evidence(self) -> float:
        """A density over the explosions' times, so that different resolutions can be compared."""
        frames = self.frames
        if frames.trial.oddity:
            return -inf
        return self.total + frames.log_survival - np.count_nonzero(frames.untapped) * log(frames.length)

    def _explode(self) -> None:
        """The chance of each moment's explosions, `unaided` and, for each share, `aided` by a hidden cause."""
        ignition, singles = self.frames.ignition, self.at & self.single
        self.ignition = self.hits[:, None] + (1 - self.hits[:, None]) * ignition
        """[share, can]: the chance of being ignited, if the hidden cause fires in the can's frame."""
        self.unaided = np.where(singles, np.log(ignition), 0).sum(axis=1)
        self.aided = np.empty((len(self.moments), len(self.hits)))
        logs = np.log(self.ignition)
        for moment, cans in enumerate(singles):
            self.aided[moment] = logs[:, cans].sum(axis=1)
        self.origins = [(each.origins(None), each.origins(self.hits)) for each in self.cascades]
        for cascade, (unaided, aided) in zip(self.cascades, self.origins, strict=True):
            self.unaided[self.moments == cascade.frame] += np.logaddexp.reduce(unaided[:, 0])
            self.aided[self.moments == cascade.frame] += np.logaddexp.reduce(aided)

    def _fire(self) -> None:
        frames, laws = self.frames, self.frames.laws
        # Periods in which the same cans stand: each moment, each lull, and the future, which ends the list.
        edges = np.unique(np.concatenate([[0, frames.closed], frames.frame, self.moments + 1]))
        rate = laws.hidden_rate * frames.length
        fires = -rate * edges
        fires[:-1] += np.log(-np.expm1(-rate * (edges[1:] - edges[:-1])))
        self.prior = fires[:, None] + self.log_weights + np.log(laws.hidden_prior)
        """[period, share]"""
        self.outlasts = frames.frame > edges[:, None]
        """[period, can]"""
        self.periods = np.searchsorted(edges, self.moments)
        """The period of each moment."""
        self.missed = self.prior + self.outlasts.sum(axis=1)[:, None] * np.log1p(-self.hits)
        """[period, share]: it fires then, and hits none of the cans that outlast the period."""
        # Without subtraction, since a moment may be impossible unaided.
        others = np.where(np.eye(len(self.moments), dtype=bool), 0, self.unaided).sum(axis=1)
        self.at_moment = self.missed[self.periods] + self.aided + others[:, None]
        self.in_lull = self.missed + self.unaided.sum()
        self.in_lull[self.periods] = -inf
        self.absent = float(np.log1p(-laws.hidden_prior) + self.unaided.sum())


@cache
def _quadrature(size: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes + 1) / 2, np.log(weights / 2)
