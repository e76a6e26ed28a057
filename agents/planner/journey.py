"""Pursuing a goal that is a place: by the heading rule in the open, and by the chart among obstacles."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence

from whyworlds.agents.acting.arguments import Arguments
from whyworlds.agents.planner.blocking import Blocking
from whyworlds.agents.planner.chart import Cell, Chart, pack, unpack
from whyworlds.agents.planner.detour import Detour
from whyworlds.agents.planner.heading import INSTANCES, Heading
from whyworlds.agents.planner.operators import ANY_ACTION, Operator, increment
from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.events import Action
from whyworlds.core.goals import EXPAND, GIVE_UP, Reach, Referee, Senses, Turn
from whyworlds.core.rules import Rule


def _whole(*places: Iterable[float]) -> bool:
    return all(value == round(value) for place in places for value in place)


class Journey:
    """It expands a node only where its rules have nothing to say."""

    def __init__(self, actions: Sequence[str], senses: Sequence[str], referee: Referee) -> None:
        self._actions, self._referee = actions, referee
        self._arguments = arguments = Arguments(actions, senses)
        self._heading = Heading(arguments, self._goal)
        self._blocking = Blocking(arguments)
        self._chart = Chart()
        self._cause = ANY_ACTION
        self._node: Senses = {}
        """What it knows of the node that it last asked to have expanded."""
        self._visited: set[Cell] = set()
        self._idle = Counter[str]()
        """How often each action has done nothing in the open."""
        self._route: deque[str] = deque()
        self._detour: Detour | None = None
        self._place: Cell = 0
        """Where the rest of the route starts."""
        self._expansions = 0
        self._on_grid = True
        self._tested = self._checked = self._unreachable = False

    def choose(self, last: str | None, turn: Turn) -> Action:
        senses, best = self._referee.senses, None
        self._unreachable = False
        self._on_grid &= _whole(self._goal.place(senses), self._goal.near.values())
        moved = not turn.before or self._goal.place(turn.before) != self._goal.place(senses)
        if last != EXPAND or turn.ended or moved:
            self._detour = None
        if turn.ended or (moved if last == EXPAND else not turn.cause):
            self._route.clear()
        elif last == EXPAND:
            best = self._expanded(turn.successors)
        elif last and turn.cause:
            if not moved:
                self._route.clear()
                return self._expand(senses)  # the rules failed here, so here it searches
            self._cause = turn.cause.name
            self._blocking.moved(turn.before, last, senses)
        if self._on_grid and self._blocking.seen:
            return self._by_chart(senses)
        if best and self._on_grid and not self._tested and (end := self._blocking.run_out(senses, best)):
            # An experiment: what happens where the countdown ends?
            self._tested, (sense, moves) = True, end
            there = pack(self._goal.place(senses)) + moves * self._chart.steps[best]
            return self._expand({**self._senses(there), sense: 0})
        action = best or self._heading.choose(senses)
        return Action(action) if action else self._expand(senses)

    def rules(self) -> list[Rule]:
        rules = self._heading.rules(self._cause) + self._blocking.rules(self._cause)
        for action, move in self._chart.moves.items() if self._on_grid and self._blocking.seen else ():
            changes = zip(self._goal.near, move, strict=True)
            rules += [Operator(action, increment(sense, by)).rule() for sense, by in changes if by]
        return rules

    def plan(self) -> Plan:
        chart, axes = self._chart, len(self._goal.near)
        return Plan(
            list(self._route),
            route=[unpack(cell, axes) for cell in chart.cells(self._place, self._route) if self._route],
            blocked=[unpack(cell, axes) for cell in sorted(chart.blocked)],
            unreachable=self._unreachable,
            notes=self._heading.notes(self._cause),
            tallies={"expansions": self._expansions + chart.expansions, "lines": chart.lines},
        )

    @property
    def _goal(self) -> Reach:
        assert isinstance(self._referee.goal, Reach)
        return self._referee.goal

    def _senses(self, cell: Cell) -> Senses:
        return dict(zip(self._goal.near, unpack(cell, len(self._goal.near)), strict=True))

    def _expand(self, node: Senses) -> Action:
        self._expansions += 1
        self._node = node
        return Action(EXPAND, node)

    def _expanded(self, successors: Sequence[Senses]) -> str | None:
        """Learn from what every action would do at the node. If the body is there, return the best one."""
        goal, node, chart = self._goal, self._node, self._chart
        origin = goal.place(node)
        present = goal.distance in node and origin == goal.place(self._referee.senses)
        places = {str(each["action"]): goal.place(each) for each in successors}
        self._on_grid &= _whole(origin, *places.values())
        moved = {action: place for action, place in places.items() if place != origin}
        if self._on_grid:
            known = len(chart.moves)
            chart.add_moves(
                {action: unpack(pack(place) - pack(origin), len(place)) for action, place in moved.items()}
            )
            self._detour = self._detour if len(chart.moves) == known else None
            chart.mark(pack(origin), dict.fromkeys(places.keys() - moved, 0))
            self._visited.add(pack(origin))
            if len(moved) == len(chart.moves) >= 2 * len(origin):
                self._idle.update(places.keys() - moved.keys() - self._arguments.senses.keys())
        progress = {}
        for action, successor in zip(places, successors, strict=True):
            if action in moved or action in chart.moves or not self._idle[action]:
                self._blocking.record(node, action, action not in moved)
            if present and action in moved:
                self._blocking.moved(node, action, successor)
                nearer = float(node[goal.distance]) - float(successor[goal.distance])
                progress[action] = nearer / goal.cost(node, successor) if self._on_grid else nearer
        for successor in successors if self._on_grid else ():
            chart.mark(pack(goal.place(successor)), self._blocking.free_moves(successor))
        if present:
            self._heading.learn(node, progress, self._expansions)
        return max(progress, key=progress.__getitem__, default=None)

    def _by_chart(self, senses: Senses) -> Action:
        """Plan as if all that is unseen were free, and look along the route before setting out on it."""
        chart, here = self._chart, pack(self._goal.place(senses))
        if not (self._route and self._checked):
            free = self._blocking.free_moves(senses)
            unlearned = [
                each for each in self._actions if each not in chart.moves and self._idle[each] < INSTANCES
            ]
            if here not in self._visited and any(free.get(action, 1) for action in unlearned):
                return self._expand(senses)
            self._visited.add(here)
            chart.mark(here, free)
            if chart.moves and not (self._route and chart.blocked.isdisjoint(chart.cells(here, self._route))):
                goal = pack([*self._goal.near.values()])
                self._detour = self._detour or Detour(chart, here, goal, self._goal.within)
                route = self._detour.route()
                if route is None and unlearned:  # no goal is ruled out until it knows what every action does
                    route = chart.elsewhere(here, self._visited)
                self._route = deque(route or ())
            if not self._route:
                self._unreachable = True
                return Action(GIVE_UP)
            self._place, cells = here, chart.cells(here, self._route)
            unseen = [at for at, cell in enumerate(cells) if cell not in chart.free] if free else []
            self._checked = not unseen
            if unseen:
                return self._expand(self._senses(cells[unseen[0] - 1]))
        self._place += chart.steps[self._route[0]]
        return Action(self._route.popleft())
