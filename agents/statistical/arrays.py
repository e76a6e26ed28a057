"""The array operations that every part of the search shares."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
TINY = 1e-30
_GOLDEN = (5**0.5 - 1) / 2


def pairs(causes: Floats, effects: Floats, low: float, high: float) -> tuple[Ints, Ints]:
    """The indices of every cause and effect with `low <= effect - cause < high`. Effects are sorted."""
    first = effects.searchsorted(causes + low)
    counts = effects.searchsorted(causes + high) - first
    return np.arange(len(causes)).repeat(counts), runs(first, counts)


def runs(first: Ints, counts: Ints) -> Ints:
    """The ranges from each `first`, of each length, one after another."""
    indices: Ints = (first - counts.cumsum() + counts).repeat(counts)
    indices += np.arange(len(indices))
    return indices


def count_between(times: Floats, low: Floats, high: Floats) -> Ints:
    return times.searchsorted(high) - times.searchsorted(low)


def within(spells: Floats, moments: Floats) -> Mask:
    """Whether each moment is in one of these sorted rows of a start and an end."""
    return np.asarray(spells.ravel().searchsorted(moments) % 2 == 1)


def totals(index: Ints, weights: Floats, size: int) -> Floats:
    return np.bincount(index, weights, size).astype(np.float64, copy=False)


def scattered(size: int) -> Floats:
    """Numbers that fill the unit interval evenly and follow no rhythm: sampling without a seed."""
    return np.arange(0.5, size) * _GOLDEN % 1


def sample(size: int, most: int) -> Ints:
    """At most `most` sorted indices, one from each equal part of `size`."""
    if size <= most:
        return np.arange(size)
    return ((np.arange(most) + scattered(most)) * (size / most)).astype(np.int64)


def surprise(observed: ArrayLike, expected: ArrayLike) -> Floats:
    """The Poisson log-likelihood ratio of a count against its expectation, negative for a shortfall."""
    seen, due = np.maximum(observed, TINY), np.maximum(expected, TINY)
    return np.asarray(np.copysign(seen * (np.log(seen) - np.log(due)) - seen + due, seen - due))
