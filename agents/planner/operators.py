"""The planner's operators: rules whose contexts the effective learner finds."""

from collections.abc import Collection, Mapping

import numpy as np

from whyworlds.agents.effective.synchronic import Synchronic
from whyworlds.core.conditions import passes
from whyworlds.core.delays import Delay
from whyworlds.core.embodied import REACTION
from whyworlds.core.goals import Senses
from whyworlds.core.rules import Rule

ANY_ACTION = "Act"
"""The cause in a rule about every action, until the world has shown its own name for one."""


class Operator(Synchronic):
    """An action, one of its effects, and the context in which the one brings about the other."""

    def __init__(self, cause: str, effect: str, incidental: Collection[str] = ()) -> None:
        super().__init__(incidental)
        self.cause, self.effect = cause, effect

    def record(self, states: Senses, worked: bool) -> None:
        (self.confirm if worked else self.refute)(states)

    def applies(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """`predicts` for many states at once, given as a column of values for each sense."""
        anywhere = np.zeros(len(next(iter(columns.values()))), bool)
        for clause in (self.context or [{}]) if self.support else ():
            met = ~np.zeros_like(anywhere)
            for name, test in clause.items():
                values, rows = np.unique(columns[name], return_inverse=True)
                met &= np.array([passes(test, value) for value in values.tolist()])[rows]
            anywhere |= met
        return anywhere

    def rule(self) -> Rule:
        return Rule(
            cause=[self.cause],
            effect=self.effect,
            delay=Delay.fixed(REACTION),
            when=self.context,
            support=self.support or None,
        )


def increment(sense: str, by: float) -> str:
    """The effect that adds to a sense."""
    return f"{sense}{'+' if by > 0 else '-'}={abs(by):.9g}"
