"""What the reinforcement learners have in common: each combination of senses is a state of its own."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from whyworlds.agents.acting.arguments import Arguments
from whyworlds.agents.acting.pursuer import Pursuer
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.errors import require_known
from whyworlds.core.events import Action, Value
from whyworlds.core.goals import Reach, Repeat, Senses, Turn
from whyworlds.core.params import Name, NonNegative, Number
from whyworlds.core.seeds import one_by_one

Discount = Annotated[Number, Field(gt=0, le=0.99999)]
Reward = Annotated[Number, Field(ge=-1e9, le=1e9)]


class Tabular(Pursuer):
    """Subclasses write `forget`, `learn`, `pick` and `gait`, over numbered states and actions."""

    class Params(Agent.Params):
        senses: list[Name] | None = Field(
            default=None,
            description="The senses that make up a state. By default, on the way to a place, those "
            "about an action, such as RA(F0); otherwise all.",
        )
        penalty: NonNegative | None = Field(
            default=None,
            description="The extra cost of a step back. Without it, the goal's own.",
        )

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        for index, name in enumerate(params.senses or ()):
            require_known(name, briefing.description.senses, "sense", "senses", index)
        self._goal = self.referee.goal
        senses = briefing.description.senses
        relative = Arguments(self.actions, senses).all if isinstance(self._goal, Reach) else []
        self.senses = params.senses or relative or senses
        # A table for one gait is no use for its opposite, nor one of bare places for another goal.
        self._lasting = isinstance(self._goal, Reach) and bool(params.senses or relative)
        self.states: dict[tuple[Value, ...], int] = {}
        self.state = 0
        self.uniform = one_by_one(self.rng.random)
        self.forget()

    def forget(self) -> None:
        raise NotImplementedError

    def learn(self, state: int, action: int, reward: float, after: int | None) -> None:
        """`after` is None if the goal was met."""
        raise NotImplementedError

    def pick(self, state: int) -> int:
        raise NotImplementedError

    def gait(self) -> list[tuple[int, int]]:
        """The states and actions of the cycle that it would settle into if it stopped exploring."""
        raise NotImplementedError

    def any_of(self, actions: Sequence[int]) -> int:
        return actions[int(self.uniform() * len(actions))]

    def choose(self, turn: Turn) -> Action:
        if turn.cause and self.last:
            after = None if turn.reached else self._number(turn.after)
            self.learn(self.state, self.actions.index(self.last), self._reward(turn), after)
        if self.referee.goal != self._goal and not self._lasting:
            self._goal, self.states = self.referee.goal, {}
            self.forget()
        self.state = self._number(self.referee.senses)
        return Action(self.actions[self.pick(self.state)])

    def believe(self, now: int) -> Sequence[Belief]:
        gait = self.gait() if self.states and isinstance(self._goal, Repeat) else []
        start = dict(zip(self.senses, list(self.states)[gait[0][0]], strict=True)) if gait else {}
        actions = [self.actions[action] for _, action in gait]
        return [Plan(gait=actions, start=start, tallies={"states": len(self.states)})]

    def _reward(self, turn: Turn) -> float:
        """The goal's reward, shaped by the distance gained, or with the learner's own penalty."""
        goal, penalty = self._goal, self.params.penalty
        if isinstance(goal, Reach):
            return turn.reward + float(turn.before[goal.distance]) - float(turn.after[goal.distance])
        if penalty is None:
            return turn.reward
        return goal.progress(turn.amounts) - penalty * (goal.never in turn.amounts)

    def _number(self, senses: Senses) -> int:
        return self.states.setdefault(tuple([senses[name] for name in self.senses]), len(self.states))
