"""The statistical learner: probabilistic rules from noisy, busy streams."""

from collections.abc import Sequence

from pydantic import Field

from whyworlds.agents.statistical.discovery import discover
from whyworlds.agents.statistical.memory import Memory
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.events import Event
from whyworlds.core.params import Name
from whyworlds.core.table import EventTable


class Statistical(Agent, kind="statistical"):
    """Learns probabilistic rules, with delays, contexts, preventers and hidden causes, from noisy streams."""

    class Params(Agent.Params):
        require: list[tuple[Name, Name]] = Field(
            default=[], description="[cause, effect] pairs that get a rule however weak the evidence."
        )
        forbid: list[tuple[Name, Name]] = Field(
            default=[], description="[cause, effect] pairs that never get a rule."
        )

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self._memory = Memory(self.clock)

    def observe(self, events: Sequence[Event]) -> None:
        self._memory.add(events)

    def observe_table(self, table: EventTable) -> None:
        self._memory.add_table(table)

    def believe(self, now: int) -> Sequence[Belief]:
        if not self._memory.events:
            return [Rules([])]
        found = discover(Timeline(self._memory.table()), self.params.require, self.params.forbid)
        rules = sorted(found.rules, key=lambda finding: -finding.evidence)
        return [Rules([finding.rule() for finding in rules])]
