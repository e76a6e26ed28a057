"""Maximum likelihood for a Poisson process whose rate is a non-negative mixture of known densities."""

from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats

_FLOOR = 1e-3
"""The first density always expects this many events, so that none is impossible."""


def maximise(columns: Floats, weights: Floats, idle: int = 0) -> tuple[Floats, float]:
    """How many events each density explains, and the log-likelihood: EM and Newton's method in turn.

    `idle` further events, which only the first density can explain, have been left out of the columns.
    """
    first = np.eye(1, len(weights))[0]
    floor, weights = _FLOOR * first, np.maximum(weights, _FLOOR)
    for _ in range(30):
        weights = np.maximum(weights * (columns @ (1 / (weights @ columns))) + idle * first, floor)
        rate = weights @ columns
        likelihood = before = float(np.log(rate).sum() - weights.sum()) + idle * log(weights[0])
        scaled = columns * (1 / rate)
        slope, curvature = scaled.sum(axis=1) - 1, scaled @ scaled.T
        slope[0] += idle / weights[0]
        curvature[0, 0] += idle / weights[0] ** 2
        step = _newton(slope, curvature, weights - floor)
        for length in (1, 0.5, 0.1):
            moved = np.maximum(weights + length * step, floor)
            reached = float(np.log(moved @ columns).sum() - moved.sum()) + idle * log(moved[0])
            if reached > likelihood:
                weights, likelihood = moved, reached
                break
        if likelihood < before + 0.3:
            break
    return weights, likelihood


def certainty(columns: Floats, weights: Floats, idle: int = 0) -> Floats:
    """Wald's cheap stand-in for the log-likelihood that would be lost without each density."""
    scaled = columns * weights[:, None] / (weights @ columns)
    curvature = scaled @ scaled.T + 1e-6 * np.eye(len(weights))
    curvature[0, 0] += idle
    return np.asarray(0.5 / np.linalg.inv(curvature).diagonal())


def _newton(slope: Floats, curvature: Floats, room: Floats) -> Floats:
    """Newton's step, with each weight that it would take below its floor held there."""
    curvature.flat[:: len(slope) + 1] = curvature.diagonal() * (1 + 1e-6) + TINY
    # A weight that has all but gone, and still wants to fall, would only be blocked.
    free, step = (room > 0.01) | (slope > 0), -room
    while free.any():
        pull = slope + curvature @ (room * ~free)
        step = -room
        step[free] = np.linalg.solve(curvature[free][:, free], pull[free])
        if not (blocked := free & (step < -room)).any():
            break
        free &= ~blocked
    return step
