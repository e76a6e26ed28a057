"""A log's dates as ticks. DuckDB cuts the time of day out of each, and what is left goes by its `Day`."""

from collections.abc import Mapping
from datetime import tzinfo
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import Clock
from whyworlds.core.errors import InputError
from whyworlds.tables import Coded, Table, literal
from whyworlds.worlds.log.columns import Reading
from whyworlds.worlds.log.days import EPOCH, MICROSECONDS, ORDERS, Day, orders, utc, written, zone_named
from whyworlds.worlds.log.times import MEND, NO_TIME, Ticks, Times

_HOUR = 3600 * MICROSECONDS
_CLOCK = r"(\b|T)\d\d?:\d\d(:\d\d([.,]\d+)?)?"

Days = Mapping[str, Day]


class Dates(Times):
    """Time is in seconds from the earliest row."""

    def __init__(self, table: Table, reading: Reading, cells: Mapping[str, str]) -> None:
        super().__init__(Clock(1 / MICROSECONDS))
        self._table, self._reading, self._cells = table, reading, cells
        for role, cell in cells.items():
            of_day = f"replace(replace(regexp_extract({cell}, '{_CLOCK}'), 'T', ''), ',', '.')"
            self.numbers[role] = f"coalesce(epoch_us(try_cast({of_day} AS TIME)), -1)"
            self.texts[f"{role} day"] = f"regexp_replace({cell}, '{_CLOCK}', '|')"

    def ticks(self, numbers: dict[str, NDArray[Any]], texts: dict[str, Coded]) -> dict[str, Ticks]:
        coded = {role: texts.pop(f"{role} day") for role in self._cells}
        spelt = dict.fromkeys(text for column in coded.values() for text in column.texts[1:])
        days = {text: Day.parse(text) or self._refuse([text], "{} is not a time", MEND) for text in spelt}
        order, zone = self._order(days), self._zone(days)
        ticks = {
            role: _absolute(self._of_day(role, numbers.pop(role), column, days), column, days, order, zone)
            for role, column in coded.items()
        }
        known = ticks["time"][ticks["time"] != NO_TIME]
        start = int(known.min()) if len(known) else 0
        zoned = bool(zone) or any(day.zone for day in days.values())
        self.origin = written(start, zoned)
        how = "converted to UTC" if zoned else "with no time zone, taken as written"
        self._table.notes.append(f"Times are dates, {how}; time counts seconds from {self.origin}.")
        return {role: np.where(each == NO_TIME, NO_TIME, each - start) for role, each in ticks.items()}

    def _of_day(self, role: str, clock: Ticks, column: Coded, days: Days) -> Ticks:
        """On a 24-hour clock."""
        halves = column.map(lambda text: days[text].half if text else "", np.bytes_)
        unread = column.map(lambda text: "|" in text, bool) & (clock < 0)
        if (bad := unread | ((halves != b"") & (clock >= 13 * _HOUR))).any():
            raise InputError(
                f"the {role} of day is impossible", MEND, where=self._table.where(int(bad.argmax()))
            )
        clock = np.maximum(clock, 0)
        clock[(halves != b"") & (clock >= 12 * _HOUR)] -= 12 * _HOUR
        clock[halves == b"p"] += 12 * _HOUR
        if undated := [text for text in column.texts if text.startswith("|")]:
            steps = np.diff(clock[column.codes > 0])
            leeway = _HOUR if (steps > 0).any() else 12 * _HOUR  # rows that only go back are newest first
            if len(undated) < len(column.texts) - 1 or (steps < -leeway).any():
                mend = "Add the dates (--time DATES --time HOURS), or sort the rows if they are of one day."
                self._refuse(undated, "{} has no date, and the log seems to run over days", mend)
            self._table.notes.append(f"Each {role} is an hour of the day, and is put on 1 January 1970.")
        return clock

    def _order(self, days: Days) -> str:
        unclear = [text for text, day in days.items() if not day.is_clear]
        suiting = [self._reading.dates] if self._reading.dates else orders(days.values())
        if suiting == ["month-first", "day-first"] and all("." in text[:3] for text in unclear):
            suiting = ["day-first"]  # nobody writes the month first with points
        if len(suiting) > 1:
            doubtful = [text for text in unclear if len({days[text].dates[order] for order in suiting}) > 1]
            choices = " or ".join(f"--set world.dates={order}" for order in suiting)
            self._refuse(doubtful, "the date {} is ambiguous", f"Add {choices}, or write it as 2024-01-31.")
        order = max(suiting or ORDERS, key=lambda order: sum(order in day.dates for day in days.values()))
        if odd := [text for text, day in days.items() if order not in day.dates]:
            self._refuse(odd, f"{{}} is not a {order} date", "Write all dates in one order.")
        if unclear:
            self._table.notes.append(f"Dates are {order}.")
        return order

    def _zone(self, days: Days) -> tzinfo | None:
        """That of the dates which give none."""
        if self._reading.zone is None:
            if 0 < len(bare := [text for text, day in days.items() if not day.zone]) < len(days):
                mend = "Say which it is in, as in --set world.zone=UTC."
                self._refuse(bare, "{} has no time zone, though other rows have", mend)
            return None
        if (zone := zone_named(self._reading.zone)) is None:
            raise InputError("unknown time zone", "Write, say, Europe/Madrid, UTC or +01:00.", path=("zone",))
        if zone.utcoffset(None) is None:
            self._table.notes.append("Where the clocks go back, the order of the rows tells the hours apart.")
        return zone

    def _refuse(self, days: list[str], cause: str, mend: str) -> NoReturn:
        """At the first row that has one of these days."""
        for role, cell in self._cells.items():
            among = f"{self.texts[f'{role} day']} IN ({', '.join(map(literal, days))})"
            self._table.refuse(among, cell, cause, mend)
        raise AssertionError(days)


def _absolute(of_day: Ticks, column: Coded, days: Days, order: str, zone: tzinfo | None) -> Ticks:
    """Microseconds since 1970."""
    dates = column.map(lambda text: (days[text].dates[order] - EPOCH.date()).days if text else 0, np.int64)
    ticks: Ticks = of_day + dates * 24 * _HOUR
    zones = [None, *(days[text].zone or zone for text in column.texts[1:])]
    for each in filter(None, set(zones)):
        rows = np.array([other == each for other in zones])[column.codes]
        ticks[rows] = utc(ticks[rows], each)
    ticks[column.codes == 0] = NO_TIME
    return ticks
