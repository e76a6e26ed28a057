"""A log's times as exact ticks, whether they are numbers or dates."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from math import floor, log10
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import DEFAULT_TICK, LAST_TICK, Clock
from whyworlds.core.errors import InputError
from whyworlds.core.world import Setting
from whyworlds.tables import Coded, Table, literal
from whyworlds.tables.numbers import finite, plain
from whyworlds.worlds.log import dates
from whyworlds.worlds.log.columns import Columns, Reading, joined

NO_TIME = -(2**63) + 1
MISSING = ("", "-", "n/a", "na", "nan", "nat", "none", "null", "unavailable", "unknown", "#n/a", "\\n")
"""What exports write where they have nothing."""

_EXACT = 2**52
"""Floats hold every whole number up to here, with room for one rounding."""
_CLOCK = r"\b\d\d?:\d\d(:\d\d([.,]\d+)?)?|T\d\d:\d\d(:\d\d([.,]\d+)?)?"
_COMPACT = r"((19|20)\d\d[01]\d[0-3]\d)T?([0-2]\d)([0-5]\d)([0-5]\d)(.*)"
"""20240131140500. As milliseconds since 1970, it would be six centuries away."""
_SAMPLE = 101
_MEND = "Write every time as a number, or every time as a date such as 2024-01-31 14:05:00+01:00."

Ticks = NDArray[np.int64]


@dataclass
class Times:
    """Says what to fetch from the columns `time` and `end`, and makes ticks of it."""

    table: Table
    reading: Reading
    cells: Mapping[str, str]
    """SQL for the text in each of the two roles."""
    clock: Clock
    numbers: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    origin: str | None = None
    """The date at time 0, if the log has dates."""

    def ticks(self, numbers: dict[str, NDArray[Any]], texts: dict[str, Coded]) -> dict[str, Ticks]:
        """For each role, with `NO_TIME` where a row has none."""
        return {role: numbers.pop(role) for role in self.cells}


def times_in(table: Table, columns: Columns, reading: Reading, setting: Setting, rows: str) -> Times:
    """`rows` is the SQL condition for the rows that count."""
    roles = {role: indices for role in ("time", "end") if (indices := getattr(columns, role))}
    missing = ", ".join(map(literal, MISSING))

    def present(text: str) -> str:
        return (
            f"CASE WHEN {rows} AND (strlen({text}) > 11 OR lower({text}) NOT IN ({missing})) THEN {text} END"
        )

    cells = {role: present(joined(indices)) for role, indices in roles.items()}
    query = f"SELECT {cells['time']} AS t FROM cells WHERE t NOTNULL LIMIT {_SAMPLE}"
    sample = [text for (text,) in table.connection.execute(query).fetchall()]
    heading = table.names[columns.time[0]].lower()
    if sample and all(re.fullmatch(_COMPACT, text) for text in sample):
        cells = {
            role: rf"regexp_replace({cell}, '^{_COMPACT}', '\1 \3:\4:\5\6')" for role, cell in cells.items()
        }
    elif len(columns.time) == 1 and 2 * sum(_is_number(text, heading) for text in sample) >= len(sample):
        spelt = {role: present(plain(table, indices[0], reading.decimal)) for role, indices in roles.items()}
        return _numeric(table, reading, spelt, setting)
    return Dates(table, reading, cells, Clock(1 / dates.MICROSECONDS))


def _is_number(text: str, heading: str) -> bool:
    """20240131 is as good a number as a date, so the heading decides."""
    if set(text) - set("0123456789+-.,eE' \xa0\u202f"):
        return False
    return (text.isdigit() and "date" not in heading) or not dates.Day.parse(text)


def _numeric(table: Table, reading: Reading, cells: Mapping[str, str], setting: Setting) -> Times:
    largest, decimals = setting.until or 0.0, 0
    for cell in cells.values():
        digits = (
            "CASE WHEN contains(t, 'e-') OR contains(t, 'E-') THEN 99 ELSE strlen(split_part(t, '.', 2)) END"
        )
        bad, size, places = table.connection.execute(
            f"SELECT count(t) > count(n), max(abs(n)), max({digits}) "
            f"FROM (SELECT t, {finite('t')} AS n FROM (SELECT {cell} AS t FROM cells))"
        ).fetchall()[0]
        if bad:
            table.refuse(f"({cell}) NOTNULL AND ({finite(cell)}) ISNULL", cell, "{} is not a time", _MEND)
        largest, decimals = max(largest, size or 0), max(decimals, places or 0)
    if largest > LAST_TICK:
        raise InputError(f"the time {largest:g} is too large", "Use a longer unit.", where=table.label)
    places = _places(largest, decimals)
    own = setting.clock.tick != DEFAULT_TICK and largest * setting.clock.rate < _EXACT
    times = Times(table, reading, cells, setting.clock if own else Clock(float(f"1e{-places}")))
    table.notes.append(
        f"Times are numbers, kept to the nearest {times.clock.tick:g}; delays are in their unit."
    )
    for role, cell in cells.items():
        scaled = f"({cell})::DOUBLE * {times.clock.rate!r}::DOUBLE"
        if largest * times.clock.rate >= _EXACT:
            scaled = f"({cell})::DECIMAL(28, {places}) * {10**places}"
        times.numbers[role] = f"coalesce(({scaled})::BIGINT, {NO_TIME})"
    return times


def _places(largest: float, decimals: int) -> int:
    """The decimal places of a tick: as many as the log has, and six if there is room for them."""
    whole = floor(log10(largest)) + 1 if largest else 1
    if decimals > 9:  # a float printed in full, whose last digits are noise: 0.30000000000000004 is 0.3
        decimals = min(max(12 - whole, 6), 18)
    places = max(decimals, 6)
    while places and largest * 10**places >= (_EXACT if places > decimals else LAST_TICK):
        places -= 1
    return places


class Dates(Times):
    """Time is in seconds from the earliest row."""

    def __init__(self, table: Table, reading: Reading, cells: Mapping[str, str], clock: Clock) -> None:
        super().__init__(table, reading, cells, clock)
        for role, cell in cells.items():
            of_day = f"replace(ltrim(regexp_extract({cell}, '{_CLOCK}'), 'T'), ',', '.')"
            self.numbers[role] = f"coalesce(epoch_us(try_cast({of_day} AS TIME)), -1)"
            self.texts[f"{role} day"] = f"regexp_replace({cell}, '{_CLOCK}', '|')"

    def ticks(self, numbers: dict[str, NDArray[Any]], texts: dict[str, Coded]) -> dict[str, Ticks]:
        coded = {role: texts.pop(f"{role} day") for role in self.cells}
        days = {}
        for text in {text: None for column in coded.values() for text in column.texts[1:]}:
            days[text] = dates.Day.parse(text) or self._refuse([text], "{} is not a time", _MEND)
        order, zone = self._order(days), self._zone(days)
        ticks = {}
        for role, column in coded.items():
            local = self._of_day(role, numbers.pop(role), column, days)
            since = {text: (day.dates[order] - dates.EPOCH.date()).days for text, day in days.items()}
            local += column.map(lambda text: since.get(text, 0) * 86_400 * dates.MICROSECONDS, np.int64)  # noqa: B023
            zones = {text: days[text].zone or zone for text in column.texts[1:]}
            for each in filter(None, set(zones.values())):
                rows = np.array([zones.get(text) == each for text in column.texts])[column.codes]
                local[rows] = dates.utc(local[rows], each)
            ticks[role] = np.where(column.codes > 0, local, NO_TIME)
        known = ticks["time"][ticks["time"] != NO_TIME]
        start = int(known.min()) if len(known) else 0
        zoned = bool(zone) or any(day.zone for day in days.values())
        self.origin = dates.written(start, zoned)
        how = "converted to UTC" if zoned else "with no time zone, taken as written"
        self.table.notes.append(f"Times are dates, {how}; time counts seconds from {self.origin}.")
        if any(text.startswith("|") for text in days):
            self.table.notes.append("No row has a day, so its hours and minutes are put on 1 January 1970.")
        if zone and zone.utcoffset(None) is None:
            self.table.notes.append("An hour that comes twice as the clocks go back is taken as the first.")
        return {role: np.where(each == NO_TIME, NO_TIME, each - start) for role, each in ticks.items()}

    def _of_day(self, role: str, clock: Ticks, column: Coded, days: Mapping[str, dates.Day]) -> Ticks:
        noon = 12 * 3600 * dates.MICROSECONDS
        half = column.map(lambda text: " ap".index(days[text].half or " ") if text else 0, np.int8)
        bad = column.map(lambda text: "|" in text, bool) & (clock < 0) | (half > 0) & (
            clock >= noon * 13 // 12
        )
        if bad.any():
            raise InputError(
                f"the {role} of day is impossible", _MEND, where=self.table.where(int(bad.argmax()))
            )
        clock = np.maximum(clock, 0)
        if any(text.startswith("|") for text in column.texts):
            back = np.diff(clock[column.codes > 0], prepend=0) < -noon
            if back.any() or not all(text.startswith("|") for text in column.texts[1:]):
                undated = [text for text in column.texts if text.startswith("|")]
                self._refuse(undated, "{} has no date, and the log runs over days", "Add the dates.")
        return np.where(half > 0, clock % noon + (half == 2) * noon, clock) if half.any() else clock

    def _order(self, days: Mapping[str, dates.Day]) -> str:
        unclear = [
            text
            for text, day in days.items()
            if len(day.dates) < len(dates.ORDERS) or len({*day.dates.values()}) > 1
        ]
        suiting = [self.reading.dates] if self.reading.dates else dates.orders(days.values())
        if len(suiting) > 1 and all(text[:3].count(".") for text in unclear):
            suiting = ["day-first"]  # nobody writes the month first with points
        if len(suiting) > 1:
            doubtful = [text for text in unclear if len({days[text].dates[order] for order in suiting}) > 1]
            choices = " or ".join(f"--set world.dates={order}" for order in suiting)
            self._refuse(
                doubtful, "the date {} is ambiguous", f"Add {choices}, or write dates as 2024-01-31."
            )
        order = (
            suiting[0]
            if suiting
            else max(dates.ORDERS, key=lambda o: sum(o in d.dates for d in days.values()))
        )
        if odd := [text for text, day in days.items() if order not in day.dates]:
            self._refuse(odd, f"{{}} is not a {order} date", "Write all dates in one order.")
        if unclear:
            self.table.notes.append(f"Dates are {order}.")
        return order

    def _zone(self, days: Mapping[str, dates.Day]) -> tzinfo | None:
        if self.reading.zone is not None:
            if zone := dates.zone_named(self.reading.zone):
                return zone
            raise InputError("unknown time zone", "Write, say, Europe/Madrid, UTC or +01:00.", path=("zone",))
        if 0 < len(bare := [text for text, day in days.items() if not day.zone]) < len(days):
            mend = "Say which it is in, as in --set world.zone=UTC."
            self._refuse(bare, "{} has no time zone, though other rows have", mend)
        return None

    def _refuse(self, days: list[str], cause: str, mend: str) -> NoReturn:
        for role, cell in self.cells.items():
            among = f"{self.texts[f'{role} day']} IN ({', '.join(map(literal, days))})"
            self.table.refuse(among, cell, cause, mend)
        raise AssertionError(days)
