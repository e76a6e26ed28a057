"""The least that a way can cost when only some moves are possible: the heuristic of every search here."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike


class Metric:
    """The length of the shortest way over open ground. For a king's moves, it is the octile distance."""

    def __init__(self, moves: Iterable[Sequence[float]]) -> None:
        vectors = np.array(sorted({tuple(move) for move in moves}), float)
        ways = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        # By duality it is the greatest of some linear functions, none of which overprices any move.
        bases = np.array([*combinations(ways, ways.shape[1])]).reshape(-1, ways.shape[1], ways.shape[1])
        bases = bases[np.abs(np.linalg.det(bases)) > 1e-9]
        prices = np.vstack([np.linalg.solve(bases, np.ones(ways.shape[1])), ways])
        self._prices = prices[(prices @ ways.T).max(axis=1) <= 1 + 1e-9].T
        self.stretch = float(np.linalg.norm(self._prices, axis=0).max())
        """The most by which it exceeds the straight line."""

    def __call__(self, offsets: ArrayLike) -> np.ndarray:
        return np.asarray((np.asarray(offsets) @ self._prices).max(axis=-1))
