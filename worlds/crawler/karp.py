"""The speed of the best gait, exactly: Karp's maximum mean cycle."""

from collections.abc import Iterator
from itertools import islice

import numpy as np


def best_mean(successors: np.ndarray, gains: np.ndarray) -> float:
    """Both are indexed by action and state; a gain of minus infinity forbids a step. No cycle gives 0.

    The table of best walks is computed twice, a row at a time, so that memory stays linear.
    """
    states = successors.shape[1]

    def best_walks() -> Iterator[np.ndarray]:
        totals = np.zeros(states)
        while True:
            yield totals
            totals = (gains + totals[successors]).max(axis=0)

    longest = next(islice(best_walks(), states, None))
    endless = np.isfinite(longest)
    means = np.full(endless.sum(), np.inf)
    for length, totals in zip(range(states), best_walks(), strict=False):
        np.minimum(means, (longest[endless] - totals[endless]) / (states - length), out=means)
    return round(float(means.max(initial=0)), 12)
