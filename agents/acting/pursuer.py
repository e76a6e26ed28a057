"""What the agents that pursue a goal have in common."""

from collections.abc import Sequence

from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.goals import Referee, Turn


class Pursuer(Agent):
    """Subclasses write `choose`, which hears what the last action came to and picks the next."""

    acts = True

    def __init__(self, params: Agent.Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        if briefing.description.goal is None or not briefing.description.actions:
            raise InputError(
                f"'{self.kind}' needs a world with actions and a goal", "Use navigation or crawler."
            )
        self.actions = list(briefing.description.actions)
        self.referee = Referee(briefing.description.goal)
        self.last: str | None = None
        self._events: list[Event] = []

    def observe(self, events: Sequence[Event]) -> None:
        self._events += events

    def act(self, now: int) -> Action | None:
        turn = self.referee.judge(self._events)
        self._events = []
        action = self.choose(turn)
        self.last = action and action.name
        return action

    def choose(self, turn: Turn) -> Action | None:
        raise NotImplementedError
