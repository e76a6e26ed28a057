"""What a stretch of events has shown, in the user's names and units, ready to be pooled with more."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from whyworlds.core.conditions import Context
from whyworlds.core.delays import TAIL, Delay
from whyworlds.core.rules import Rule

SHARES = np.array([TAIL, 1 - TAIL])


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

    def pooled(self, other: Self) -> Self:
        """With the counts of another stretch added, and the context of the better informed one."""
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
        low, mean, high = (_rounded(bound, 6) for bound in self.delay)
        return Rule(
            cause=list(self.causes),
            effect=self.effect,
            prevents=self.prevents,
            delay=Delay(min=min(low, mean), mean=mean, max=max(high, mean)),
            within=_rounded(self.within, 6) if len(self.causes) > 1 else None,
            when=[dict(sorted(clause.items())) for clause in self.when],
            probability=_rounded(min(self.support / max(self.trials, 1e-9), 1), 3),
            support=round(self.support),
            evidence=round(self.evidence, 1),
        )


@dataclass(frozen=True)
class Findings:
    rules: Sequence[Finding] = ()
    background: dict[str, float] = field(default_factory=dict)
    """How often each type happens by itself, in one stream and one unit of time."""


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
