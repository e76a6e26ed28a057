"""Random streams keyed by name, so that adding one never disturbs another."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray


def generator(seed: int, name: str) -> np.random.Generator:
    return np.random.Generator(
        np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(int.from_bytes(name.encode()),)))
    )


def one_by_one(draw: Callable[[int], NDArray[Any]]) -> Callable[[], Any]:
    """Single draws at a twentieth of numpy's cost, from blocks that grow with use."""

    def blocks() -> Iterator[list[Any]]:
        size = 16
        while True:
            yield draw(size).tolist()
            size = min(4 * size, 1024)

    return chain.from_iterable(blocks()).__next__
