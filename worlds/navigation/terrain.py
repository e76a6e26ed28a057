"""The ground that a body moves over: an open plane, or a grid with walls."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import product
from math import cos, dist, inf, sin, tau

import numpy as np

Point = tuple[float, float]
Wall = tuple[int, int, int, int]
"""Two opposite corners, x0, y0, x1, y1. The cells of both belong to the wall."""


class Plane:
    """A force moves the body one unit. At the edge, it slides."""

    def __init__(self, size: int, directions: int) -> None:
        self.size = size
        angles = [tau * index / directions for index in range(directions)]
        self.moves: Sequence[Point] = [(round(cos(angle), 12), round(sin(angle), 12)) for angle in angles]

    def snap(self, point: Point) -> Point:
        return point

    def is_free(self, point: Point) -> bool:
        return True

    def move(self, point: Point, direction: int) -> Point:
        (x, y), (dx, dy) = point, self.moves[direction]
        return min(max(x + dx, 0), self.size), min(max(y + dy, 0), self.size)

    def shortest(self, start: Point, goal: Point, radius: float) -> float:
        """The length of the straight line, which a few directions can only approach."""
        return max(dist(start, goal) - radius, 0)


class Grid(Plane):
    """A force moves the body to the neighbouring cell that lies most nearly that way, if it is free."""

    def __init__(self, size: int, directions: int, walls: Sequence[Wall]) -> None:
        super().__init__(size, directions)
        self.moves = [((dx >= 0.5) - (dx <= -0.5), (dy >= 0.5) - (dy <= -0.5)) for dx, dy in self.moves]
        self.free: set[Point] = set(product(range(size + 1), range(size + 1)))
        for x0, y0, x1, y1 in walls:
            self.free -= set(
                product(range(min(x0, x1), max(x0, x1) + 1), range(min(y0, y1), max(y0, y1) + 1))
            )
        self.clearances = lru_cache(1 << 16)(self._clearances)

    def snap(self, point: Point) -> Point:
        return round(point[0]), round(point[1])

    def is_free(self, point: Point) -> bool:
        return point in self.free

    def move(self, point: Point, direction: int) -> Point:
        (x, y), (dx, dy) = point, self.moves[direction]
        return (x + dx, y + dy) if (x + dx, y + dy) in self.free else point

    def shortest(self, start: Point, goal: Point, radius: float) -> float:
        """Infinite if there is no way."""
        moves = [(dx, dy, dist((0, 0), (dx, dy))) for dx, dy in set(self.moves)]
        lengths = {start: 0.0}
        frontier = [(0.0, 0.0, start)]
        while frontier:
            _, length, point = heappop(frontier)
            if dist(point, goal) <= radius:
                return length
            if length > lengths[point]:
                continue
            for dx, dy, cost in moves:
                after, longer = (point[0] + dx, point[1] + dy), length + cost
                if after in self.free and longer < lengths.get(after, inf) - 1e-9:
                    lengths[after] = longer
                    heappush(frontier, (longer + max(dist(after, goal) - radius, 0), longer, after))
        return inf

    def _clearances(self, point: Point) -> list[int]:
        """How many moves are free in each direction."""
        clearances = []
        for dx, dy in self.moves:
            (x, y), moves = point, 0
            while (x := x + dx, y := y + dy) in self.free:
                moves += 1
            clearances.append(moves)
        return clearances


def obstacles(count: int, size: int, rng: np.random.Generator) -> Iterator[Wall]:
    """Cups, corners and bars: three, two or one of the sides of a random box."""
    for _ in range(count):
        width, height = rng.integers(max(size // 8, 2), max(size // 3, 3), 2, endpoint=True).tolist()
        x0, y0 = int(rng.integers(1, size - width)), int(rng.integers(1, size - height))
        x1, y1 = x0 + width, y0 + height
        sides = [(x0, y0, x1, y0), (x1, y0, x1, y1), (x0, y1, x1, y1), (x0, y0, x0, y1)]
        first = int(rng.integers(4))
        yield from (sides[(first + side) % 4] for side in range(rng.choice([3, 3, 2, 1])))
