"""What a stretch of events has shown, in the user's names and units, ready to be pooled with more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from whyworlds.core.beliefs import Belief
from whyworlds.core.conditions import Context
from whyworlds.core.delays import Delay
from whyworlds.core.rules import Rule


@dataclass(frozen=True)
class Finding:
    causes: tuple[str, ...]
    effect: str
    delay: tuple[float, float, float]
    support: float
    trials: float
    evidence: float
    prevents: bool = False
    within: float = 0
    when: Context = ()
    burst: bool = False
    """It is no rule: it says how the effect clusters."""

    @property
    def key(self) -> tuple[tuple[str, ...], str, bool, bool]:
        return self.causes, self.effect, self.prevents, self.burst

    @property
    def power(self) -> float:
        return self.support / max(self.trials, 1e-9)

    def continues(self, earlier: Self) -> bool:
        """Whether this is the same rule still, with much the same delay, context and power."""
        overlap = self.delay[0] <= earlier.delay[1] <= self.delay[2]
        states = [{state for clause in each.when for state in clause} for each in (self, earlier)]
        noise = (1 / max(self.trials, 1) + 1 / max(earlier.trials, 1)) ** 0.5
        return overlap and states[0] == states[1] and abs(self.power - earlier.power) < 0.05 + 3 * noise

    def pooled(self, other: Self) -> Self:
        """With the totals of an earlier stretch added."""
        share = other.support / max(self.support + other.support, 1e-9)
        low, mean, high = (a + (b - a) * share for a, b in zip(self.delay, other.delay, strict=True))
        return replace(
            self,
            delay=(low, mean, high),
            support=self.support + other.support,
            trials=self.trials + other.trials,
            evidence=self.evidence + other.evidence,
        )

    def rule(self) -> Rule:
        low, mean, high = (_rounded(max(bound, 0), 6) for bound in self.delay)
        return Rule(
            cause=list(self.causes),
            effect=self.effect,
            prevents=self.prevents,
            delay=Delay(min=min(low, mean), mean=mean, max=max(high, mean)),
            within=_rounded(self.within, 6) if len(self.causes) > 1 else None,
            when=[dict(sorted(clause.items())) for clause in self.when],
            probability=_rounded(min(self.power, 1), 3),
            support=round(self.support),
            evidence=round(self.evidence, 1),
        )


@dataclass(frozen=True)
class Findings:
    rules: Sequence[Finding] = ()
    background: dict[str, float] = field(default_factory=dict)
    exposure: float = 0
    """The time watched, summed over streams."""


@dataclass(frozen=True)
class Rates(Belief):
    """How often each event, and each hidden cause, happens by itself in one stream and one unit of time."""

    background: Mapping[str, float]
    bursts: Sequence[Finding] = ()

    def report(self) -> dict[str, Any]:
        bursts = [
            {"event": each.effect, "repeats": _rounded(each.power, 3), "within": _rounded(each.delay[2], 4)}
            for each in self.bursts
        ]
        background = {label: _rounded(rate, 4) for label, rate in self.background.items()}
        return {"background": background, "bursts": bursts}


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
