"""Random streams keyed by name, so that adding one never disturbs another."""

from collections.abc import Callable, Iterator
from hashlib import shake_128
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray


class _Keyed(ISpawnableSeedSequence):
    """Hashes a text into a generator's state, several times faster than `SeedSequence` mixes numbers."""

    def __init__(self, key: str) -> None:
        self._key, self._children = key, 0

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        return np.frombuffer(shake_128(self._key.encode()).digest(8 * n_words), dtype, n_words)

    def spawn(self, n_children: int) -> list[Self]:
        self._children += n_children
        return [type(self)(f"{self._key}\0{self._children - index}") for index in range(n_children)]


def generator(seed: int, name: str) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(_Keyed(f"{seed}/{name}")))  # type: ignore[arg-type]


def one_by_one(draw: Callable[[int], NDArray[Any]]) -> Callable[[], Any]:
    """Single draws at a twentieth of numpy's cost, from blocks that grow with use."""

    def blocks() -> Iterator[list[Any]]:
        size = 16
        while True:
            yield draw(size).tolist()
            size = min(4 * size, 1024)

    return chain.from_iterable(blocks()).__next__
