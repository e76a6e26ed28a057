"""Days and time zones, as logs spell them. A log has few different ones, so each is read once."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

MICROSECONDS = 1_000_000
EPOCH = datetime(1970, 1, 1)
ORDERS = {"year-first": (0, 1, 2), "day-first": (2, 1, 0), "month-first": (2, 0, 1)}
"""Where the year, the month and the day stand."""

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_LONGEST = 100
"""No date has more characters, and the patterns would be slow on thousands."""
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_TAIL = re.compile(
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>.*?)\s*(?P<year>(?<=\s)\d{4})?", re.IGNORECASE | re.DOTALL
)
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([-+])(\d\d?)(?::?([0-5]\d))?(?:\s*[\[(]?[A-Z][\w/ ]*[\])]?)?")
# Only abbreviations with one meaning: CST, IST and BST each have several.
_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class Day(NamedTuple):
    """All of a date but its time of day."""

    dates: dict[str, date]
    """What it means in each order in which it is a date at all."""
    half: str
    """`a` or `p`, on a twelve-hour clock."""
    zone: tzinfo | None

    @property
    def is_clear(self) -> bool:
        """Whether the order makes no difference to it."""
        return len(self.dates) == len(ORDERS) and len({*self.dates.values()}) == 1

    @classmethod
    def parse(cls, text: str) -> "Day | None":
        """Read a date in which a bar stands for the time of day, if it had one."""
        if len(text) > _LONGEST:
            return None
        before, _, after = text.partition("|")
        tail = _TAIL.fullmatch(after)
        assert tail
        zone = zone_named(tail["zone"]) if tail["zone"] else None
        dates = _dates(f"{before} {tail['year'] or ''}".strip())
        return (
            cls(dates, (tail["half"] or "").lower(), zone) if dates and (zone or not tail["zone"]) else None
        )


def zone_named(name: str) -> tzinfo | None:
    with suppress(ValueError, KeyError, OSError):
        if name.upper() in _HOURS:
            return timezone(timedelta(hours=_HOURS[name.upper()]))
        if match := _OFFSET.fullmatch(name):
            sign, hours, minutes = match.groups("0")
            return timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes)))
        if "/" in name:
            return ZoneInfo(name)
    return None


def orders(days: Iterable[Day]) -> list[str]:
    """The orders that suit every date, one for each way in which they can be read."""
    days = list(days)
    suiting = [order for order in ORDERS if all(order in day.dates for day in days)]
    readings = {order: tuple(day.dates[order] for day in days) for order in suiting}
    spans = {order: max(dates) - min(dates) for order, dates in readings.items() if dates}
    # 13/01/24 could be in 2013. Few write so, and it is worth asking only if that keeps the dates closer.
    if "year-first" in spans and any(spans[order] <= spans["year-first"] for order in suiting[1:]):
        del readings["year-first"]
    return list({dates: order for order, dates in reversed(readings.items())}.values())


def utc(local: NDArray[np.int64], zone: tzinfo) -> NDArray[np.int64]:
    """Microseconds by a zone's clocks, in UTC. Where an hour comes twice, the order of the rows decides."""
    if (fixed := zone.utcoffset(None)) is not None:
        return local - fixed // timedelta(microseconds=1)
    quarters, which = np.unique(local // (900 * MICROSECONDS), return_inverse=True)
    moments = [EPOCH + timedelta(minutes=15 * int(each)) for each in quarters]
    folds = [[zone.utcoffset(moment.replace(fold=fold)) for moment in moments] for fold in (0, 1)]
    first, second = np.array(folds, "timedelta64[us]").astype(np.int64)
    offsets, twice = first[which], np.flatnonzero((first > second)[which])
    step = 1 if 2 * np.count_nonzero(np.diff(local) < 0) < len(local) else -1  # or it is newest first
    twice = twice[::step]
    # A run of rows within one such hour is in its second pass once their times have jumped back.
    apart = (np.abs(np.diff(twice)) > 1) | (np.abs(np.diff(local[twice])) > 7200 * MICROSECONDS)
    for run in np.split(twice, np.flatnonzero(apart) + 1):
        again = run[1:][np.logical_or.accumulate(np.diff(local[run]) < 0)]
        offsets[again] = second[which[again]]
    return np.asarray(local - offsets)


def written(microseconds: int, zoned: bool) -> str:
    moment = EPOCH + timedelta(microseconds=microseconds)
    return (moment.replace(tzinfo=UTC) if zoned else moment).isoformat()


def _dates(text: str) -> dict[str, date]:
    if not text:
        return dict.fromkeys(ORDERS, EPOCH.date())
    bare = re.sub(r"(?<=\d)(st|nd|rd|th|T$)| at$", "", _WEEKDAY.sub("", text))
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", bare):
        bare = "-".join(compact.groups())
    parts = re.findall(r"[0-9]+|[^-/.,:\s0-9]+", bare.lower())
    if len(parts) != 3:
        return {}
    readings = {order: found for order, places in ORDERS.items() if (found := _date(parts, places))}
    if len(parts[0]) == 4 or not parts[0].isdigit() or not parts[1].isdigit():
        # With the year first or the month in words there is one reading: 05-Jan-24 is the fifth.
        return dict.fromkeys(ORDERS, list(readings.values())[-1]) if readings else {}
    return readings


def _date(parts: list[str], places: tuple[int, int, int]) -> date | None:
    year, month, day = (parts[place] for place in places)
    named = [index for index, name in enumerate(_MONTHS, 1) if len(month) > 2 and name.startswith(month)]
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4) and len(day) <= 2 and (named or len(month) <= 2):
            century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
            found = date(century + int(year), named[0] if named else int(month), int(day))
            return found if 1 < found.year < 9999 else None
    return None
