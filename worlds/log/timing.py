"""Tells whether a log's times are numbers or dates."""

import re

from whyworlds.core.world import Setting
from whyworlds.tables import Table, literal
from whyworlds.tables.numbers import plain
from whyworlds.worlds.log.columns import MISSING, Columns, Reading
from whyworlds.worlds.log.dates import Dates
from whyworlds.worlds.log.days import Day
from whyworlds.worlds.log.times import Times, numeric

_COMPACT = r"((19|20)\d\d[01]\d[0-3]\d)T?([0-2]\d)([0-5]\d)([0-5]\d)(.*)"
"""20240131140500. As milliseconds since 1970, it would be six centuries away."""
_SAMPLE = 101


def times_in(table: Table, columns: Columns, reading: Reading, setting: Setting, rows: str) -> Times:
    """`rows` is the SQL condition for the rows that count."""
    roles = {role: indices for role in ("time", "end") if (indices := getattr(columns, role))}
    missing = ", ".join(map(literal, MISSING))

    def present(text: str) -> str:
        return f"CASE WHEN {rows} AND lower({text}) NOT IN ({missing}) THEN {text} END"

    # A date without its hour is no time at all, where joining what there is would make it midnight.
    cells = {role: " || ' ' || ".join(present(f"c{at}") for at in each) for role, each in roles.items()}
    cells = {role: f"({cell})" for role, cell in cells.items()}
    query = f"SELECT {cells['time']} AS t FROM cells WHERE t NOTNULL LIMIT {_SAMPLE}"
    sample = [text for (text,) in table.connection.execute(query).fetchall()]
    heading = table.names[columns.time[0]].lower()
    if sample and all(re.fullmatch(_COMPACT, text) for text in sample):
        cells = {
            role: rf"regexp_replace({cell}, '^{_COMPACT}', '\1 \3:\4:\5\6')" for role, cell in cells.items()
        }
    elif len(columns.time) == 1 and 2 * sum(_is_number(text, heading) for text in sample) >= len(sample):
        spelt = {role: present(plain(table, indices[0], reading.decimal)) for role, indices in roles.items()}
        return numeric(table, spelt, setting)
    return Dates(table, reading, cells)


def _is_number(text: str, heading: str) -> bool:
    """20240131 is as good a number as a date, so the heading decides."""
    if set(text) - set("0123456789+-.,eE' \xa0\u202f"):
        return False
    return (text.isdigit() and "date" not in heading) or not Day.parse(text)
