"""Conjunctive diachronic causes: events that came shortly before a cause's successes, not its failures."""

from collections.abc import Iterator
from math import log

import numpy as np

from whyworlds.agents.effective.chance import ODDS, SAMPLE, surprise
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.memory import NONE
from whyworlds.agents.effective.timeline import Flags, Ints, Timeline

MOST_PARTNERS = 3


def conjunctions(timeline: Timeline, link: Link, rows: Ints, worked: Flags) -> Iterator[Link]:
    """The link with further causes, the likeliest first."""
    presence = _presence(timeline, link, rows[worked][-SAMPLE:])
    spans = {
        name: span
        for name, share in presence.items()
        if share == 1 and (span := _span(timeline, link, name, rows[worked])) is not None
    }
    # What a setting adds, a context can usually say, so the events that set nothing go first.
    plain = {name: span for name, span in spans.items() if name not in timeline.memory.sets}
    yield from _conjoined(timeline, link, plain, rows[~worked])
    if len(plain) < len(spans):
        yield from _conjoined(timeline, link, spans, rows[~worked])
    if len(rows) >= SAMPLE:
        splits = [
            (*_split(timeline, name, rows, worked), name) for name in presence if presence[name] >= 1 / 3
        ]
        for odds, within, name in sorted(splits, reverse=True)[:MOST_PARTNERS]:
            if odds > log(len(timeline.names)) + 2 * ODDS:
                yield _with(link, name, within)


def _presence(timeline: Timeline, link: Link, successes: Ints) -> dict[str, float]:
    """For each other event, the share of these successes that it came not long before."""
    index, earlier, _ = timeline.before(successes, 2 * SAMPLE)
    codes = np.unique(timeline.label[earlier] * len(successes) + index) // len(successes)
    shares = zip(timeline.names, (np.bincount(codes) / len(successes)).tolist(), strict=False)
    return {name: share for name, share in shares if share and name not in (*link.causes, link.effect)}


def _span(timeline: Timeline, link: Link, name: str, successes: Ints) -> int | None:
    """The longest by which this event came before a success, if it came before all in a way that tells."""
    partners = timeline.rows(name)
    last = timeline.latest(partners, successes)
    # An event that came once, and changed the world for good, is no partner of what followed.
    if last.min() == NONE or 2 * len(set(last)) <= len(last):
        return None
    span = int((timeline.tick[successes] - timeline.tick[last]).max())
    # Given long enough, anything comes before anything.
    chance = len(partners) * (span + timeline.step) / timeline.duration
    return span if span <= link.delay or -len(last) * log(chance) > log(len(timeline.names)) + 1 else None


def _conjoined(timeline: Timeline, link: Link, spans: dict[str, int], failures: Ints) -> Iterator[Link]:
    """Adds each partner that some failure lacked, the nearest first."""
    for name in sorted(spans, key=lambda name: (spans[name], name)):
        present = timeline.among(timeline.rows(name), failures, -spans[name], 0)
        if len(link.causes) <= MOST_PARTNERS and not present.all():
            link, failures = _with(link, name, spans[name]), failures[present]
            yield link


def _split(timeline: Timeline, name: str, rows: Ints, worked: Flags) -> tuple[float, int]:
    """Where some successes are coincidences: the nats that the best window gains, and that window."""
    last = timeline.latest(timeline.rows(name), rows)
    seen = last != NONE
    spans, index, counts = np.unique(
        timeline.tick[rows[seen]] - timeline.tick[last[seen]], return_inverse=True, return_counts=True
    )
    if not len(spans):
        return 0, 0
    successes, instances = np.cumsum(np.bincount(index, worked[seen])), np.cumsum(counts)
    odds = surprise(successes, len(rows), instances * worked.mean())
    return float(odds.max()), int(spans[odds.argmax()])


def _with(link: Link, partner: str, within: int) -> Link:
    return link._replace(causes=tuple(sorted([*link.causes, partner])), within=within)
