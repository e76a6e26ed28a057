"""How a measurement varies over the poses, carried beyond those that have been visited."""

from itertools import product
from math import erfc, exp, pi, sqrt

import numpy as np

SCALES = (3, 6, 12, 24, 48, 96)
"""The lengths, in steps, over which a trend may bend."""
INTERACTIONS = (1e-4, 0.05)
"""How much the effect of one joint may depend on the others."""
MOST_POINTS = 150
FIRST_GUESS = (6, 0.05)
"""The scale and the interaction, until there are more than a few points to choose them by."""
FEW = 3
JITTER = 1e-8
"""A variance that keeps the matrices invertible."""


def trend(
    points: np.ndarray,
    values: np.ndarray,
    doubts: np.ndarray,
    queries: np.ndarray,
    negative: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The expected value at each query and its standard error. `doubts` are the values' relative errors.

    At the `negative` points, all that is known is that the value is below zero.

    This is Gaussian process regression. It leans to a sum of one smooth term for each joint, which is the
    quantitative form of dropping a sense from a context: what one joint does was seen at one position of the
    others, and is taken to hold at all of them.
    """
    points, values, doubts = (each[-MOST_POINTS:] for each in (points, values, doubts))
    noise, gaps = doubts**2 + JITTER, _gaps(points, points)

    def energy(covariance: np.ndarray) -> float:
        return float(values @ np.linalg.solve(covariance, values)) / len(values) + 1e-300

    def misfit(setting: tuple[float, float]) -> float:
        covariance = _kernel(gaps, *setting) + np.diag(noise)
        return float(len(values) * np.log(energy(covariance)) + np.linalg.slogdet(covariance)[1])

    setting = min(product(SCALES, INTERACTIONS), key=misfit) if len(values) > FEW else FIRST_GUESS
    size = sqrt(energy(_kernel(gaps, *setting) + np.diag(noise)))
    values = values / size
    if negative is not None and len(negative):
        points = np.vstack([points, negative[-MOST_POINTS:]])
        gaps = _gaps(points, points)
        values, noise = _censored(_kernel(gaps, *setting), values, noise)
    whiten = np.linalg.inv(np.linalg.cholesky(_kernel(gaps, *setting) + np.diag(noise)))
    seen, shared = whiten @ values, whiten @ _kernel(_gaps(points, queries), *setting)
    unexplained = _kernel(gaps[:, :1, :1], *setting).item() - (shared**2).sum(axis=0)
    return size * (seen @ shared), size * np.sqrt(np.maximum(unexplained, 0))


def _censored(prior: np.ndarray, values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Extend the readings with one for each negative point, which moves the belief as that knowledge does.

    This is assumed density filtering: each point in turn matches the moments of a truncated normal.
    """
    count = len(values)
    gain = np.linalg.solve(prior[:count, :count] + np.diag(noise), prior[:count, count:])
    means, covariance = values @ gain, prior[count:, count:] - prior[count:, :count] @ gain
    readings, variances = np.zeros(len(means)), np.full(len(means), 1e9)
    for at in range(len(means)):
        mean, variance = float(means[at]), max(float(covariance[at, at]), 0) + 100 * JITTER
        z = max(-mean / sqrt(variance), -25)
        if z < 3:
            pull = exp(-z * z / 2) * sqrt(2 / pi) / erfc(-z / sqrt(2))
            shrink = pull * (pull + z)
            readings[at] = mean - sqrt(variance) / (pull + z)
            variances[at] = variance * (1 / shrink - 1) + 100 * JITTER
            column = covariance[at] * shrink / variance
            means += column * (readings[at] - mean)
            covariance -= np.outer(column, covariance[at])
    return np.concatenate([values, readings]), np.concatenate([noise, variances])


def _gaps(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(rows.T[:, :, None] - columns.T[:, None, :]))


def _kernel(gaps: np.ndarray, scale: float, interaction: float) -> np.ndarray:
    nearness = np.exp(-0.5 * (np.arange(gaps.max() + 1) / scale) ** 2)[gaps]
    return np.asarray(nearness.mean(axis=0) + interaction * nearness.prod(axis=0))
