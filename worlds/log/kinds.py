"""The kinds of event in a log: names with their values, measurements, and gaps in those."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from whyworlds.core.errors import InputError
from whyworlds.core.events import Event, is_hidden
from whyworlds.worlds.log.columns import BLANK, MISSING
from whyworlds.worlds.log.rows import Rows

MAX_KINDS = 100_000
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")


def drop_blanks(rows: Rows, names: Sequence[str], values: Sequence[str]) -> list[str]:
    """An event whose only value is a word like NA has none: that is how R and SQL write an empty cell."""
    blank = np.array([value.lower() in BLANK for value in values])[rows["value"]] & np.isnan(rows["number"])
    valued = np.zeros(len(names), bool)
    valued[rows["event"][~blank]] = True
    emptied = ~valued[rows["event"]] & (rows["value"] > 0)
    words = [values[code] for code in np.unique(rows["value"][emptied])]
    rows["value"][emptied] = 0
    return [f"Taken as no value, for events that never have another: {_some(words)}."] * bool(words)


def drop_stamps(rows: Rows, names: Sequence[str], values: Sequence[str]) -> list[str]:
    """Home Assistant gives a button the time of its last press for a state, which would never come twice."""
    stamped = np.array([bool(_STAMP.match(value)) for value in values])[rows["value"]]
    rows["value"][stamped] = 0
    events = [names[code] for code in np.unique(rows["event"][stamped])]
    return [f"Values that are times, taken as no value, for {_some(events)}."] * bool(events)


def visible(names: Sequence[str], notes: list[str]) -> list[str]:
    """What is in a log was seen, so no name may pass for that of a hidden cause."""
    spelt = {name: f"'{name}'" for name in names if is_hidden(name)}
    if spelt:
        notes.append(f"A leading ? marks a hidden cause, so these names get quotes: {_some(spelt)}.")
    return [spelt.get(name, name) for name in names]


def kinds(rows: Rows, names: Sequence[str], values: Sequence[str], notes: list[str]) -> list[Event]:
    """The kinds of event, whose indices replace the columns that they are made of."""
    rows["measured"] = ~np.isnan(rows["number"])
    parts = ("event", "value", "forced", "measured")
    rows["type"], combinations = rows.groups(*parts)
    if len(combinations) > MAX_KINDS:
        mend = "Name columns whose texts repeat, or leave the values out with --set world.value=[]."
        raise InputError(f"the log has over {MAX_KINDS:,} kinds of event", mend)
    for part in parts:
        del rows[part]
    sensors = {name for name, *_, measured in combinations if measured}
    types, mixed = [], []
    gaps: Counter[str] = Counter()
    counts = np.bincount(rows["type"]).tolist()
    for (name, code, forced, measured), count in zip(combinations, counts, strict=True):
        value = values[code]
        gap = name in sensors and not measured and value.lower() in (*MISSING[1:], "inf", "-inf")
        if gap:
            gaps[value] += count
        elif name in sensors and value:
            mixed.append(f"{names[name]}={value}")
        types.append(Event(0, 0.0, names[name], value or None, forced=bool(forced), given=gap))
    if sensors:
        notes.append(
            f"Numbers are measurements for {_some(names[name] for name in sorted(sensors))}. "
            "If they are codes, name the event with --category."
        )
    if gaps:
        notes.append(
            f"Readings that are {_some(gaps)}: {gaps.total():,}. Each is no cause or effect, "
            "and leaves its sensor in no range until the next number."
        )
    spellings = Counter(label.casefold() for label in {event.label for event in types})
    if alike := sorted(label for label, count in spellings.items() if count > 1):
        notes.append(f"Names that differ only in letter case, kept apart: {_some(alike)}.")
    if mixed:
        notes.append(f"Texts among numbers, taken as categories: {_some(mixed)}.")
    return types


def _some(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(map(repr, names[:5])) + f" and {len(names) - 5:,} more" * (len(names) > 5)
