"""The baseline that searches anew for every goal."""

from collections import deque
from collections.abc import Generator, Hashable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np
from pydantic import Field

from whyworlds.agents.acting.metric import Metric
from whyworlds.agents.acting.pursuer import Pursuer
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.events import Action
from whyworlds.core.goals import EXPAND, GIVE_UP, Reach, Repeat, Senses, Turn

CELL = 0.5
"""Places that round to the same multiple of this are one node, so that a search of the plane is finite."""


class Node(NamedTuple):
    senses: Senses
    cost: float = 0
    """The length of the path or, under `Repeat`, its number of steps back."""
    gain: float = 0
    parent: "Node | None" = None

    def path(self) -> list[str]:
        node, actions = self, []
        while node.parent:
            actions.append(str(node.senses["action"]))
            node = node.parent
        return actions[::-1]


Ranked = list[tuple[tuple[float, float], Node]]


def _by_gain(goal: Repeat, node: Node, successors: list[Senses]) -> Ranked:
    children = [
        Node(each, node.cost + (goal.never in each), node.gain + goal.progress(each), node)
        for each in successors
    ]
    return [((child.cost, -child.gain), child) for child in children]


class BestFirst(Pursuer, kind="best-first"):
    """Expands the node nearest to the goal, with the world as its model, and then walks the path."""

    class Params(Agent.Params):
        astar: bool = Field(default=False, description="A*: add the cost so far, and find a shortest path.")

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self._path: deque[str] = deque()
        self._search: Generator[Senses, list[Senses], list[str]] | None = None
        self._metric: Metric | None = None
        self._expansions = 0
        self._unreachable = False

    def choose(self, turn: Turn) -> Action:
        disturbed = self._key(turn.before) != self._key(turn.after) if self.last == EXPAND else not turn.cause
        if turn.ended or disturbed:
            self._path.clear()
            self._search = None
        if not self._path:
            try:
                if self._search:
                    node = self._search.send(turn.successors)
                else:
                    self._search = self._find(self.referee.senses)
                    node = next(self._search)
            except StopIteration as found:
                self._search, self._unreachable = None, not found.value
                self._path.extend(found.value or [GIVE_UP])
            else:
                self._expansions += 1
                return Action(EXPAND, node)
        return Action(self._path.popleft())

    def believe(self, now: int) -> Sequence[Belief]:
        return [
            Plan(list(self._path), unreachable=self._unreachable, tallies={"expansions": self._expansions})
        ]

    def _find(self, start: Senses) -> Generator[Senses, list[Senses], list[str]]:
        """Yields each node to expand, and is sent its successors.

        A `Repeat` goal has no distance, so the search ends at the first path that gains anything.
        """
        goal, order = self.referee.goal, count()
        frontier = [((0.0, 0.0), next(order), Node(start))]
        closed: set[Hashable] = set()
        while frontier:
            node = heappop(frontier)[-1]
            if node.parent and (goal.met(node.senses) if isinstance(goal, Reach) else node.gain > 1e-6):
                return node.path()
            if (key := self._key(node.senses)) in closed:
                continue
            closed.add(key)
            successors = yield node.senses
            ranked = (
                self._ranked(goal, node, successors)
                if isinstance(goal, Reach)
                else _by_gain(goal, node, successors)
            )
            for rank, child in ranked:
                heappush(frontier, (rank, next(order), child))
        return []

    def _key(self, senses: Senses) -> Hashable:
        if isinstance(goal := self.referee.goal, Reach):
            return tuple([round(value / CELL) for value in goal.place(senses)])
        return tuple([senses[name] for name in self.briefing.description.senses])

    def _ranked(self, goal: Reach, node: Node, successors: list[Senses]) -> Ranked:
        children = [Node(each, node.cost + goal.cost(node.senses, each), parent=node) for each in successors]
        distances = [float(each[goal.distance]) for each in successors]
        if not self.params.astar:
            return [
                ((distance, child.cost), child) for distance, child in zip(distances, children, strict=True)
            ]
        places = np.array([goal.place(each) for each in successors])
        if not self._metric and (moves := places - goal.place(node.senses)).any(axis=1).all():
            self._metric = Metric(moves)
        bounds = np.array(distances) - goal.within
        if self._metric:
            over_open_ground = self._metric(list(goal.near.values()) - places)
            bounds = np.maximum(bounds, over_open_ground - goal.within * self._metric.stretch)
        # Among equals, the node nearest the goal goes first, which spares A* the many paths of one length.
        return [
            ((round(child.cost + max(bound, 0), 9), distance), child)
            for child, bound, distance in zip(children, bounds.tolist(), distances, strict=True)
        ]
