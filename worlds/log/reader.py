"""Reads a user's log, and says what became of every row."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.errors import InputError, require_known
from whyworlds.core.table import EventTable
from whyworlds.core.world import Setting
from whyworlds.tables import Coded, Table, literal, number, open_table
from whyworlds.worlds.log.columns import MISSING, Columns, Reading, joined
from whyworlds.worlds.log.kinds import drop_blanks, drop_stamps, kinds, visible
from whyworlds.worlds.log.rows import Rows, in_order, ties
from whyworlds.worlds.log.spans import OFF, ON, add_ends
from whyworlds.worlds.log.times import NO_TIME, Times
from whyworlds.worlds.log.timing import times_in

if TYPE_CHECKING:
    from pandas import DataFrame

_DAY = 86_400
_TRUE = ("true", "t", "yes", "y", "1", "1.0")
_FALSE = ("false", "f", "no", "n", "0", "0.0", *MISSING)


class Read(NamedTuple):
    events: EventTable
    notes: list[str]
    origin: str | None
    """The date at time 0, if the log has dates."""


def read_log(source: "Path | DataFrame", reading: Reading, setting: Setting) -> Read:
    with open_table(source, reading.headings(), reading.encoding) as table:
        columns = Columns.of(table, reading)
        table.notes.append(columns.note(table))
        rows, texts, times = _fetch(table, columns, reading, setting)
        _leave_out(table, rows)
    notes, names, values = table.notes, texts["event"], [*texts["value"]]
    for name in reading.categories:
        require_known(name, ["*", *names[1:]], "event", "categories")
    notes += drop_blanks(rows, names, values) + _sort(rows)
    notes += _duplicates(rows, keep=reading.duplicates == "keep")
    rows.pop("rest", None)
    notes += drop_stamps(rows, names, values)
    if columns.end:
        values += [value for value in (ON, OFF) if value not in values]
        notes += add_ends(rows, values.index(ON), values.index(OFF))
    types = kinds(rows, visible(names, notes), values, notes)
    events = in_order(rows, types, texts["stream"], times.clock)
    streams = int(np.count_nonzero(np.bincount(events.stream)))
    labels = len({event.label for event in types if not event.given})
    summary = f"Read {table.rows:,} rows from {table.label}: {labels:,} kinds of event"
    return Read(events, [summary + f" in {streams:,} streams" * (streams > 1) + ".", *notes], times.origin)


def _fetch(
    table: Table, columns: Columns, reading: Reading, setting: Setting
) -> tuple[Rows, dict[str, Sequence[str]], Times]:
    """Every row, with texts as codes; and for each column of codes, its texts."""
    time = columns.time[0]
    body = f"c{time} IS DISTINCT FROM {literal(table.names[time])}"  # joined files repeat their header
    times = times_in(table, columns, reading, setting, body)
    numbers, texts = dict(times.numbers), {"event": joined(columns.event), **times.texts}
    texts |= {role: joined(indices) for role in ("stream", "forced") if (indices := getattr(columns, role))}
    if columns.value:
        measured = number(table, columns.value[0], reading.decimal)
        if reading.categories:
            named = f"{texts['event']} IN ({', '.join(map(literal, reading.categories))})"
            measured = f"CASE WHEN NOT {'true' if '*' in reading.categories else named} THEN {measured} END"
        numbers["number"] = f"coalesce({measured}, 'nan')"
        texts["value"] = f"CASE WHEN ({measured}) ISNULL THEN {joined(columns.value)} END"
    if columns.unused:
        numbers["rest"] = f"hash({', '.join(f'c{index}' for index in columns.unused)})"
    arrays, coded = table.fetch(numbers, texts)
    ticks = times.ticks(arrays, coded)
    if columns.share_date:
        overnight = (ticks["end"] != NO_TIME) & (ticks["end"] < ticks["time"])
        ticks["end"][overnight] += times.clock.ticks(_DAY)
        if overnight.any():
            table.notes.append(
                f"Rows that end at an earlier hour, taken as the next day's: {overnight.sum():,}."
            )
    rows = Rows(arrays, tick=ticks.pop("time"), **ticks)
    rows.setdefault("number", np.full(table.rows, np.nan))
    for role in ("value", "stream", "forced"):
        coded.setdefault(role, Coded(np.zeros(table.rows, np.int32), [""]))
    rows["forced"] = _forced(table, coded.pop("forced"), reading.forced_by, rows["tick"] != NO_TIME)
    rows.update((role, column.codes) for role, column in coded.items())
    return rows, {role: column.texts for role, column in coded.items()}, times


def _forced(table: Table, column: Coded, word: str | None, timed: NDArray[np.bool_]) -> NDArray[np.int8]:
    if word is not None:
        return column.map(lambda text: text.casefold() == word.casefold(), np.int8)
    if (odd := column.map(lambda text: text.lower() not in _TRUE + _FALSE, bool) & timed).any():
        cause = f"'forced' is {column.texts[column.codes[odd.argmax()]]!r}"
        mend = "Write true or false, or say which word marks an intervention: forced: COLUMN=WORD."
        raise InputError(cause, mend, where=table.where(int(odd.argmax())))
    return column.map(lambda text: text.lower() in _TRUE, np.int8)


def _leave_out(table: Table, rows: Rows) -> None:
    timeless, nameless = rows["tick"] == NO_TIME, rows["event"] == 0
    reasons = {
        "with neither time nor event": timeless & nameless,
        "with no time": timeless & ~nameless,
        "with no event": nameless & ~timeless,
    }
    for reason, which in reasons.items():
        if which.any():
            first = table.where(int(which.argmax()))
            table.notes.append(f"Rows {reason}, left out: {which.sum():,}, the first at {first}.")
    if (unfit := timeless | nameless).all():
        raise InputError(
            "no row has both a time and an event", "Add a row for each event.", where=table.label
        )
    if unfit.any():
        rows.keep(~unfit)


def _sort(rows: Rows) -> list[str]:
    steps = np.diff(rows["tick"])
    if not (steps < 0).any():
        return []
    if not (steps > 0).any():
        rows.keep(np.arange(len(steps), -1, -1))  # so that values within one moment come oldest first too
        return ["The rows were newest first, and have been reversed."]
    rows.keep(np.argsort(rows["tick"], kind="stable"))
    return ["The rows were not in order of time, and have been sorted."]


def _duplicates(rows: Rows, keep: bool) -> list[str]:
    """The last of each stays, so that a state ends a moment with the value that the log gave it last."""
    tied = ties(rows["tick"])
    keys = [column.view(f"i{column.itemsize}") for name, column in rows.items() if name != "tick"]
    keys = [*(key for key in keys if key.min() < key.max()), rows["tick"]]
    order = tied[np.lexsort([key[tied] for key in keys])]
    repeated = order[:-1][np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])]
    if not len(repeated):
        return []
    if keep:
        return [f"Duplicate rows, kept: {len(repeated):,}. To leave them out, --set world.duplicates=drop."]
    kept: NDArray[np.bool_] = np.ones(len(rows["tick"]), bool)
    kept[repeated] = False
    rows.keep(kept)
    return [f"Duplicate rows, left out: {len(repeated):,}. To count them, --set world.duplicates=keep."]
