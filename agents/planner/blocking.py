"""Learning what blocks a move, and so seeing an obstacle before touching it."""

from whyworlds.agents.acting.arguments import Arguments
from whyworlds.agents.planner.operators import ANY_ACTION, Operator, increment
from whyworlds.core.goals import Senses
from whyworlds.core.rules import Rule


class Blocking:
    """In the navigation world it finds F -> Blocked when OD=0, and F -> OD-=1."""

    def __init__(self, arguments: Arguments) -> None:
        self._arguments = arguments
        self._countdowns = list(arguments.names)
        """The arguments that each move has so far lowered by one."""
        self.seen = False
        """Whether any move has failed."""
        self._moves = 0
        self._instances: list[tuple[Senses, bool]] = []
        self._operator = Operator(ANY_ACTION, "Blocked")

    def moved(self, before: Senses, action: str, after: Senses) -> None:
        if not (senses := self._arguments.senses.get(action)):
            return
        self._moves += 1
        kept = [
            name
            for name in self._countdowns
            if not isinstance(value := before[senses[name]], str) and after.get(senses[name]) == value - 1
        ]
        if kept != self._countdowns:
            self._countdowns = kept
            self._relearn()

    def run_out(self, senses: Senses, action: str) -> tuple[str, int] | None:
        """A sense that this action counts down, and after how many moves it would be zero."""
        for name in self._countdowns if self._moves and action in self._arguments.senses else ():
            sense = self._arguments.senses[action][name]
            return sense, round(float(senses[sense]))
        return None

    def record(self, senses: Senses, action: str, blocked: bool) -> None:
        self.seen |= blocked
        own = self._arguments.senses.get(action, {})
        if not any(own.get(name) in senses for name in self._countdowns):
            return  # nothing that it senses here could tell why
        self._instances.append((self._arguments.states(senses, action), blocked))
        if len(self._instances) == 1:
            self._relearn()
        else:
            self._operator.record(*self._instances[-1])

    def free_moves(self, senses: Senses) -> dict[str, int]:
        """By chaining the two rules, how often each action can be repeated before it is blocked."""
        match self._operator.context:
            case [clause] if self._moves and len(clause) == 1:
                ((name, end),) = clause.items()
                if name in self._countdowns and isinstance(end, int | float):
                    counts = {action: senses.get(own[name]) for action, own in self._arguments.senses.items()}
                    return {action: round(float(n) - end) for action, n in counts.items() if n is not None}
        return {}

    def rules(self, cause: str) -> list[Rule]:
        if not self._operator.support:
            return []
        blocks = self._operator.rule().model_copy(update={"cause": [cause]})
        return [blocks] + [
            blocks.model_copy(update={"effect": increment(name, -1), "when": [], "support": self._moves})
            for name in (self._countdowns if self._moves else ())
        ]

    def _relearn(self) -> None:
        """What counts down is suspected first; any other sense enters only if it must."""
        names = {name for states, _ in self._instances[:1] for name in states}
        self._operator = Operator(ANY_ACTION, "Blocked", names - set(self._countdowns))
        for instance in self._instances:
            self._operator.record(*instance)
