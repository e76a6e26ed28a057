"""Reads the events of a recording exactly as they were: nothing is sorted, trimmed or dropped."""

from array import array
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from whyworlds.core.clock import Clock
from whyworlds.core.complaints import validated
from whyworlds.core.conditions import StateValue
from whyworlds.core.errors import InputError, RunError
from whyworlds.core.events import Event, is_hidden
from whyworlds.core.params import Name, Params
from whyworlds.core.table import EventTable


class _Type(Params):
    """What is left of a line without its time, its stream and a measurement's number."""

    event: Name
    value: str | None = None
    args: dict[str, StateValue] | None = None
    forced: bool = False
    hidden: bool = False
    given: bool = False
    variable: str | None = None


def read_recorded(path: Path, clock: Clock) -> tuple[EventTable, int]:
    """The visible events, and how many hidden ones were withheld."""
    ticks, codes, places, numbers = array("q"), array("i"), array("i"), array("d")
    types: list[Event] = []
    known: dict[str, int] = {}
    streams: dict[str, int] = {}
    hidden = place = 0
    try:
        with path.open("rb") as file:
            for place, line in enumerate(file, 1):  # noqa: B007
                if line.isspace():
                    continue
                row = from_json(line, allow_inf_nan=False)
                time, stream = row.pop("time"), str(row.pop("stream", ""))
                tick = row.pop("tick") if "tick" in row else clock.ticks(time)
                number = row.pop("value") if isinstance(row.get("value"), int | float) else nan
                if (code := known.get(key := repr(row))) is None:
                    code = known[key] = _add(row, types)
                if ticks and tick < ticks[-1]:
                    raise ValueError("it is earlier than the line before")
                if code < 0:
                    hidden += 1
                    continue
                ticks.append(tick)
                codes.append(code)
                places.append(streams.setdefault(stream, len(streams)))
                numbers.append(number)
    except OSError as error:
        raise InputError(f"cannot read it ({error.strerror})", "Check the path.", where=str(path)) from None
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RunError) as error:
        mend = "Record the run again, or move the file out of the recording to read it as a plain log."
        raise InputError(f"this is not a recorded event ({error})", mend, where=f"{path}:{place}") from None
    table = EventTable(
        clock,
        types,
        list(streams),
        np.asarray(ticks),
        np.asarray(codes),
        np.asarray(places),
        np.asarray(numbers),
    )
    return table, hidden


def _add(row: dict[str, Any], types: list[Event]) -> int:
    """The index of a new type of event; -1 for a hidden one, which no table holds."""
    new = validated(_Type, row)
    if new.hidden or is_hidden(new.event):
        return -1
    types.append(
        Event(0, 0.0, new.event, new.value, new.args, "", new.forced, False, new.given, new.variable)
    )
    return len(types) - 1
