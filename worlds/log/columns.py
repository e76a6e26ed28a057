"""Which column of a log holds what."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from whyworlds.core.errors import InputError
from whyworlds.core.params import Name, Params, listed
from whyworlds.tables import Table
from whyworlds.tables.table import gist
from whyworlds.tables.text import UTF8

_STARTS = ("start", "start_time", "start_timestamp", "start_date", "started", "started_at", "begin", "onset")
USUAL = {
    "time": (
        *("time", "timestamp", "datetime", "last_changed", "last_updated", "event_time", "time:timestamp"),
        *(*_STARTS, "created_at", "ts", "t", "date"),
    ),
    "event": (
        "event",
        "entity_id",
        "event_name",
        "event_type",
        "activity",
        "concept:name",
        "sensor",
        "action",
        "name",
    ),
    "value": ("value", "state"),
    "stream": ("stream", "case_id", "case:concept:name"),
    "end": ("end", "end_time", "end_timestamp", "end_date", "ended", "ended_at", "stop_time"),
    "forced": ("forced",),
}
"""The headings that need no option, the likeliest first."""

BLANK = ("", "-", "n/a", "na", "nan", "nat", "none", "null", "#n/a", "\\n")
"""What exports write where they have nothing."""
MISSING = (*BLANK, "unavailable", "unknown")

Headings = Annotated[list[Name], BeforeValidator(listed)]


def _mark(mark: Any) -> Any:
    return {"point": ".", "comma": ","}.get(mark, mark) if isinstance(mark, str) else mark


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding '{name}'", "Write, say, cp1252 or utf-16.") from None
    return name


class Reading(Params):
    """How to read a user's log. For a role that must stay empty, name no column: `[]`."""

    time: Headings | None = Field(default=None, description="The column of times; or of dates, then times.")
    event: Headings | None = Field(default=None, description="The column of names, or several to join.")
    value: Headings | None = Field(default=None, max_length=1, description="The column of values.")
    stream: Headings | None = Field(default=None, description="The column of streams, or several to join.")
    end: Headings | None = Field(
        default=None, description="The column of end times, with which each row is a state that lasts."
    )
    forced: Headings | None = Field(
        default=None, max_length=1, description="The column that is true for interventions, or COLUMN=WORD."
    )
    categories: Headings = Field(
        default=[], description="Events whose numbers are categories, not measurements; `*` for all."
    )
    dates: Literal["day-first", "month-first", "year-first"] | None = Field(
        default=None, description="The order in dates such as 01/02/2024, where the log does not show it."
    )
    zone: Name | None = Field(
        default=None, description="The time zone of dates that give none, as in Europe/Madrid."
    )
    decimal: Annotated[Literal[".", ","], BeforeValidator(_mark)] | None = Field(
        default=None, description="The decimal mark (`point` or `comma`), where the log does not show it."
    )
    encoding: Annotated[Name, AfterValidator(_encoding)] = Field(
        default=UTF8, description="The encoding of a text file, as in cp1252 or utf-16."
    )
    duplicates: Literal["drop", "keep"] = Field(
        default="keep",
        description="What to do with a row that repeats another in every column. `explain` drops it, as does "
        "`learn` unless the agent has a theory.",
    )

    @property
    def forced_by(self) -> str | None:
        """The word that marks an intervention, if it is not `true`."""
        return self.forced[0].partition("=")[2] or None if self.forced else None

    def named(self, role: str) -> list[str] | None:
        """The headings that the user has given for a role."""
        names: list[str] | None = getattr(self, role)
        return [names[0].partition("=")[0]] if names and role == "forced" else names

    def headings(self) -> list[str]:
        """Those to expect in the header."""
        given = [name for role in USUAL for name in self.named(role) or ()]
        parts = [part for name in given for part in _parts(name)]
        return [*given, *parts, *(name for names in USUAL.values() for name in names)]


@dataclass(frozen=True)
class Columns:
    """The indices of the columns in each role."""

    time: list[int]
    event: list[int]
    value: list[int]
    stream: list[int]
    end: list[int]
    forced: list[int]
    unused: list[int]

    @classmethod
    def of(cls, table: Table, reading: Reading) -> "Columns":
        roles = {
            role: [index for name in names for index in _named(table, name)]
            for role in USUAL
            if (names := reading.named(role)) is not None
        }
        taken = {index for indices in roles.values() for index in indices}
        for role, usual in USUAL.items():
            if role not in roles:
                found = (index for name in usual if (index := table.find(name)) not in (None, *taken))
                roles[role] = [index] if (index := next(found, None)) is not None else []
                taken.update(roles[role])
        if reading.end is None and reading.time is not None and roles["time"] != [table.find("time")]:
            roles["end"] = []  # whoever picks the start, and not the end, asks for moments
        for role in ("time", "event"):
            if not roles[role]:
                raise InputError(
                    f"no column is headed '{role}'; the header has {', '.join(map(repr, table.names[:20]))}",
                    f"Name the column with --{role}, or add a header line.",
                    where=table.label,
                )
        if len(roles["value"]) > 1:
            raise InputError("values can come from one column only", "Name one.", where=table.label)
        roles["time"][:0] = (date := _date_for(table, roles["time"], [], taken))
        roles["end"][:0] = _date_for(table, roles["end"], date or roles["time"][:-1], taken)
        used = {index for indices in roles.values() for index in indices}
        return cls(**roles, unused=[index for index in range(len(table.names)) if index not in used])

    @property
    def share_date(self) -> bool:
        """Whether the start and the end are hours of one date."""
        return len(self.end) > 1 and self.end[0] == self.time[0]

    def note(self, table: Table) -> str:
        def shown(indices: list[int], joint: str) -> str:
            return joint.join(repr(table.names[index]) for index in indices)

        roles = [f"{role} is {shown(found, ' and ')}" for role in USUAL if (found := getattr(self, role))]
        unused = f" Not used: {shown(self.unused[:20], ', ')}." * bool(self.unused)
        ends = not self.end and any(table.find(name) in self.unused for name in USUAL["end"])
        return f"The {', '.join(roles)}.{unused}" + " With --end, rows become states that last." * ends


def joined(indices: list[int]) -> str:
    """SQL for the text of one column, or of several with spaces between."""
    cells = ", ".join(f"c{index}" for index in indices)
    return cells if len(indices) == 1 else f"nullif(concat_ws(' ', {cells or 'NULL'}), '')"


def _parts(name: str) -> list[str]:
    return [part.strip() for part in re.split("[,+]", name)]


def _named(table: Table, name: str) -> list[int]:
    return [table.require(part) for part in ([name] if table.find(name) is not None else _parts(name))]


def _date_for(table: Table, clock: list[int], shared: list[int], taken: set[int]) -> list[int]:
    """The column of dates that goes with one of hours, as `Start date` does with `Start time`, if any."""
    if len(clock) != 1:
        return []
    stem = gist(table.names[clock[0]]).replace("time", "")
    date = table.find(f"{stem}date", f"date{stem}", f"{stem}day", "date", "day")
    found = shared if date is None or date in taken else [date]
    hours = f"bool_or(regexp_matches(c{clock[0]}, '^\\d\\d?:'))"
    return found if found and table.aggregate(hours)[0] else []
