"""The agent of Ho's section 4."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from whyworlds.agents.acting.pursuer import Pursuer
from whyworlds.agents.planner.gait import Gait
from whyworlds.agents.planner.journey import Journey
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.events import Action
from whyworlds.core.goals import Reach, Turn
from whyworlds.core.params import Count


class Planner(Pursuer, kind="planner"):
    """Learns what its actions do as causal rules, and plans with them."""

    class Params(Agent.Params):
        explore: Annotated[Count, Field(le=10_000)] = Field(
            default=0,
            description="Before it looks for a gait, it tries up to this many new steps, to learn the full "
            "range of each rule.",
        )

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        goal = self.referee.goal
        self._pursuit = (
            Journey(self.actions, briefing.description.senses, self.referee)
            if isinstance(goal, Reach)
            else Gait(self.actions, goal, self.referee, params.explore)
        )

    def choose(self, turn: Turn) -> Action:
        return self._pursuit.choose(self.last, turn)

    def believe(self, now: int) -> Sequence[Belief]:
        return [Rules(self._pursuit.rules()), self._pursuit.plan()]
