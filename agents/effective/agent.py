"""Ho's learner as an agent."""

from collections.abc import Sequence
from math import inf
from typing import Annotated

from pydantic import Field

from whyworlds.agents.effective.memory import Memory
from whyworlds.agents.effective.review import Review, review
from whyworlds.agents.effective.timeline import Timeline
from whyworlds.agents.effective.trials import Evidence
from whyworlds.agents.effective.wording import rules
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.clock import LAST_TICK
from whyworlds.core.errors import InputError
from whyworlds.core.events import Event
from whyworlds.core.params import Count, NonNegative

REVIEW_EVERY = 1024
"""Events between lasting reviews, or a quarter of the memory if that is more."""


class Effective(Agent, kind="effective"):
    """Ho's effective causal learning: deterministic rules, with delays and contexts, from two instances."""

    class Params(Agent.Params):
        instances: Annotated[Count, Field(ge=1, le=100)] = Field(
            default=2,
            description="How many consistent instances make a rule: more in a busy world, 1 if desperate.",
        )
        tolerance: NonNegative = Field(
            default=0, description="How much earlier or later than its usual delay an effect may come."
        )

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        if params.tolerance * self.clock.rate > LAST_TICK >> 16:
            raise InputError(
                "this is too many ticks", "Set a lower tolerance or a longer `tick`.", path=("tolerance",)
            )
        self._tolerance = self.clock.ticks(params.tolerance)
        self._memory = Memory()
        self._settled = Review()
        self._reviewed = 0
        """The rows of the memory that `_settled` has taken in."""
        self._belief = Rules([])
        self._fresh_for: tuple[float, float] = (-inf, inf)
        """The ticks between which `_belief` stands."""

    def observe(self, events: Sequence[Event]) -> None:
        memory = self._memory
        memory.extend(events)
        self._fresh_for = (inf, inf)
        if len(memory) - self._reviewed >= max(REVIEW_EVERY, len(memory) >> 2):
            self._settled, _ = self._review(memory.tick[-1], lasting=True)
            self._memory = memory.faded()
            self._reviewed = len(self._memory)

    def believe(self, now: int) -> list[Rules]:
        if not self._fresh_for[0] <= now < self._fresh_for[1]:
            found, next_due = self._review(now, lasting=False)
            self._belief, self._fresh_for = (
                Rules(rules(found, self._memory.sets, self.clock)),
                (now, next_due),
            )
        return [self._belief]

    def _review(self, now: int, lasting: bool) -> tuple[Review, float]:
        timeline = Timeline(self._memory, self._tolerance)
        evidence = Evidence(timeline, self.params.instances, now, lasting, self._settled.by_link())
        return review(evidence, self._reviewed), timeline.next_due
