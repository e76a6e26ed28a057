"""Ho's section 4.1: learning which action best-first search would choose, so as to stop searching."""

from collections.abc import Mapping

from whyworlds.agents.acting.arguments import Arguments
from whyworlds.agents.planner.operators import ANY_ACTION, Operator
from whyworlds.core.conditions import show_context, show_value
from whyworlds.core.goals import Reach, Senses
from whyworlds.core.rules import Rule

INSTANCES = 2
"""How many expansions make an experience: Ho's dual instance consideration."""


class Heading:
    """The context of the action that brings the goal nearest."""

    def __init__(self, arguments: Arguments, goal: Reach) -> None:
        self._arguments = arguments
        self._slots = [
            *dict.fromkeys(name.partition("(")[0] for name in goal.near),
            goal.distance,
            *arguments.names,
        ]
        self._operator = Operator(ANY_ACTION, f"Nearest({goal.distance})")
        self._pending: list[Senses] = []
        self._versions: list[tuple[int, Rule]] = []
        """Each form that the rule has had, and after how many expansions."""

    def choose(self, senses: Senses) -> str | None:
        """The one action that the rule picks, or None if it is time to search."""
        if self._pending or not self._operator.support:
            return None
        (clause,) = self._operator.context or [{}]
        actions = list(self._arguments.senses.items())
        for name, value in clause.items():
            actions = [(action, own) for action, own in actions if senses[own.get(name, name)] == value]
        return actions[0][0] if len(actions) == 1 else None

    def learn(self, senses: Senses, progress: Mapping[str, float], expansions: int) -> None:
        """Take in an expansion: how much nearer each action would bring the goal."""
        ranked = sorted(progress, key=progress.__getitem__, reverse=True)
        blocked = len(ranked) < 2 or self._arguments.senses.keys() - progress.keys()
        if blocked or not self._arguments.names or progress[ranked[0]] - progress[ranked[1]] < 1e-9:
            return  # with a tie or a blocked move, the best action proves nothing
        self._pending.append(self._arguments.states(senses, ranked[0]))
        if len(self._pending) == INSTANCES:
            for states in self._pending:
                self._operator.confirm(states)
            self._pending = []
            self._versions.append((expansions, self._operator.rule()))

    def rules(self, cause: str) -> list[Rule]:
        return [rule.model_copy(update={"cause": [cause]}) for _, rule in self._versions[-1:]]

    def notes(self, cause: str) -> list[str]:
        return [f"After {count} expansions: {self._notation(cause, rule)}" for count, rule in self._versions]

    def _notation(self, cause: str, rule: Rule) -> str:
        """F(*, *, A3, 0), with a slot for each of the goal's senses and each argument."""
        (clause,) = rule.when or [{}]
        slots: dict[str, list[str]] = {slot: [] for slot in self._slots}
        others = {}
        for name, value in clause.items():
            slot, _, part = name.partition("(")
            if slot in slots and isinstance(value, str | int | float):
                slots[slot].append(f"{part[:-1]}=" * bool(part) + show_value(value))
            else:
                others[name] = value
        shown = ", ".join(" ".join(values) or "*" for values in slots.values())
        return f"{cause}({shown})" + (f" when {show_context([others])}" if others else "")
