"""A log's times as exact ticks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import floor, log10
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import DEFAULT_TICK, LAST_TICK, Clock
from whyworlds.core.errors import InputError
from whyworlds.core.world import Setting
from whyworlds.tables import Coded, Table
from whyworlds.tables.numbers import finite

NO_TIME = -(2**63) + 1

_EXACT = 2**52
"""Floats hold every whole number up to here, with room for one rounding."""
MEND = "Write every time as a number, or every time as a date such as 2024-01-31 14:05:00+01:00."

Ticks = NDArray[np.int64]


@dataclass
class Times:
    """Says what to fetch from the columns `time` and `end`, and makes ticks of it."""

    clock: Clock
    numbers: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    origin: str | None = None
    """The date at time 0, if the log has dates."""

    def ticks(self, numbers: dict[str, NDArray[Any]], texts: dict[str, Coded]) -> dict[str, Ticks]:
        """For each role, with `NO_TIME` where a row has none."""
        return {role: numbers.pop(role) for role in self.numbers}


def numeric(table: Table, cells: Mapping[str, str], setting: Setting) -> Times:
    """Times that are numbers, on a clock that tells them apart. `cells` is SQL for the text in each role."""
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
            table.refuse(f"({cell}) NOTNULL AND ({finite(cell)}) ISNULL", cell, "{} is not a time", MEND)
        largest, decimals = max(largest, size or 0), max(decimals, places or 0)
    if largest > LAST_TICK:
        raise InputError(f"the time {largest:g} is too large", "Use a longer unit.", where=table.label)
    places = _places(largest, decimals)
    own = setting.clock.tick != DEFAULT_TICK and largest * setting.clock.rate < _EXACT
    times = Times(setting.clock if own else Clock(float(f"1e{-places}")))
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
