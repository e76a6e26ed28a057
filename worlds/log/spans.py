"""Rows with a start and an end, as states that go on and off."""

import numpy as np

from whyworlds.worlds.log.rows import Rows
from whyworlds.worlds.log.times import NO_TIME

ON, OFF = "on", "off"


def add_ends(rows: Rows, on: int, off: int) -> list[str]:
    """Turn the column `end` into rows of their own, given the codes of the two values. Returns notes.

    Rows are in order of time. Where spans of one name overlap or touch, the state goes off after the last.
    """
    end = rows.pop("end")
    endless = end == NO_TIME
    backward = ~endless & (end < rows["tick"])
    end = np.maximum(end, rows["tick"])
    rows["value"][(rows["value"] == 0) & np.isnan(rows["number"])] = on

    state = rows.groups("event", "stream")[0]
    starts, ends = np.argsort(state, kind="stable"), np.lexsort((end, state))
    # With starts and ends each sorted, nothing is going on just when the next start is after this end.
    last = np.append(state[starts][1:] != state[starts][:-1], True)
    closing = ends[(last | (np.roll(rows["tick"][starts], -1) > end[ends])) & ~endless[ends]]

    for name, column in rows.items():
        blank = {"value": off, "number": np.nan, "forced": 0}
        added = np.full(len(closing), blank[name], column.dtype) if name in blank else column[closing]
        rows[name] = np.concatenate([column, end[closing] if name == "tick" else added])
    counts = {
        "Rows with no end, which stay on": endless.sum(),
        "Rows that end before they start, taken to end at once": backward.sum(),
        "Rows that overlap or touch another of their name, with which they share one end": (
            (~endless).sum() - len(closing)
        ),
    }
    return [
        f"Each row sets its state to '{ON}' (or to its value) at its start, and to '{OFF}' at its end.",
        *(f"{what}: {count:,}." for what, count in counts.items() if count),
    ]
