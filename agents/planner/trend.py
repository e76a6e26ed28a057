"""How a measurement varies over the poses, carried beyond those that have been visited."""

from itertools import product

import numpy as np

SCALES = (3, 6, 12, 24, 48, 96)
"""The lengths, in steps, over which a trend may bend."""
INTERACTIONS = (1e-4, 0.05)
"""How much the effect of one joint may depend on the others."""
MOST_POINTS = 150


def trend(
    points: np.ndarray, values: np.ndarray, doubts: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The expected value at each query and its standard error. `doubts` are the values' relative errors.

    This is Gaussian process regression. It leans to a sum of one smooth term for each joint, which is the
    quantitative form of dropping a sense from a context: what one joint does was seen at one position of the
    others, and is taken to hold at all of them.
    """
    points, values, doubts = (each[-MOST_POINTS:] for each in (points, values, doubts))
    noise, gaps = np.diag(doubts**2 + 1e-8), _gaps(points, points)

    def misfit(setting: tuple[float, float]) -> float:
        covariance = _kernel(gaps, *setting) + noise
        energy = values @ np.linalg.solve(covariance, values)
        return float(len(values) * np.log(energy + 1e-300) + np.linalg.slogdet(covariance)[1])

    setting = (
        min(product(SCALES, INTERACTIONS), key=misfit) if len(values) > 3 else (SCALES[1], INTERACTIONS[1])
    )
    whiten = np.linalg.inv(np.linalg.cholesky(_kernel(gaps, *setting) + noise))
    seen, shared = whiten @ values, whiten @ _kernel(_gaps(points, queries), *setting)
    unexplained = _kernel(gaps[:, :1, :1], *setting).item() - (shared**2).sum(axis=0)
    return seen @ shared, np.sqrt(np.maximum(unexplained, 0) * (seen**2).mean())


def _gaps(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(rows.T[:, :, None] - columns.T[:, None, :]))


def _kernel(gaps: np.ndarray, scale: float, interaction: float) -> np.ndarray:
    nearness = np.exp(-0.5 * (np.arange(gaps.max() + 1) / scale) ** 2)[gaps]
    return np.asarray(nearness.mean(axis=0) + interaction * nearness.prod(axis=0))
