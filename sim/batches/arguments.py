"""Lays a batch's arguments over the scenario's own `sweep`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError
from whyworlds.loading.source import parse
from whyworlds.loading.sweep import MAX_CONDITIONS, Sweep

Axes = Mapping[str, Any] | Iterable[str]
"""Values by dotted path, or `PATH=A,B,C` texts as on the command line."""

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?:/(\d+))?")
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)


def combined(own: Sweep, fixed: Iterable[str], grid: Axes, sample: Axes, **options: Any) -> Sweep:
    """An argument takes the place of what the scenario says of the same path; `fixed` paths are not swept."""
    if isinstance(options["curves"], str):
        options["curves"] = _values(options["curves"], "--curves")
    axes = {"grid": _axes(grid, "--sweep"), "sample": _axes(sample, "--sample")}
    stated = {key: plain(value) for key, value in (options | axes).items() if value is not None}
    try:
        given = validated(Sweep, stated)
    except InputError as error:
        key, *rest = error.path
        option = {"grid": "sweep", "plots": "plot"}.get(str(key), key)
        raise InputError(error.cause, error.mend, where=f"--{option}", path=tuple(rest)) from None
    taken = {*fixed, *given.grid, *given.sample}
    update = {key: getattr(given, key) for key in stated}
    for key in axes:
        update[key] = {path: v for path, v in getattr(own, key).items() if path not in taken} | update[key]
    return own.model_copy(update=update)


def plain(value: Any) -> Any:
    """As JSON data, so that arrays, ranges and tuples are all lists."""

    def convert(other: Any) -> Any:
        if hasattr(other, "tolist"):
            return other.tolist()
        if isinstance(other, set | frozenset):
            return sorted(other)
        return list(other) if isinstance(other, Iterable) else str(other)

    return json.loads(json.dumps(value, default=convert))


def _axes(axes: Axes, option: str) -> Mapping[str, Any]:
    if isinstance(axes, Mapping):
        return axes
    found = {}
    for text in [axes] if isinstance(axes, str) else axes:
        path, equals, values = (part.strip() for part in text.partition("="))
        if not (equals and path):
            raise InputError(
                "this is not PATH=A,B,C", "Write, say, world.alpha=0.2,0.4.", where=f"{option} {text}"
            )
        if path in found:
            raise InputError("it is given twice", "List all its values once.", where=f"{option} {path}")
        found[path] = _values(values, f"{option} {path}", drawn=option == "--sample")
    return found


def _values(text: str, where: str, drawn: bool = False) -> Any:
    if match := _RANGE.fullmatch(text):
        low, high = float(match[1]), float(match[2])
        if drawn or match[3]:
            return {"min": low, "max": high} | ({"steps": int(match[3])} if match[3] else {})
        if not (low.is_integer() and high.is_integer() and high - low < MAX_CONDITIONS):
            raise InputError("the range needs a number of steps", f"Write, say, {text}/5.", where=where)
        return range(int(low), int(high) + 1)
    items = [item.strip() for item in _split(text)]
    if not all(items):
        cause = "a value is missing" if any(items) else "the sweep is empty"
        raise InputError(cause, "Give values with one comma between them, as in 1,2,3.", where=where)
    return [parse(item, where)[0] for item in items]


def _split(text: str) -> Iterator[str]:
    """At the commas that are outside brackets and quotes."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "," and depth <= 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]
