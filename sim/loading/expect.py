"""A scenario's `expect`: checks on the report, by dotted path."""

import json
from collections.abc import Mapping
from math import isclose
from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Field, Tag

from whyworlds.core.complaints import validated
from whyworlds.core.conditions import Range
from whyworlds.core.errors import InputError, suggest
from whyworlds.core.params import Count, NonNegative, Number, Params, listed


class Check(Params):
    """Tests on a number or on a list. A plain value in its place must simply be equal."""

    near: Number | None = Field(default=None, description="The number is this, give or take `within`.")
    within: NonNegative = 1e-6
    min: Number | None = None
    max: Number | None = None
    above: Number | None = None
    below: Number | None = None
    has: Annotated[list[Any], BeforeValidator(listed)] = Field(
        default=[], description="Each pattern fits some item."
    )
    lacks: Annotated[list[Any], BeforeValidator(listed)] = Field(
        default=[], description="No pattern fits any item."
    )
    count: Count | None = Field(default=None, description="The length of the list.")

    def passes(self, found: Any) -> bool:
        bounds = self.model_dump(include={"min", "max", "above", "below"}, exclude_none=True)
        numeric = bounds or self.near is not None
        if isinstance(found, list):
            return (
                not numeric
                and self.count in (None, len(found))
                and all(any(fits(pattern, item) for item in found) for pattern in self.has)
                and not any(fits(pattern, item) for pattern in self.lacks for item in found)
            )
        return (
            isinstance(found, int | float)
            and not (self.has or self.lacks or self.count is not None)
            and (self.near is None or abs(found - self.near) <= self.within)
            and Range.model_construct(**bounds).holds(found)
        )


Expected = Annotated[
    Annotated[Check, Tag("<check>")] | Annotated[str | bool | int | float | list[Any], Tag("<value>")],
    Discriminator(lambda value: "<check>" if isinstance(value, dict | Check) else "<value>"),
]


def fits(pattern: Any, found: Any) -> bool:
    """A mapping fits one that has at least its keys; set against anything else, it is a `Check`."""
    if isinstance(pattern, Check):
        return pattern.passes(found)
    if isinstance(pattern, dict) and isinstance(found, dict):
        return all(key in found and fits(inner, found[key]) for key, inner in pattern.items())
    if isinstance(pattern, dict):
        return pattern.keys() <= Check.model_fields.keys() and validated(Check, pattern).passes(found)
    if isinstance(pattern, list):
        return isinstance(found, list) and len(pattern) == len(found) and all(map(fits, pattern, found))
    if isinstance(pattern, int | float) and isinstance(found, int | float):
        return isclose(pattern, found, abs_tol=1e-12)
    return bool(pattern == found)


def verdicts(expect: Mapping[str, Expected], report: Mapping[str, Any]) -> list[dict[str, Any]]:
    results = []
    for path, expected in expect.items():
        wanted = expected.model_dump(exclude_defaults=True) if isinstance(expected, Check) else expected
        try:
            found = _follow(report, path)
            passed, detail = fits(expected, found), f"found {json.dumps(found, ensure_ascii=False)[:300]}"
        except InputError as error:
            passed, detail = False, str(error)
        results.append(
            {"path": path, "expected": wanted, "passed": passed} | ({} if passed else {"why": detail})
        )
    return results


def _follow(found: Any, path: str) -> Any:
    for key in path.split("."):
        if isinstance(found, list):
            found = {str(index): item for index, item in enumerate(found)}
        if not isinstance(found, dict) or key not in found:
            raise InputError(
                f"the report has no '{key}' there", suggest(key, found if isinstance(found, dict) else ())
            )
        found = found[key]
    return found
