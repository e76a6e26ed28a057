"""What an agent is: it sees events, holds beliefs at every moment, and may act."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from whyworlds.core import params as declared
from whyworlds.core.beliefs import Belief
from whyworlds.core.clock import Clock
from whyworlds.core.events import Action, Event
from whyworlds.core.registry import Registry
from whyworlds.core.seeds import generator
from whyworlds.core.world import Description

if TYPE_CHECKING:
    from whyworlds.core.table import EventTable


@dataclass(slots=True)
class Briefing:
    """All that an agent has before the first event."""

    name: str
    description: Description
    clock: Clock
    seed: int = 0


class Agent:
    """Subclass as `class Counter(Agent, kind="counter")`, declare `Params`, write `observe` and `believe`.

    The constructor may raise `InputError` for parameters that do not fit the world's description.
    """

    class Params(declared.Params):
        pass

    kind: ClassVar[str]
    acts: ClassVar[bool] = False
    """An agent that acts gets a copy of the world to itself."""
    done = False
    """Set by an acting agent that wants no more turns, which ends its run."""

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls.kind = kind
            AGENTS.add(kind, cls)

    def __init__(self, params: Params, briefing: Briefing) -> None:
        self.params = params
        self.briefing = briefing
        self.clock = briefing.clock

    def observe(self, events: Sequence[Event]) -> None:
        """Take in the visible events of one tick. Other subscribers share the list, so leave it as it is."""
        raise NotImplementedError

    def observe_table(self, table: "EventTable") -> None:
        """Take in many whole ticks at once, to the same effect as `observe`. Override it for speed."""
        for events in table.by_tick():
            self.observe(events)

    def believe(self, now: int) -> Sequence[Belief]:
        """The beliefs at tick `now`, given silence since the last event. It must not alter later beliefs."""
        raise NotImplementedError

    def act(self, now: int) -> Action | None:
        """Choose the action for the turn at tick `now`, or None to let it pass."""
        return None

    @cached_property
    def rng(self) -> np.random.Generator:
        return generator(self.briefing.seed, f"agent/{self.briefing.name}")


AGENTS: Registry[type[Agent]] = Registry("agent", "whyworlds.agents")
