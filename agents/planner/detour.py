"""The search for a way round obstacles. Its only nodes are corners, joined by straight runs."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from whyworlds.agents.planner.chart import Cell, Chart

HASTE = 1.5
"""The weight of the distance to go, as in weighted A*: fewer nodes, at little cost in length."""


class Node(NamedTuple):
    cell: Cell
    cost: float
    actions: list[str]
    cells: list[Cell]


Legs = Iterator[tuple[float, float, Cell]]
"""From one node, the best first: the estimate of the whole route, the cost so far, and the target."""


class Detour:
    """One search, which goes on from where it stopped each time that the chart proves its route blocked."""

    def __init__(self, chart: Chart, start: Cell, goal: Cell, within: float) -> None:
        self._chart, self._start, self._goal, self._within = chart, start, goal, within
        self._tree: dict[Cell, Node] = {}
        self._targets: set[Cell] = set()
        self._stops: list[Cell] = []
        """A cell of each obstacle that has been in the way. Only their corners are targets, at first."""
        self._near: set[Cell] = set()
        self._frontier: list[tuple[float, float, int, Cell, Node, Legs]] = []
        self._order = count()

    def route(self) -> list[str] | None:
        """A route that no known obstacle blocks, or None if there is none."""
        chart = self._chart
        if not self._tree and (direct := chart.line(self._start, self._goal, self._within)) is not None:
            return direct
        self._mend()
        if (route := self._search()) is None and not chart.blocked <= self._near:
            self._stops = list(chart.blocked)  # a goal is ruled out only by every corner
            self._mend()
            return self._search()
        return route

    def _search(self) -> list[str] | None:
        chart = self._chart
        while self._frontier:
            _, saving, _, cell, node, legs = heappop(self._frontier)
            if self._tree.get(node.cell) is not node:
                continue
            self._queue(node, legs)
            if cell in self._tree or cell not in self._targets:
                continue
            line = chart.line(node.cell, cell, self._within if cell == self._goal else 0)
            if line is None:
                if chart.stop in chart.blocked and chart.stop not in self._near:
                    self._stops.append(chart.stop)
                    self._mend()
                continue
            if chart.apart(cell, self._goal) <= self._within:
                return node.actions + line
            self._expand(Node(cell, -saving, node.actions + line, node.cells + chart.cells(node.cell, line)))
        return None

    def _mend(self) -> None:
        """Cut off the nodes whose ways have turned out blocked, and offer the others the new corners."""
        cut = {cell for cell, node in self._tree.items() if not self._chart.blocked.isdisjoint(node.cells)}
        for cell in cut:
            del self._tree[cell]
        offered, self._near = self._targets - cut, self._chart.surroundings(self._stops)
        self._targets = self._chart.waypoints(self._goal, self._within) & self._near | {self._goal}
        self._all = self._tabled(self._targets)
        if not self._tree:
            self._expand(Node(self._start, 0, [], []))
        elif fresh := self._targets - offered:
            table = self._tabled(fresh)
            for node in self._tree.values():
                self._offer(node, *table)

    def _tabled(self, targets: Collection[Cell]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cells = sorted(targets)
        places = np.array([self._chart.place(cell) for cell in cells])
        return np.array(cells), places, HASTE * self._chart.metric(self._chart.place(self._goal) - places)

    def _expand(self, node: Node) -> None:
        self._chart.expansions += 1
        self._tree[node.cell] = node
        self._offer(node, *self._all)

    def _offer(self, node: Node, cells: np.ndarray, places: np.ndarray, to_go: np.ndarray) -> None:
        costs = node.cost + self._chart.metric(places - self._chart.place(node.cell))
        estimates = (costs + to_go).round(9)
        order = np.lexsort((-costs, estimates))
        self._queue(node, zip(*(column[order].tolist() for column in (estimates, costs, cells)), strict=True))

    def _queue(self, node: Node, legs: Legs) -> None:
        """Only a node's best leg waits in the frontier, and is tested for obstacles when its turn comes."""
        for estimate, cost, cell in legs:
            if cell not in self._tree:
                heappush(self._frontier, (estimate, -cost, next(self._order), cell, node, legs))
                return
