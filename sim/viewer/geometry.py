"""Points and boxes, in a canvas's units, with y downwards."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: Point, w: float, h: float) -> "Box":
        return cls(centre[0] - w / 2, centre[1] - h / 2, w, h)

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    def at(self, across: float, down: float) -> Point:
        return self.x + self.w * across, self.y + self.h * down

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def touches(self, other: "Box") -> bool:
        return (
            self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom
        )

    def inset(self, across: float, down: float | None = None) -> "Box":
        down = across if down is None else down
        return Box(self.x + across, self.y + down, self.w - 2 * across, self.h - 2 * down)

    def cut_top(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        """The strip that is cut off, and what is left. The other cuts give the same."""
        return self._replace(h=height), Box(self.x, self.y + height + gap, self.w, self.h - height - gap)

    def cut_bottom(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        return self.cut_top(self.h - height - gap, gap)[::-1]

    def cut_left(self, width: float, gap: float = 0) -> tuple["Box", "Box"]:
        return self._replace(w=width), Box(self.x + width + gap, self.y, self.w - width - gap, self.h)

    def cut_right(self, width: float, gap: float = 0) -> tuple["Box", "Box"]:
        return self.cut_left(self.w - width - gap, gap)[::-1]

    def grid(self, columns: int, rows: int = 1, gap: float = 0) -> list["Box"]:
        """Equal cells, row by row."""
        w, h = (self.w + gap) / columns, (self.h + gap) / rows
        return [
            Box(self.x + column * w, self.y + row * h, w - gap, h - gap)
            for row in range(rows)
            for column in range(columns)
        ]

    def tiles(self, count: int, most: Point, gap: float = 0) -> list["Box"]:
        """`count` centred cells, as near to the size `most` as will fit."""

        def share(columns: int) -> float:
            w, h = (self.w + gap) / columns, (self.h + gap) / math.ceil(count / columns)
            return min((w - gap) / most[0], (h - gap) / most[1], 1)

        if not count:
            return []
        rows = math.ceil(count / max(range(count, 0, -1), key=share))
        columns = math.ceil(count / rows)
        w, h = min(self.w, columns * (most[0] + gap) - gap), min(self.h, rows * (most[1] + gap) - gap)
        cells = Box.around(self.centre, w, h).grid(columns, rows, gap)[:count]
        full, shift = columns * (rows - 1), (columns * rows - count) * (w + gap) / columns / 2
        return cells[:full] + [cell._replace(x=cell.x + shift) for cell in cells[full:]]


class Map:
    """Fits a world's coordinates, with y upwards, into a box. Call it to place a point."""

    def __init__(self, points: Iterable[Point], box: Box, margin: float = 0, most: float = math.inf) -> None:
        xs, ys = zip(*points, strict=True)
        w, h = max(xs) - min(xs) + 2 * margin, max(ys) - min(ys) + 2 * margin
        self.unit = min(box.w / (w or 1), box.h / (h or 1), most)
        """The length on the canvas of one unit of the world."""
        self._x = box.centre[0] - self.unit * (min(xs) + max(xs)) / 2
        self._y = box.centre[1] + self.unit * (min(ys) + max(ys)) / 2

    def __call__(self, point: Point) -> Point:
        return self._x + self.unit * point[0], self._y - self.unit * point[1]

    def back(self, point: Point) -> Point:
        return (point[0] - self._x) / self.unit, (self._y - point[1]) / self.unit


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def towards(start: Point, end: Point, distance: float) -> Point:
    return between(start, end, distance / (math.dist(start, end) or 1))


def polar(centre: Point, radius: float, angle: float) -> Point:
    """The angle is in radians, anticlockwise from the right."""
    return centre[0] + radius * math.cos(angle), centre[1] - radius * math.sin(angle)


def arc(start: Point, end: Point, bend: float) -> list[Point]:
    """A curve whose middle lies `bend` to the left of the straight way."""
    if not bend:
        return [start, end]
    heading = math.atan2(start[1] - end[1], end[0] - start[0])
    pull = polar(between(start, end, 0.5), 2 * bend, heading + math.pi / 2)
    shares = [step / 12 for step in range(13)]
    return [between(between(start, pull, share), between(pull, end, share), share) for share in shares]


def ease(share: float) -> float:
    """From 0 to 1, quickly at first, so that a movement shows in its very first frame."""
    return 1 - (1 - min(max(share, 0), 1)) ** 3
