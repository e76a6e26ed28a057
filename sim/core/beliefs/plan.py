"""What an acting agent means to do, and what it has cost to find."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.events import Value
from whyworlds.core.world import Truth


def chunks(actions: Sequence[str]) -> list[tuple[str, int]]:
    """Each run of one action, with its length."""
    return [(action, len(list(run))) for action, run in groupby(actions)]


def show_actions(actions: Sequence[str]) -> str:
    """Ho's notation for repetition: F0^4, F1."""
    return ", ".join(action if times == 1 else f"{action}^{times}" for action, times in chunks(actions))


@dataclass(frozen=True)
class Plan(Belief):
    actions: Sequence[str] = ()
    """What it will do next."""
    gait: Sequence[str] = ()
    """The cycle of actions that it would repeat if it stopped exploring now."""
    start: Mapping[str, Value] = field(default_factory=dict)
    """The senses where the gait begins and ends."""
    route: Sequence[Sequence[float]] = ()
    """The places that it means to pass, in the senses that the goal names."""
    blocked: Sequence[Sequence[float]] = ()
    """The places that it believes cannot be entered."""
    unreachable: bool = False
    """It has concluded that the latest goal cannot be met."""
    notes: Sequence[str] = ()
    """What it has found out and why it acts as it does, a line each."""
    tallies: Mapping[str, float] = field(default_factory=dict)
    """Counts of its own work, such as `expansions`."""

    def report(self) -> dict[str, Any]:
        plan = {"actions": list(self.actions), "gait": list(self.gait), "start": dict(self.start)}
        return {"plan": plan | {"unreachable": self.unreachable, "notes": list(self.notes)}}

    def score(self, truth: Truth) -> dict[str, float]:
        return dict(self.tallies)

    def lines(self) -> list[str]:
        lines = list(self.notes)
        if self.gait:
            lines.append(f"Gait: ({show_actions(self.gait)})^N")
        if self.actions:
            lines.append(f"Next: {show_actions(self.actions)}")
        if self.unreachable:
            lines.append("The goal is unreachable.")
        return lines

    def sections(self, truth: Truth) -> Sequence[Section]:
        return [Section("Plan", (), [[line] for line in lines])] if (lines := self.lines()) else ()
