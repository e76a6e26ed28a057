"""Finds hidden common causes: three or more events that coincide as no visible causes could make them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from math import hypot
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from whyworlds.agents.statistical.arrays import Floats, Ints, Mask, count_between, pairs, sample
from whyworlds.agents.statistical.intensity import Intensity, Term
from whyworlds.agents.statistical.kernel import Lags, Window
from whyworlds.agents.statistical.timeline import Timeline

MOST_LINKS = 6
MOST_EVENTS = 2000
LEAST_POWER = 0.2
LEAST_LINK = 0.015
FIRM = 0.35
"""Among events that also happen by themselves, a stand-in for a hidden cause is weaker than this."""
PLAIN = 4
"""In standard errors."""


class Offset(NamedTuple):
    """Where one event falls relative to another."""

    middle: float
    slack: float

    def reversed(self) -> "Offset":
        return Offset(-self.middle, self.slack)

    def near(self, lag: float) -> bool:
        return abs(lag - self.middle) <= self.slack + 0.5

    def around(self, times: Floats) -> tuple[Floats, Floats]:
        return times + self.middle - self.slack - 0.5, times + self.middle + self.slack + 0.5


Offsets = dict[tuple[int, int], Offset]
Neighbours = dict[int, list[tuple[int, Offset]]]


@dataclass
class HiddenCause:
    offsets: Offsets
    powers: dict[int, list[float]] = field(default_factory=dict)
    """For each effect, an estimate from each triple that it is in."""
    occurrences: list[float] = field(default_factory=list)

    def power(self, effect: int) -> float:
        return min(median(self.powers[effect]), 1)

    def agrees(self, other: "HiddenCause") -> bool:
        """Whether the two share a pair of effects at the same offset, and so are one."""
        shared = self.offsets.keys() & other.offsets.keys()
        return any(self.offsets[pair].near(other.offsets[pair].middle) for pair in shared)

    def delays(self) -> dict[int, tuple[float, float, float]]:
        """Its own time is never seen, so it is put just before its earliest effect."""
        times = {next(iter(self.powers)): 0.0}
        for _ in self.powers:
            times = {
                b: times[a] + offset.middle for (a, b), offset in self.offsets.items() if a in times
            } | times
        slack = {
            effect: min(offset.slack for (a, _), offset in self.offsets.items() if a == effect) / 2
            for effect in times
        }
        start = min(times[effect] - slack[effect] for effect in times)
        return {
            e: (times[e] - start - slack[e], times[e] - start, times[e] - start + slack[e]) for e in times
        }

    def explains(self, term: Term, effect: int) -> bool:
        """Whether a term merely stands in for this cause."""
        causes = term.trigger.causes
        if effect in causes or not self.powers.keys() >= {effect, *causes}:
            return False
        delays = self.delays()
        (low, middle, _), (start, centre, _) = delays[effect], delays[causes[0]]
        slack = 2 * (middle - low + centre - start) + 1
        return len(causes) > 1 or abs(term.kernel.mean - (middle - centre)) <= slack


def links(models: Mapping[int, Intensity]) -> Neighbours:
    """For each type, those that it goes with, and at what offset."""
    neighbours: Neighbours = defaultdict(list)
    terms = [(model, term) for model in models.values() for term in model.terms]
    for model, term in sorted(terms, key=lambda pair: -pair[1].support):
        cause, (low, high) = term.trigger.causes[0], term.kernel.central(0.98)
        broad = term.kernel.scale_free or (high - low) * len(model.times) > 2 * model.timeline.duration
        if cause == model.effect or broad or term.power < LEAST_LINK:
            continue
        if any(other == model.effect and known.near(term.kernel.mean) for other, known in neighbours[cause]):
            continue
        if low < (high - low) / 3 and cause in models:
            low, high = _across_zero(models[cause], model, term) or (low, high)
        offset = Offset((low + high) / 2, (high - low) / 2)
        neighbours[cause].append((model.effect, offset))
        neighbours[model.effect].append((cause, offset.reversed()))
    return neighbours


def _across_zero(cause: Intensity, effect: Intensity, term: Term) -> Window | None:
    """The whole of a peak that starts at lag zero, if it has another half before that."""
    causes, effects = (
        model.times[
            _free(
                model,
                [
                    t
                    for t in model.terms
                    if t.power > FIRM and not (t.kernel.prompt and other in t.trigger.causes)
                ],
            )
        ]
        for model, other in ((cause, effect.effect), (effect, cause.effect))
    )
    reach = np.ceil(3 * term.kernel.central(0.6)[1]) + 2
    sources, events = pairs(causes, effects, -reach, reach)
    lags = effects[events] - causes[sources]
    if len(lags) < 8:
        return None
    low, high = Lags(lags, events, effects, len(causes), (-reach, reach)).core(np.ones(len(lags)))
    margin = (high - 1 - low) / 5
    return (low - margin, high - 1 + margin) if -low > (high - low) / 10 or term.power < FIRM else None


def hidden_causes(
    timeline: Timeline, models: Mapping[int, Intensity], neighbours: Neighbours
) -> list[HiddenCause]:
    causes: list[HiddenCause] = []
    for offsets, closed in _triples(neighbours):
        trio = sorted({a for a, _ in offsets})
        if not models.keys() >= set(trio):
            continue
        rows = {}
        for member in trio:
            model = models[member]
            others = [t for t in model.terms if t.power > FIRM and not _is_link(t, member, offsets)]
            free = _free(model, others)
            # A further effect of the same cause can seem to explain nearly all of this one.
            rows[member] = timeline.effects[member][free if free.mean() > 0.1 else slice(None)]
        found = _common_cause(timeline, rows, offsets, closed)
        if not found or _conditional(timeline, models, trio, offsets):
            continue
        # What a visible cause of all three leaves unexplained is no sign of a hidden one.
        tangle = sum(term.support for z in trio for term in models[z].terms if found.explains(term, z))
        if tangle < 0.1 * found.occurrences[0]:
            continue
        for known in [cause for cause in causes if cause.agrees(found)]:
            causes.remove(known)
            found.offsets |= known.offsets
            found.occurrences += known.occurrences
            for effect, powers in known.powers.items():
                found.powers.setdefault(effect, []).extend(powers)
        causes.append(found)
    return sorted(causes, key=lambda cause: sorted(cause.powers))


def _free(model: Intensity, terms: Sequence[Term]) -> Mask:
    """The events that these terms do not explain."""
    return np.asarray(sum(term.rate for term in terms) < 0.7 * model.rate)


def _is_link(term: Term, effect: int, offsets: Offsets) -> bool:
    return all((cause, effect) in offsets for cause in term.trigger.causes) and (
        len(term.trigger.causes) > 1 or offsets[term.trigger.causes[0], effect].near(term.kernel.mean)
    )


def _triples(neighbours: Neighbours) -> Iterator[tuple[Offsets, bool]]:
    """Each three types that two links join, and whether a third link closes the triangle."""
    for centre, around in sorted(neighbours.items()):
        for rank, ((a, to_a), (b, to_b)) in enumerate(combinations(around, 2)):
            if a != b and rank < MOST_LINKS * len(around):
                across = Offset(to_b.middle - to_a.middle, hypot(to_a.slack, to_b.slack))
                known = [o for c, o in neighbours[a] if c == b and across.near(o.middle)]
                offsets = {(centre, a): to_a, (centre, b): to_b, (a, b): known[0] if known else across}
                yield offsets | {(y, x): offset.reversed() for (x, y), offset in offsets.items()}, bool(known)


class Yield(NamedTuple):
    """How many more effects than chance follow a pattern of the other two events, on average."""

    mean: float
    variance: float
    cases: int


def _yield(counts: Floats, chance: Floats) -> Yield:
    if not len(counts):
        return Yield(0, 1, 0)
    extra = counts - chance
    return Yield(float(extra.mean()), float(extra.var() + 1 / len(counts)) / len(counts), len(counts))


class Patterns:
    """What follows in the slot of `z` when `x` and `y` come together, and when either comes alone."""

    def __init__(
        self, timeline: Timeline, rows: Mapping[int, Ints], x: int, y: int, z: int, offsets: Offsets
    ) -> None:
        self._effects = timeline.time[rows[z]]
        times = {member: timeline.time[rows[member]] for member in (x, y)}
        reach = max(offset.middle + offset.slack for offset in offsets.values())
        xs, ys = (_anchors(timeline, rows[member], reach) for member in (x, y))
        low, high = offsets[x, y].around(xs)
        partners = count_between(times[y], low, high)
        self.x = _yield(
            *self._slot(*offsets[x, z].around(xs[count_between(timeline.times[y], low, high) == 0]))
        )
        lonely = count_between(timeline.times[x], *offsets[y, x].around(ys)) == 0
        self.y = _yield(*self._slot(*offsets[y, z].around(ys[lonely])))
        paired = np.flatnonzero(partners == 1)
        partner = times[y][times[y].searchsorted(low[paired])]
        slots = np.array([offsets[x, z].around(xs[paired]), offsets[y, z].around(partner)])
        counts, chance = self._slot(slots[:, 0].min(axis=0), slots[:, 1].max(axis=0))
        self.both = _yield(counts, chance)
        self.doubles = _yield(counts * (counts - 1), chance * (2 * self.both.mean + chance))
        accidents = _chance(times[y], low, high).sum()
        self.genuine = max(1 - float(accidents) / max(int(partners.sum()), 1), 0.0)
        """The share of the pairs that are no accident."""
        self.pairs = float(partners.sum() - accidents) * len(times[x]) / max(len(xs), 1)

    def _slot(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return count_between(self._effects, low, high).astype(float), _chance(self._effects, low, high)

    @property
    def additive(self) -> bool:
        """Whether `x` and `y` could each be producing `z` by itself, as visible causes do."""
        x, y, both = self.x, self.y, self.both
        if min(x.mean, y.mean) < 0.1 * both.mean and max(x.mean, y.mean) > 0.65 * both.mean:
            return True  # one of them is all that it takes, give or take slow changes in its power
        surplus = both.mean - x.mean - y.mean
        if abs(surplus) > max(PLAIN * (x.variance + y.variance + both.variance) ** 0.5, 0.1):
            return False
        # Two visible causes would sometimes both succeed; a hidden one has each effect once.
        twice = 2 * x.mean * y.mean
        noise = self.doubles.variance + 4 * (x.mean**2 * y.variance + y.mean**2 * x.variance)
        return not (twice - self.doubles.mean > max(PLAIN * noise**0.5, twice / 2) and twice > 0.05)


def _anchors(timeline: Timeline, rows: Ints, reach: float) -> Floats:
    """A sample of a type's events, but for those whose sequel the end of the log cuts off."""
    rows = rows[sample(len(rows), MOST_EVENTS)]
    times = timeline.time[rows]
    return times[times + reach < timeline.ends[timeline.stream[rows]]]


