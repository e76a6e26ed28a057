"""A check of fit: rules learned from the earlier part of a log, tried on the rest."""

from collections.abc import Iterator
from math import exp, expm1, sqrt
from typing import Any

import numpy as np

from whyworlds.core.beliefs import Section
from whyworlds.core.table import EventTable
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.occasions import Occasions, count, has_hidden_cause, reach
from whyworlds.logs.timeline import Ints, Timeline
from whyworlds.logs.wording import Wording, listing, percent

TRAINING = 0.8
"""The share of the rows to learn from."""
_DEVIATIONS = 3
_LEEWAY = 0.1
"""A rule holds if it is within so many standard deviations, plus this share, of what it predicts."""


def cut(table: EventTable, end: int | None) -> int:
    """The last tick to learn from, in a replay that stops at `end`."""
    rows = len(table) if end is None else int(table.tick.searchsorted(end, "right"))
    return int(table.tick[int((rows - 1) * TRAINING)]) if rows else 0


def check(earlier: Attribution, cut: int, wording: Wording) -> dict[str, Any]:
    """`earlier` applies the rules that were believed at tick `cut` to the whole log."""
    timeline, table = earlier.timeline, earlier.timeline.table
    later = (table.tick > cut) & ~(timeline.given | timeline.forced)[table.type]
    return {
        "from": wording.moment(cut),
        "events": int(later.sum()),
        "explained": int((earlier.rule[later] >= 0).sum()),
        "rules": list(_trials(earlier, cut)),
    }


def sections(found: dict[str, Any]) -> list[Section]:
    share = percent(found["explained"] / max(found["events"], 1))
    summary = (
        f"The rules learned up to {found['from']} give a cause for {share} "
        f"of the {found['events']:,} later events."
    )
    counts = ("occasions", "by_chance", "predicted", "observed")
    rows = [
        [
            f"{listing(trial['cause'])} {'-|' if trial['prevents'] else '->'} {trial['effect']}",
            *(f"{trial[key]:,.0f}" for key in counts),
            trial["verdict"],
        ]
        for trial in found["rules"]
    ]
    columns = ["rule", *(key.replace("_", " ") for key in counts), "verdict"]
    table = Section("Effects in held-out time", columns, rows)
    return [Section("Check on held-out time", (), [[summary]]), *[table] * bool(rows)]


def _trials(earlier: Attribution, cut: int) -> Iterator[dict[str, Any]]:
    timeline = earlier.timeline
    for index, (rule, own) in enumerate(zip(earlier.rules, earlier.occasions, strict=True)):
        if has_hidden_cause(rule):
            continue  # its occasions are inferred from its effects, so it could not fail
        first, last = reach(rule, timeline.clock)
        tried = (own.tick > cut) & (own.tick + last <= timeline.end)
        size, width = int(tried.sum()), timeline.clock.time(last - first + 1)
        if rule.prevents:
            rows, streams, ticks = timeline.rows(rule.effect), own.stream[tried], own.tick[tried]
            through = timeline.count(rows, streams, ticks + last, "right")
            observed = int((through - timeline.count(rows, streams, ticks + first, "left")).sum())
            by_chance = size * width * _rate_outside(own, first, last, rows, timeline)
            predicted = variance = by_chance * (1 - rule.probability)
        else:
            observed = int((earlier.outcomes[index][tried] >= 0).sum())
            luck = -expm1(-earlier.background[rule.effect] * width)
            chances = 1 - (1 - rule.probability * earlier.suppression(index)[0][tried]) * (1 - luck)
            by_chance, predicted = size * luck, float(chances.sum())
            variance = float(np.sum(chances * (1 - chances)))
        yield {
            **{
                key: value
                for key, value in rule.report().items()
                if key in ("cause", "effect", "prevents", "when")
            },
            "occasions": size,
            "by_chance": round(by_chance, 2),
            "predicted": round(predicted, 2),
            "observed": observed,
            "verdict": _verdict(by_chance, predicted, observed, variance),
        }


def _rate_outside(own: Occasions, first: int, last: int, rows: Ints, timeline: Timeline) -> float:
    """How often an event happens while none of a preventer's windows is open."""
    streams, ticks = timeline.table.stream[rows].astype(np.int64), timeline.table.tick[rows]
    outside = count(own, streams, ticks - first) == count(own, streams, ticks - last - 1)
    covered = len(own) * timeline.clock.time(last - first + 1) / timeline.exposure
    return int(outside.sum()) / (timeline.exposure * max(exp(-covered), 1e-6))


def _verdict(by_chance: float, predicted: float, observed: int, variance: float) -> str:
    claimed = abs(predicted - by_chance)
    seen = (observed - by_chance) * (1 if predicted > by_chance else -1)
    if seen < claimed * (1 - _LEEWAY) - _DEVIATIONS * sqrt(variance + 0.25):
        return "weaker" if seen > _DEVIATIONS * sqrt(by_chance + 0.25) else "fails"
    return "holds" if seen > 2 * sqrt(by_chance + 0.25) else "too few to tell"
