"""The occasions on which a rule applies in a log: its causes have happened, in its context."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from whyworlds.core.clock import LAST_TICK, Clock
from whyworlds.core.events import is_hidden
from whyworlds.core.rules import Rule
from whyworlds.logs.timeline import Ints, Timeline

TAILS = 0.75
"""One delay in twenty is outside a rule's bounds; this much further from the mean, hardly any is."""
_ROUNDING = 1e-4
"""Saved delays are exact to this share."""


@dataclass(frozen=True)
class Occasions:
    """In order of stream, then of time."""

    stream: Ints
    tick: Ints
    row: Ints
    """The row of the last cause; -1 for a hidden one."""

    def __len__(self) -> int:
        return len(self.row)


def has_hidden_cause(rule: Rule) -> bool:
    return any(map(is_hidden, rule.cause))


def reach(rule: Rule, clock: Clock) -> tuple[int, int]:
    """The first and last ticks after its cause at which a rule acts."""
    if rule.prevents:
        first, last = (round(min(bound * clock.rate, LAST_TICK / 2)) for bound in rule.window)
        return max(first, 1), last
    low, mean, high = _summary(rule, clock)
    first = floor((low - TAILS * (mean - low)) * (1 - _ROUNDING))
    return max(first, int(low > 0)), ceil((high + TAILS * (high - mean)) * (1 + _ROUNDING))


def _summary(rule: Rule, clock: Clock) -> list[float]:
    """In ticks, of which none can overflow when it is added to a time."""
    return [min(bound * clock.rate, LAST_TICK / 4) for bound in rule.delay.summary]


def occasions(rule: Rule, rules: Sequence[Rule], timeline: Timeline) -> Occasions:
    if has_hidden_cause(rule):
        siblings = [other for other in rules if other.cause == rule.cause and not other.prevents]
        return _coincidences(siblings, timeline)
    table = timeline.table
    causes = [timeline.rows(label) for label in dict.fromkeys(rule.cause)]
    rows = causes[0] if len(causes) == 1 else _conjunctions(causes, rule.within or 0, timeline)
    rows = rows[timeline.holds(rule.when, rows)]
    if rule.since is not None or rule.until is not None:
        rows = rows[np.array([*map(rule.in_force, table.tick[rows] / timeline.clock.rate)], bool)]
    return Occasions(table.stream[rows].astype(np.int64), table.tick[rows], rows)


def _conjunctions(causes: Sequence[Ints], within: float, timeline: Timeline) -> Ints:
    """The rows that complete a conjunction: one to a tick, as in the `objects` world."""
    table, rows = timeline.table, timeline.ordered(np.concatenate(causes))
    streams, ticks = table.stream[rows].astype(np.int64), table.tick[rows]
    complete = np.ones(len(rows), bool)
    complete[1:] = (np.diff(streams) != 0) | (np.diff(ticks) != 0)
    for others in causes:
        latest = timeline.last(others, timeline.count(others, streams, ticks, "right"), streams)
        complete &= (latest >= 0) & (ticks - table.tick[latest] <= within * timeline.clock.rate + 0.5)
    return rows[complete]


def _coincidences(siblings: Sequence[Rule], timeline: Timeline) -> Occasions:
    """When a hidden cause struck: wherever two or more of its effects point back to one moment."""
    table, clock = timeline.table, timeline.clock
    effects = [
        rows[~timeline.forced[table.type[rows]]] for rows in (timeline.rows(r.effect) for r in siblings)
    ]
    rows = np.concatenate([np.empty(0, np.int64), *effects])
    if not len(rows):
        return Occasions(rows, rows, rows)
    which = np.repeat(np.arange(len(siblings)), [len(each) for each in effects])
    low, mean, high = np.array([_summary(rule, clock) for rule in siblings]).T
    streams, ticks = table.stream[rows], table.tick[rows] - mean.round().astype(np.int64)[which]
    order = np.lexsort((ticks, streams))
    streams, ticks, which = streams[order], ticks[order], which[order]
    slack = (high - low)[which] / 2 + 1
    opens = np.append(True, (np.diff(streams) != 0) | (np.diff(ticks) > slack[1:] + slack[:-1]))
    starts, group = np.flatnonzero(opens), np.cumsum(opens) - 1
    weights = slack**-2.0
    offsets = np.bincount(group, weights * (ticks - ticks[starts][group])) / np.bincount(group, weights)
    shared = np.minimum.reduceat(which, starts) < np.maximum.reduceat(which, starts)
    moments = (ticks[starts] + offsets.round().astype(np.int64))[shared]
    return Occasions(streams[starts][shared].astype(np.int64), moments, np.full(len(moments), -1))


def count(among: Occasions, streams: Ints, ticks: Ints) -> Ints:
    """How many of the occasions come no later than each moment of a stream, earlier streams included."""
    moments = np.sort(among.tick)
    own, asked = (
        stream * (len(moments) + 1) + np.searchsorted(moments, tick, "right")
        for stream, tick in ((among.stream, among.tick), (streams, ticks))
    )
    return np.searchsorted(own, asked, "right")