def _chance(times: Floats, low: Floats, high: Floats) -> Floats:
    """The count that a slot would hold anyway, judged by its surroundings."""
    width = high - low
    flanks = count_between(times, low - 5 * width, low - width) + count_between(
        times, high + width, high + 5 * width
    )
    return np.full(len(low), flanks.mean() / 8 if len(low) else 0)


def _before(alone: Yield, offset: Offset) -> bool:
    """Whether whatever an event seems to produce by itself comes after it, as its effect would."""
    return alone.mean < max(3 * alone.variance**0.5, 0.05) or offset.middle >= 0.5 * offset.slack


def _common_cause(
    timeline: Timeline, trio: Mapping[int, Ints], offsets: Offsets, closed: bool
) -> HiddenCause | None:
    def lateness(z: int) -> float:
        return sum(offsets[x, z].middle for x in trio if x != z)

    first = min(trio, key=lateness)
    patterns: dict[int, Patterns] = {}
    for z in sorted(trio, key=lateness, reverse=True):
        x, y = (member for member in trio if member != z)
        seen = patterns[z] = Patterns(timeline, trio, x, y, z, offsets)
        if seen.both.cases < 8 or seen.genuine < 0.3 or not LEAST_POWER < seen.both.mean < 1.15:
            return None
        if seen.both.mean < max(seen.x.mean, seen.y.mean) - 3 * (seen.x.variance + seen.y.variance) ** 0.5:
            return None
        ordered = _before(seen.x, offsets[x, z]) and _before(seen.y, offsets[y, z])
        if seen.additive and (ordered or (not closed and z != first)):
            # Events that never come apart are a chain if they come in order.
            if seen.x.cases + seen.y.cases or offsets[x, z].middle or offsets[y, z].middle:
                return None
    # An event that always tells of the others and comes before them, while they tell less, is their cause.
    tells = dict.fromkeys(trio, 0.0)
    for z, seen in patterns.items():
        for member, alone in zip((member for member in trio if member != z), (seen.x, seen.y), strict=True):
            tells[member] += alone.mean / seen.both.mean / 2
    if tells.pop(first) > max(0.75, min(tells.values()) + 0.35) and all(
        _before(Yield(1, 0, 1), offsets[first, z]) for z in tells
    ):
        return None
    powers = {}
    for z, seen in patterns.items():
        accidental = (1 - seen.genuine) * (seen.x.mean + seen.y.mean)
        powers[z] = min(max((seen.both.mean - accidental) / seen.genuine, LEAST_POWER), 1)
    occurrences = fmean(seen.pairs * powers[z] for z, seen in patterns.items()) / float(
        np.prod([*powers.values()])
    )
    return HiddenCause(dict(offsets), {z: [power] for z, power in powers.items()}, [occurrences])


def _conditional(
    timeline: Timeline, models: Mapping[int, Intensity], trio: Sequence[int], offsets: Offsets
) -> bool:
    """Whether a context, a period or a true conjunction is what makes the three go together."""
    for z in trio:
        model = models[z]
        for term in model.terms:
            trigger = term.trigger
            if z in trigger.causes or not set(trigger.causes) <= set(trio):
                continue
            if trigger.when or np.isfinite([trigger.since, trigger.until]).any():
                return True
            if len(trigger.causes) == 2:
                times = timeline.time[term.rows]
                usual: Mask = np.zeros(len(times), bool)
                for x, y in permutations(trigger.causes):
                    wide = offsets[x, y]._replace(slack=2 * offsets[x, y].slack)
                    usual |= (timeline.age(x, times) == 0) & (
                        count_between(timeline.times[y], *wide.around(times)) > 0
                    )
                low, high = term.kernel.central(0.95)
                slots = times[~usual] + low, times[~usual] + high + 1
                odd = _yield(count_between(model.times, *slots).astype(float), _chance(model.times, *slots))
                if odd.mean > max(0.7 * term.power, PLAIN * odd.variance**0.5):
                    return True
    return False
