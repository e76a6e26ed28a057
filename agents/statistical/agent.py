"""The statistical learner: probabilistic rules from noisy, busy streams."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator
from threadpoolctl import threadpool_limits

from whyworlds.agents.statistical.discovery import Discovery
from whyworlds.agents.statistical.findings import Finding, Findings, Rates
from whyworlds.agents.statistical.ledger import Ledger
from whyworlds.agents.statistical.memory import Memory, census, excerpts, last_states
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.errors import InputError
from whyworlds.core.events import Event, is_hidden
from whyworlds.core.params import Count, Name
from whyworlds.core.table import EventTable

RARE = 20
"""A type that comes less often than this in one stretch is also judged over many."""


class Statistical(Agent, kind="statistical"):
    """Learns probabilistic rules, with delays, contexts, preventers and hidden causes, from noisy streams."""

    class Params(Agent.Params):
        require: list[tuple[Name, Name]] = Field(
            default=[], description="[cause, effect] pairs that get a rule however weak the evidence."
        )
        forbid: list[tuple[Name, Name]] = Field(
            default=[], description="[cause, effect] pairs that never get a rule."
        )
        memory: Annotated[Count, Field(ge=1000, le=20_000_000)] = Field(
            default=1_000_000,
            description="How many events are held. Older ones live on in the rules' totals.",
        )

        @model_validator(mode="after")
        def _consistent(self) -> Self:
            for index, (cause, effect) in enumerate(self.require):
                if (cause, effect) in self.forbid:
                    problem = f"{cause} -> {effect} is both required and forbidden"
                    raise InputError(problem, "Remove it from one list.", path=("require", index))
            return self

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self._recent, self._rare = Memory(self.clock), Memory(self.clock)
        self._ledger = Ledger()
        self._beliefs: Sequence[Belief] | None = None

    def observe(self, events: Sequence[Event]) -> None:
        self._recent.add(events)
        self._make_room()

    def observe_table(self, table: EventTable) -> None:
        start = 0
        while start < len(table):
            last = table.tick[min(start + self.params.memory // 4, len(table) - 1)]
            stop = int(table.tick.searchsorted(last, "right"))
            self._recent.add_table(table[start:stop])
            self._make_room()
            start = stop

    def believe(self, now: int) -> Sequence[Belief]:
        if self._beliefs is None:
            recent = self._recent.table()
            ledger = self._ledger.updated(self._discover(recent), census(recent))
            found = [entry.finding for entry in ledger.entries]
            self._beliefs = _beliefs(found + self._of_rare_causes(recent, found), ledger.background)
        return self._beliefs

    def _make_room(self) -> None:
        """Learn from the oldest stretch and forget it. Where it ends depends on the events alone."""
        self._beliefs, size = None, self.params.memory
        while self._recent.rows > size:
            table = self._recent.table()
            cut = int(table.tick.searchsorted(table.tick[size * 3 // 4], "right"))
            old = table[:cut]
            counts = census(old)
            self._ledger = self._ledger.updated(self._discover(old), counts)
            self._rare.add_table(excerpts(old, _rare(counts)))
            self._rare = Memory(self.clock, self._rare.table()[-size // 4 :])
            self._recent = Memory(self.clock, last_states(old)[-size // 8 :], table[cut:])

    def _discover(self, table: EventTable) -> Findings:
        if not census(table):
            return Findings()
        with threadpool_limits(1, "blas"):  # on thousands of small products, threads cost more than they save
            return Discovery(Timeline(table), self.params.require, self.params.forbid).findings()

    def _of_rare_causes(self, recent: EventTable, found: Sequence[Finding]) -> list[Finding]:
        """The rules that only the surroundings of a rare type, gathered over the whole log, can show."""
        if not self._rare.rows:
            return []
        counts, gathered = census(recent), self._rare.table()
        table = Memory(self.clock, gathered, excerpts(recent, _rare(counts))).table()
        known = {finding.key for finding in found}
        return [
            finding
            for finding in self._discover(table).rules
            if finding.key not in known and not finding.prevents
            if all(counts[cause] < RARE and not is_hidden(cause) for cause in finding.causes)
        ]


def _rare(counts: Counter[str]) -> set[str]:
    return {label for label, count in counts.items() if count < RARE}


def _beliefs(findings: Sequence[Finding], background: dict[str, float]) -> tuple[Rules, Rates]:
    """The strongest first, with the hidden causes numbered in that order."""
    ranked = sorted(findings, key=lambda finding: -finding.evidence)
    hidden = dict.fromkeys(cause for finding in ranked for cause in finding.causes if is_hidden(cause))
    names = {name: f"?{number}" for number, name in enumerate(hidden, 1)}
    renamed = (
        replace(each, causes=tuple(names.get(cause, cause) for cause in each.causes)) for each in ranked
    )
    rates = {names.get(label, label): rate for label, rate in background.items()}
    bursts = [finding for finding in ranked if finding.burst]
    return Rules([finding.rule() for finding in renamed if not finding.burst]), Rates(rates, bursts)
