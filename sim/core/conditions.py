"""The contexts of rules: an OR of ANDs of tests on states and on a cause's arguments."""

import re
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from whyworlds.core.errors import InputError
from whyworlds.core.events import Value
from whyworlds.core.params import Number, Params


def _value(value: Any) -> Value:
    if isinstance(value, bool):
        return str(value).lower()  # as a log spells it
    if isinstance(value, str) or (isinstance(value, int | float) and isfinite(value)):
        return value
    raise InputError(f"a value must be text or a finite number, but is {value!r}", "Write, say, on or 21.5.")


StateValue = Annotated[str | int | float, BeforeValidator(_value)]


class Not(Params):
    """Any value but this one."""

    model_config = ConfigDict(populate_by_name=True)
    value: StateValue = Field(validation_alias="not", serialization_alias="not")


class Range(Params):
    """A number within bounds: `min` and `max` include theirs, `above` and `below` do not."""

    min: Number | None = None
    max: Number | None = None
    above: Number | None = None
    below: Number | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        lows = [bound for bound in (self.min, self.above) if bound is not None]
        highs = [bound for bound in (self.max, self.below) if bound is not None]
        if not lows + highs or (lows and highs and not self.holds((max(lows) + min(highs)) / 2)):
            raise InputError("no number is in this range", "Give a lower bound, a higher bound, or both.")
        return self

    def holds(self, x: float) -> bool:
        return (
            (self.min is None or x >= self.min)
            and (self.max is None or x <= self.max)
            and (self.above is None or x > self.above)
            and (self.below is None or x < self.below)
        )


def _form(test: Any) -> str:
    if isinstance(test, dict):
        return "<not>" if "not" in test else "<range>"
    return "<not>" if isinstance(test, Not) else "<range>" if isinstance(test, Range) else "<value>"


Test = Annotated[
    Annotated[StateValue, Tag("<value>")] | Annotated[Not, Tag("<not>")] | Annotated[Range, Tag("<range>")],
    Discriminator(_form),
]
Context = Sequence[Mapping[str, Test]]


def passes(test: Test, value: Value | None) -> bool:
    """A state that has not been seen yet meets no condition."""
    if value is None:
        return False
    if isinstance(test, Range):
        return not isinstance(value, str) and test.holds(value)
    return value != test.value if isinstance(test, Not) else value == test


def holds(context: Context, states: Mapping[str, Value]) -> bool:
    return not context or any(
        all(passes(test, states.get(name)) for name, test in clause.items()) for clause in context
    )


def show_value(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"


def show_test(name: str, test: Test) -> str:
    if isinstance(test, Range):
        lows = [(bound, sign) for bound, sign in ((test.min, "<="), (test.above, "<")) if bound is not None]
        highs = [(bound, sign) for bound, sign in ((test.max, "<="), (test.below, "<")) if bound is not None]
        if not highs:
            return name + "".join(f" {sign.replace('<', '>')} {bound:.6g}" for bound, sign in lows)
        before = "".join(f"{bound:.6g} {sign} " for bound, sign in lows)
        return before + name + "".join(f" {sign} {bound:.6g}" for bound, sign in highs)
    if isinstance(test, Not):
        return f"not {show_test(name, test.value)}"
    if isinstance(test, str) and re.fullmatch(r"\w+\(.+\)", name):
        # Ho's predicates: At(12) = L2 reads At(12, L2), and Tch(A, FL) = true reads Tch(A, FL).
        return {"true": name, "false": f"not {name}"}.get(test, f"{name[:-1]}, {test})")
    return f"{name}={show_value(test)}"


def show_context(context: Context) -> str:
    """The context in words, with what every clause shares taken out in front: A and (B or C)."""
    clauses = [[show_test(name, test) for name, test in clause.items()] for clause in context]
    if not clauses or not all(clauses):
        return ""
    shared = [test for test in clauses[0] if all(test in clause for clause in clauses)]
    rests = [[test for test in clause if test not in shared] for clause in clauses]
    if not all(rests):
        return " and ".join(shared)
    either = " or ".join(rest[0] if len(rest) == 1 else f"({' and '.join(rest)})" for rest in rests)
    return " and ".join([*shared, f"({either})"]) if shared else either
