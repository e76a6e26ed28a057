"""The one rule language: a world's law, a learner's belief and a planner's operator are all a `Rule`."""

import re
from functools import lru_cache
from math import sin, tau
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from whyworlds.core.conditions import StateValue, Test, show_context
from whyworlds.core.delays import Delay
from whyworlds.core.errors import InputError
from whyworlds.core.events import Value
from whyworlds.core.params import Count, Name, NonNegative, Number, Params, Positive, Probability, listed

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")


class Term(NamedTuple):
    """A cause or an effect, taken apart: `press` emits, `lamp=on` sets, and `level+=1` increments."""

    name: str
    value: Value | None = None
    increment: float | None = None

    @classmethod
    @lru_cache(maxsize=4096)
    def parse(cls, label: str) -> "Term":
        name, _, value = (part.strip() for part in label.partition("="))
        if not (name and value):
            return cls(label)
        if not _NUMBER.fullmatch(value):
            return cls(name, value)
        if name[-1] in "+-":
            return cls(name[:-1].strip(), increment=float(value) * (1 if name[-1] == "+" else -1))
        return cls(name, float(value))


class Rule(Params):
    """A cause, after a delay and in a context, produces or prevents an effect."""

    cause: Annotated[list[Name], Field(min_length=1), BeforeValidator(listed)] = Field(
        description="An event, or several that must all fall `within` a window."
    )
    effect: Name = Field(description="`ring` emits an event, `lamp=on` sets a state, `level+=1` adds to one.")
    prevents: bool = Field(default=False, description="The cause suppresses the effect instead.")
    delay: Delay = Field(
        default_factory=lambda: Delay.fixed(1),
        description="From the last cause to the effect; 1 unless given. For a preventer, the window in "
        "which the effect is suppressed, where a number d means 0 to d.",
    )
    within: NonNegative | None = Field(
        default=None,
        description="The window for a conjunction of causes. Without it they must be simultaneous.",
    )
    when: Annotated[list[dict[str, Test]], BeforeValidator(listed)] = Field(
        default=[], description="The context: an OR of ANDs of tests on states. `[]` means always."
    )
    probability: Probability = Field(
        default=1.0, description="Causal power: the chance that the cause does its work."
    )
    since: NonNegative | None = Field(
        default=None, description="A world's rule answers causes from this time on."
    )
    until: NonNegative | None = Field(
        default=None, description="A world's rule answers causes before this time."
    )
    support: Count | None = Field(default=None, description="Learned: how many times the cause did its work.")
    evidence: Number | None = Field(
        default=None, description="Learned: the log-likelihood that the rule gains."
    )
    implied: bool = Field(default=False, description="Learned: it follows from a chain of other rules.")

    @model_validator(mode="after")
    def _in_force_some_time(self) -> Self:
        if self.since is not None and self.until is not None and self.since >= self.until:
            raise InputError("this rule is never in force", "Put `since` before `until`.", path=("until",))
        return self

    @property
    def window(self) -> tuple[float, float]:
        """When the effect is due after the cause or, for a preventer, when it is suppressed."""
        low, _, high = self.delay.summary
        return (0 if self.prevents and self.delay.is_fixed else low), high

    def in_force(self, time: float) -> bool:
        return (self.since or 0) <= time and (self.until is None or time < self.until)

    def report(self) -> dict[str, Any]:
        """The rule as reports give it, and as an `objects` world takes it back."""
        data = self.model_dump(
            by_alias=True, exclude_none=True, exclude=None if self.implied else {"implied"}
        )
        return data | {"delay": dict(zip(("min", "mean", "max"), self.delay.summary, strict=True))}

    def __str__(self) -> str:
        """Ho's notation: App(12, L2) -> App(13, L3) after 2 when At(11, L1)."""
        low, high = self.window
        arrow, lead = ("-|", "from") if self.prevents else ("->", "after")
        parts = [" and ".join(self.cause)]
        if self.within:
            parts.append(f"(within {self.within:.4g})")
        parts += [
            arrow,
            self.effect,
            f"after {low:.6g}" if low == high else f"{lead} {low:.4g} to {high:.4g}",
        ]
        if context := show_context(self.when):
            parts.append(f"when {context}")
        if self.probability < 1:
            parts.append(f"with probability {self.probability:.2f}")
        return " ".join(parts)


class Drift(Params):
    """A state that changes by itself, to another of its `values` or to a number from `min` to `max`."""

    values: Annotated[list[StateValue], Field(min_length=1)] | None = None
    min: Number | None = None
    max: Number | None = None
    rate: NonNegative = Field(default=0.1, description="Changes per unit of time.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        ranged = self.min is not None and self.max is not None and self.min < self.max
        if ranged == (self.values is not None):
            raise InputError("a changing state needs one form", "Give `values`, or a `min` below a `max`.")
        return self


class Rhythm(Params):
    """Day and night: every background rate is multiplied by 1 + depth sin(2 pi t / period)."""

    period: Positive
    depth: Probability = 0.8

    def level(self, time: float) -> float:
        return 1 + self.depth * sin(tau * time / self.period)


class RuleSet(Params):
    """Rules with all else that it takes to run them as a world."""

    rules: list[Rule] = Field(default=[], description="The laws.")
    background: dict[str, NonNegative] = Field(
        default={}, description="Events that happen by themselves, with their rates per unit of time."
    )
    rhythm: Rhythm | None = Field(default=None, description="A cycle that all background rates follow.")
    initial: dict[str, StateValue] = Field(default={}, description="The states at the start.")
    states: dict[str, Drift] = Field(default={}, description="The states that change by themselves.")
