"""The obstacles found so far, and their corners."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, compress, permutations, product
from math import hypot

import numpy as np

from whyworlds.agents.acting.metric import Metric

Cell = int
"""A place on a grid, packed so that adding a move is adding two numbers."""
Move = tuple[int, ...]

SPAN = 1 << 16


def pack(place: Sequence[float]) -> Cell:
    return sum(round(value) * SPAN**axis for axis, value in enumerate(place))


@cache
def unpack(cell: Cell, axes: int) -> Move:
    first = (cell + SPAN // 2) % SPAN - SPAN // 2
    return (first, *unpack((cell - first) // SPAN, axes - 1)) if axes else ()


class Chart:
    """Every cell is taken to be free until it is found blocked."""

    def __init__(self) -> None:
        self.blocked: set[Cell] = set()
        self.free: set[Cell] = set()
        """The cells that the rules have shown to be free."""
        self.expansions = 0
        self.lines = 0
        """How many straight runs it has followed in its head."""
        self.stop: Cell = 0
        """Where the latest run that failed came to an end."""
        self.moves: dict[str, Move] = {}
        self.steps: dict[str, Cell] = {}

    def add_moves(self, moves: Mapping[str, Move]) -> None:
        """What some actions add to a place. It must know one before it can be asked anything."""
        if moves.keys() <= self.moves.keys():
            return
        self.moves |= moves
        self.steps = {action: pack(move) for action, move in self.moves.items()}
        self._axes = len(next(iter(moves.values())))
        self.metric = Metric(self.moves.values())
        self._vectors = np.array(list(self.moves.values()))
        self._lengths = np.linalg.norm(self._vectors, axis=1)
        self._around = [pack(offset) for offset in product((-1, 0, 1), repeat=self._axes)]
        self._corners: set[Cell] = set()
        self._unsorted = {cell + offset for cell in self.blocked for offset in self._around}
        """Cells that may have become corners, or ceased to be."""
        self._aim = cache(self._first_moves)
        self._turns = cache(self._is_corner)

    def mark(self, cell: Cell, free_moves: Mapping[str, int]) -> None:
        """From this cell, each of these actions can be repeated so often, and is then blocked."""
        for action, step in self.steps.items():
            if action in free_moves:
                end = cell + (free_moves[action] + 1) * step
                self.free.update(range(cell, end, step))
                if end not in self.blocked:
                    self.blocked.add(end)
                    self._unsorted.update([end + offset for offset in self._around])

    def cells(self, start: Cell, actions: Iterable[str]) -> list[Cell]:
        return list(accumulate(map(self.steps.__getitem__, actions), initial=start))

    def elsewhere(self, start: Cell, visited: set[Cell]) -> list[str] | None:
        """The way to the nearest cell that is not among `visited`."""
        ways: dict[Cell, list[str]] = {start: []}
        for cell in (cells := [start]):
            if cell not in visited:
                return ways[cell]
            self.expansions += 1
            for action, step in self.steps.items():
                if cell + step not in ways and cell + step not in self.blocked:
                    ways[cell + step] = [*ways[cell], action]
                    cells.append(cell + step)
        return None

    def place(self, cell: Cell) -> Move:
        return unpack(cell, self._axes)

    def waypoints(self, goal: Cell, within: float) -> set[Cell]:
        """The goal, the corners and, where a wall cuts through the goal, the cells of it beside the wall."""
        for cell in self._unsorted:
            walls = frozenset([offset for offset in self._around if cell + offset in self.blocked])
            (self._corners.add if self._turns(walls) else self._corners.discard)(cell)
        self._unsorted.clear()
        near = [cell for cell in self.blocked if self.apart(cell, goal) <= within + 2]
        beside = {cell + offset for cell in near for offset in self._around} - self.blocked
        return {goal} | self._corners | {cell for cell in beside if self.apart(cell, goal) <= within}

    def surroundings(self, cells: Iterable[Cell]) -> set[Cell]:
        """The whole of each obstacle that one of these cells is part of, and the cells beside it."""
        found = set(walls := [cell for cell in cells if cell in self.blocked])
        for cell in walls:
            fresh = {cell + offset for offset in self._around} - found
            found |= fresh
            walls += fresh & self.blocked
        return found

    def _is_corner(self, walls: frozenset[Cell]) -> bool:
        """Whether, among these blocked neighbours, a cell joins two free ones that no run does."""
        free = set(self.steps.values()) - walls
        return 0 not in walls and any(
            a + self.steps[action] in walls for a, b in permutations(free, 2) for action in self._aim(b - a)
        )

    def line(self, cell: Cell, target: Cell, within: float) -> list[str] | None:
        """The actions that head straight for a target, or None if they run into an obstacle."""
        self.lines += 1
        actions: list[str] = []
        most = sum(map(abs, self.place(target - cell)))  # with some moves unknown, it may never get there
        while cell != target and not (within and self.apart(cell, target) <= within):
            actions.append(action := self._aim(target - cell)[0])
            cell += self.steps[action]
            if cell in self.blocked or len(actions) > most:
                self.stop = cell
                return None
        return actions

    def _first_moves(self, offset: Cell) -> list[str]:
        """The longest moves that start a shortest way, so that a run keeps to one action while it can."""
        totals = self._lengths + self.metric(self.place(offset) - self._vectors) - 1e-6 * self._lengths
        return list(compress(self.moves, totals < totals.min() + 1e-9))

    def apart(self, cell: Cell, other: Cell) -> float:
        return hypot(*unpack(cell - other, self._axes))
