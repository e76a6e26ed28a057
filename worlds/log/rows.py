"""A log's rows as arrays, on their way to becoming an `EventTable`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import Clock
from whyworlds.core.events import Event, delivery_order
from whyworlds.core.table import EventTable


class Rows(dict[str, NDArray[Any]]):
    """Columns of one length, by name."""

    def keep(self, which: NDArray[Any] | slice) -> None:
        for name in self:  # one at a time, so that only one is ever held twice
            self[name] = self[name][which]

    def groups(self, *names: str) -> tuple[NDArray[np.int32], list[tuple[int, ...]]]:
        """Each row's index among the combinations of these codes that occur, and those combinations."""
        sizes = [int(self[name].max(initial=0)) + 1 for name in names]
        key = np.ravel_multi_index([self[name] for name in names], sizes)
        found = np.unique(key)
        combinations = zip(*(each.tolist() for each in np.unravel_index(found, sizes)), strict=True)
        return np.searchsorted(found, key).astype(np.int32), list(combinations)


def in_order(rows: Rows, types: Sequence[Event], streams: Sequence[str], clock: Clock) -> EventTable:
    """Sort rows that have a `tick`, `type`, `stream` and `number`. `streams` are in alphabetical order."""
    if (np.diff(rows["tick"]) < 0).any():
        rows.keep(np.argsort(rows["tick"], kind="stable"))
    if len(tied := ties(rows["tick"])):
        keys = [delivery_order(event) for event in types]
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        rank = np.array([ranks[key] for key in keys], np.int32)
        order = tied[np.lexsort((rank[rows["type"][tied]], rows["stream"][tied], rows["tick"][tied]))]
        for name in ("type", "stream", "number"):
            rows[name][tied] = rows[name][order]
    return EventTable(clock, types, streams, rows["tick"], rows["type"], rows["stream"], rows["number"])


def ties(ticks: NDArray[np.int64]) -> NDArray[np.intp]:
    """The rows that share their tick with another, among sorted ticks."""
    same = ticks[1:] == ticks[:-1]
    return np.flatnonzero(np.append(same, False) | np.append(False, same))
