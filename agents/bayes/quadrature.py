"""Weighted points that stand for a density, by adaptive importance sampling on randomly shifted lattices.

The first points follow the prior. Each later round adds proposals fitted to all the points so far. The answer
is the last round alone, and the spread between its shifts gives the standard errors.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import inf, log, pi
from typing import NamedTuple

import numpy as np

from whyworlds.agents.bayes.priors import log_logistic
from whyworlds.core.delays import Floats

SHIFTS = 8
TOLERANCE = 0.01
"""The standard error sought in the log of the integral. A mean may err by twice this many deviations."""
BUDGET = 2500
"""For each dimension, the evaluations after which no new round begins."""
_LEAST_POINTS = 100
"""Effective points, for the tails of the parameters' intervals."""
_MAX_PIECES = 8


class Proposal(NamedTuple):
    """Independent logistic variables, multiplied by `spread` and moved to `centre`."""

    centre: Floats
    spread: Floats

    def place(self, uniform: Floats) -> Floats:
        return np.asarray(self.centre + np.log(uniform / (1 - uniform)) @ self.spread.T)

    def log_density(self, points: Floats) -> Floats:
        standard = (points - self.centre) @ np.linalg.inv(self.spread).T
        return np.asarray(log_logistic(standard).sum(axis=-1) - np.linalg.slogdet(self.spread)[1])


class Sample(NamedTuple):
    points: Floats
    """[shift, point, dimension]"""
    weights: Floats
    """[shift, point], summing to 1."""
    log_integral: float

    def error(self, values: Floats) -> float:
        """The largest standard error among the weighted means of `values[shift, point, quantity]`."""
        deviations = values - np.einsum("sp,spq->q", self.weights, values)
        by_shift = np.einsum("sp,spq->sq", self.weights, deviations)
        return float(np.sqrt((by_shift**2).sum(axis=0).max(initial=0) * SHIFTS / (SHIFTS - 1)))

    @property
    def integral_error(self) -> float:
        """The standard error of `log_integral`."""
        return float(self.weights.sum(axis=1).std(ddof=1) * SHIFTS**0.5)


def integrate(log_density: Callable[[Floats], Floats], prior: Proposal) -> Sample | None:
    """None if the density is zero wherever it was tried. The same density always gives the same points."""
    dimensions, rng = len(prior.centre), np.random.default_rng(0)
    proposals, size, pieces = [prior], 16 * (dimensions + 1), 1
    used: list[tuple[int, Proposal]] = []
    tried, heights = np.empty((0, dimensions)), np.empty(0)
    found = None
    while len(tried) < BUDGET * dimensions:
        points = np.hstack([each.place(_shifted(size, dimensions, rng)) for each in proposals])
        logs = log_density(points.reshape(-1, dimensions))
        used += [(size, each) for each in proposals]
        tried, heights = np.vstack([tried, *points]), np.concatenate([heights, logs])
        if logs.max() > -inf:
            logs = logs.reshape(SHIFTS, -1) - _log_mixture([(size, each) for each in proposals], points)
            total = float(np.logaddexp.reduce(logs, axis=None))
            found = Sample(points, np.exp(logs - total), total - log(SHIFTS))
            if _accurate(found):
                break
        if heights.max() == -inf:
            size *= 2
            continue
        weights, tempered = _temper(heights - _log_mixture(used, tried), 6 * dimensions + 6)
        if tempered:  # still closing in on the peak, which takes few points a round
            size = 4 * dimensions
        elif len(proposals) == 1 or size < 8 * dimensions:
            size = 8 * dimensions
        elif found and pieces < _MAX_PIECES and _wasteful(found):
            pieces *= 2  # a curved ridge, or several peaks
        else:
            size = min(2 * size, 128 * dimensions // pieces)
        floor = prior.spread / len(tried) ** (1 / dimensions) if (weights > 0).sum() < 6 * dimensions else 0
        proposals = [prior, *_fit(tried, weights, pieces, floor + prior.spread * 1e-7)]
    return found


def _accurate(sample: Sample) -> bool:
    if _effective(sample.weights) < _LEAST_POINTS or sample.integral_error > TOLERANCE:
        return False
    _, covariance = _moments(np.vstack(list(sample.points)), sample.weights.ravel())
    return sample.error(sample.points / np.sqrt(covariance.diagonal())) < 2 * TOLERANCE


def _wasteful(sample: Sample) -> bool:
    """Whether far fewer points count than would under a single round peak."""
    return bool(_effective(sample.weights) < 0.4 * 0.65 ** sample.points.shape[2] * sample.weights.size)


def _effective(weights: Floats) -> float:
    """The effective sample size."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def _temper(logs: Floats, wanted: float) -> tuple[Floats, bool]:
    """The weights, flattened if need be until that many of them count, and whether they were."""
    logs, power = logs - logs.max(), 1.0
    while _effective(weights := np.exp(power * logs)) < wanted and power > 1e-12:
        power *= 0.7
    return weights, power < 1


def _moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    mean = weights @ points / weights.sum()
    return mean, (points - mean).T * weights @ (points - mean) / weights.sum()


def _fit(points: Floats, weights: Floats, pieces: int, floor: Floats) -> list[Proposal]:
    """Proposals for the weighted points, which are halved along their longest axis into that many pieces."""
    mean, covariance = _moments(points, weights)
    variances, axes = np.linalg.eigh(covariance + floor**2)
    if pieces == 1 or _effective(weights) < 6 * len(mean) + 6:
        # A scale of 0.55 deviations would match the target. Wider is safer, but wasteful in many dimensions.
        return [Proposal(mean, axes * np.sqrt(variances) * (0.65 + 0.7 / len(mean)))]
    beyond = (points - mean) @ axes[:, -1] > 0
    return [each for half in (beyond, ~beyond) for each in _fit(points, weights * half, pieces // 2, floor)]


def _log_mixture(proposals: Sequence[tuple[int, Proposal]], points: Floats) -> Floats:
    """How densely these proposals, each with its number of points, cover each place."""
    return np.asarray(np.logaddexp.reduce([log(size) + each.log_density(points) for size, each in proposals]))


def _shifted(size: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """Copies of a lattice in the unit cube, at random offsets that leave no wide gap along any axis."""
    slots = rng.permuted(np.tile(np.arange(SHIFTS)[:, None], dimensions), axis=0)
    offsets = (rng.integers(size, size=slots.shape) + (slots + rng.random(slots.shape)) / SHIFTS) / size
    return np.asarray(np.clip((_lattice(size, dimensions) + offsets[:, None]) % 1, 1e-12, 1 - 1e-12))


@lru_cache(maxsize=64)
def _lattice(size: int, dimensions: int) -> Floats:
    """The Korobov lattice with the least worst-case error for smooth periodic functions."""

    def points(base: int) -> Floats:
        return np.arange(size)[:, None] * [pow(base, k, size) for k in range(dimensions)] % size / size

    def badness(x: Floats) -> float:
        return float((1 + pi * (x * x - x + 1 / 6)).prod(axis=1).sum())

    return min(map(points, range(1, min(size // 2, 500) + 1)), key=badness)
