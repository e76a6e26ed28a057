"""What an acting agent is asked to do, and what each of its turns comes to."""

from collections.abc import Iterable, Mapping
from math import dist
from typing import Any, NamedTuple

from pydantic import Field

from whyworlds.core.complaints import validated
from whyworlds.core.events import Event, Value
from whyworlds.core.params import Name, NonNegative, Number, Params

Senses = Mapping[str, Value]

GOAL = "goal"
"""The `given` event that changes the goal: its arguments are the new `near`, or `repeat` and `never`."""
AMOUNT = "amount"
"""The argument that says how much of an event there was, as in how far the robot went."""
EXPAND = "expand"
"""A request for what every action would do in the state whose senses are its arguments. Nothing moves."""
SUCCESSOR = "successor"
"""One answer to `EXPAND`. Its arguments are the `action`, the senses after it, and each event's amount."""
GIVE_UP = "give up"
"""An agent's claim that the goal cannot be reached, which ends the episode."""


class Reach(Params):
    """Bring some senses near to given values, by the shortest path."""

    near: dict[Name, Number] = Field(min_length=1, description="The senses, and their values at the goal.")
    within: NonNegative = Field(description="How near is near enough.")
    distance: Name = Field(description="The sense that tells how far the goal is.")

    def place(self, senses: Senses) -> tuple[float, ...]:
        return tuple([float(senses[name]) for name in self.near])

    def met(self, senses: Senses) -> bool:
        return float(senses[self.distance]) <= self.within

    def cost(self, before: Senses, after: Senses) -> float:
        return dist(self.place(before), self.place(after))


class Repeat(Params):
    """Ho's Fwd(R)^N: as much as possible of one event per step, and none of another."""

    repeat: Name = Field(description="The event to bring about, again and again.")
    never: Name = Field(description="The event to avoid.")
    penalty: NonNegative = Field(default=1, description="What each `never` costs, on top of its amount.")

    def progress(self, amounts: Senses) -> float:
        return float(amounts.get(self.repeat, 0)) - float(amounts.get(self.never, 0))


Goal = Reach | Repeat


def goal_of(data: Mapping[str, Any]) -> Goal:
    """The goal in a world's description."""
    return validated(Reach, dict(data)) if "near" in data else validated(Repeat, dict(data))


def argument_sense(argument: str, action: str) -> str:
    """The sense that tells what argument an action would have if it were taken now, as in RA(F3)."""
    return f"{argument}({action})"


class Turn(NamedTuple):
    """What one action came to."""

    before: Senses
    after: Senses
    """The senses that the action led to, even if another episode has opened since."""
    amounts: Mapping[str, float]
    """The events that had an amount."""
    reward: float
    reached: bool
    """The goal was met, so nothing follows from `after`."""
    ended: bool
    """The episode is over, with the goal met or not."""
    cause: Event | None
    """The action as the world showed it. None if there was none, or if someone else also intervened."""
    successors: list[Senses]


class Referee:
    """Follows the goal and the senses through a world's events, and gives each turn its reward.

    Under `Reach` a turn costs 1, and the one that meets the goal nothing. Under `Repeat` it earns the amount
    of the wanted event, and loses that of the unwanted one and the penalty.
    """

    def __init__(self, goal: Mapping[str, Any]) -> None:
        self.goal = goal_of(goal)
        self.senses: Senses = {}
        """The latest reading of each sense. A turn replaces the mapping and leaves the old one as it is."""

    def judge(self, events: Iterable[Event]) -> Turn:
        """Take in the events since the last turn. The first call takes those of the start."""
        before, goal = self.senses, self.goal
        senses = dict(before)
        after: Senses | None = None
        amounts: dict[str, float] = {}
        forced, successors = [], []
        for event in events:
            # Set-up opens an episode; its readings may come before its marker.
            if event.given and after is None and event.name != SUCCESSOR:
                after = dict(senses)
            if event.value is not None:
                senses[event.variable or event.name] = event.value
            elif event.forced:
                forced.append(event)
            elif event.name == SUCCESSOR and event.args:
                successors.append(event.args)
            elif event.args and AMOUNT in event.args:
                amounts[event.name] = amounts.get(event.name, 0) + float(event.args[AMOUNT])
            if event.name == GOAL and event.args:
                change = {"near": event.args} if isinstance(goal, Reach) else event.args
                self.goal = goal.model_copy(update=change)
        self.senses = senses
        ended = after is not None and bool(before)
        after = after or senses
        if isinstance(goal, Reach):
            reached = bool(before) and goal.met(after)
            reward = reached - 1.0
        else:
            reached, reward = False, goal.progress(amounts) - goal.penalty * (goal.never in amounts)
        cause = forced[0] if len(forced) == 1 else None
        return Turn(before, after, amounts, reward, reached, ended or reached, cause, successors)
