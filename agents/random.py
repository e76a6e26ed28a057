"""The baseline that learns nothing."""

from collections.abc import Sequence

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs import Belief
from whyworlds.core.events import Action, Event


class Random(Agent, kind="random"):
    """Takes any of the world's actions with equal chance."""

    acts = True

    def observe(self, events: Sequence[Event]) -> None:
        pass

    def act(self, now: int) -> Action | None:
        actions = self.briefing.description.actions
        self.done = not actions
        return Action(actions[int(self.rng.integers(len(actions)))]) if actions else None

    def believe(self, now: int) -> Sequence[Belief]:
        return ()
