"""Maximum likelihood for a Poisson process whose rate is a non-negative mixture of known densities."""

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats

_FLOOR = 1e-3
"""The first density always expects this many events, so that none is impossible."""


def maximise(columns: Floats, weights: Floats) -> tuple[Floats, float]:
    """How many events each density explains, and the log-likelihood: EM and Newton's method in turn."""
    floor = np.zeros(len(weights))
    floor[0] = _FLOOR
    weights = np.maximum(weights, _FLOOR)
    for _ in range(30):
        weights = np.maximum(weights * (columns @ (1 / (weights @ columns))), floor)
        rate = weights @ columns
        likelihood = before = float(np.log(rate).sum() - weights.sum())
        scaled = columns / rate
        slope = scaled.sum(axis=1) - 1
        step = _newton(slope, scaled @ scaled.T, weights - floor)
        for length in (1, 0.5, 0.1):
            moved = np.maximum(weights + length * step, floor)
            if (reached := float(np.log(moved @ columns).sum() - moved.sum())) > likelihood:
                weights, likelihood = moved, reached
                break
        if likelihood < before + 0.3:
            break
    return weights, likelihood


def certainty(columns: Floats, weights: Floats) -> Floats:
    """Wald's cheap stand-in for the log-likelihood that would be lost without each density."""
    scaled = columns * weights[:, None] / (weights @ columns)
    return np.asarray(0.5 / np.linalg.inv(scaled @ scaled.T + 1e-6 * np.eye(len(weights))).diagonal())


def _newton(slope: Floats, curvature: Floats, room: Floats) -> Floats:
    """Newton's step, with each weight that it would take below its floor held there."""
    curvature = curvature + np.diag(1e-6 * curvature.diagonal() + TINY)
    free, step = (room > 0) | (slope > 0), -room
    while free.any():
        pull = slope + curvature @ (room * ~free)
        step = -room
        step[free] = np.linalg.solve(curvature[free][:, free], pull[free])
        if not (blocked := free & (step < -room)).any():
            break
        free &= ~blocked
    return step
