"""Whether three types of event coincide as visible causes among them could not make them."""

from collections.abc import Mapping
from math import prod
from statistics import fmean
from typing import NamedTuple

import numpy as np

from whyworlds.agents.statistical.arrays import Floats, Ints, count_between, pairs, sample
from whyworlds.agents.statistical.links import Offset, Offsets
from whyworlds.agents.statistical.timeline import Timeline

MOST_EVENTS = 2000
LEAST_POWER = 0.2
STRAYS = 0.03
"""This share of an event's partners may fall outside even a generous window."""
PLAIN = 3
"""In standard errors."""


class Yield(NamedTuple):
    """How many more effects than chance follow a pattern of the other two events, on average."""

    mean: float = 0
    variance: float = 1
    cases: int = 0

    @classmethod
    def of(cls, counts: Ints, chance: float) -> "Yield":
        if not (cases := len(counts)):
            return cls()
        return cls(float(counts.mean()) - chance, float(counts.var() + 1 / cases) / cases, cases)

    @classmethod
    def within(cls, times: Floats, low: Floats, high: Floats) -> "Yield":
        return cls.of(count_between(times, low, high), _chance(times, low, high))


class Patterns:
    """What follows in the slot of `z` when `x` and `y` come together, and when either comes alone."""

    def __init__(
        self, timeline: Timeline, rows: Mapping[int, Ints], x: int, y: int, z: int, offsets: Offsets
    ) -> None:
        effects, others = timeline.time[rows[z]], timeline.time[rows[y]]
        reach = max(offset.middle + offset.slack for offset in offsets.values())
        xs, ys = (_anchors(timeline, rows[member], reach) for member in (x, y))
        sources, partners = pairs(xs, others, *offsets[x, y].around(0.0))
        slots = np.array([offsets[x, z].around(xs[sources]), offsets[y, z].around(others[partners])])
        start, stop = slots[:, 0].min(axis=0), slots[:, 1].max(axis=0)
        margin = (stop - start - 1) / 3
        together = Yield.within(effects, start - margin, stop + margin).mean
        single = np.bincount(sources)[sources] == 1
        slot = start[single], stop[single]
        counts, chance = count_between(effects, *slot), _chance(effects, *slot)
        self.both = Yield.of(counts, chance)
        self.doubles = Yield.of(counts * (counts - 1), chance * (2 * self.both.mean + chance))
        accidents = _chance(others, *offsets[x, y].around(xs)) * len(xs)
        self.genuine = max(1 - accidents / max(len(partners), 1), 0.0)
        """The share of the pairs that are no accident."""
        apart = sum(Yield.within(effects, *offsets[w, z].around(at)).mean for w, at in ((x, xs), (y, ys)))
        self.power = (together - (1 - self.genuine) * apart) / max(self.genuine, 0.1)
        """The chance of `z` after a genuine pair, with room for the tails of the delays."""
        self.pairs = (len(partners) - accidents) * len(rows[x]) / max(len(xs), 1)

        def alone(one: int, times: Floats, other: int) -> Yield:
            lonely = (
                count_between(timeline.times[other], *offsets[one, other].widened(1.6).around(times)) == 0
            )
            if lonely.mean() < STRAYS:
                return Yield()
            return Yield.within(effects, *offsets[one, z].around(times[lonely]))

        self.x, self.y = (alone(x, xs, y), alone(y, ys, x)) if len(xs) and len(ys) else (Yield(), Yield())

    @property
    def screened(self) -> bool:
        """Whether one of `x` and `y` tells of `z` by itself and the other never, as in a chain or fork."""
        return any(
            one.mean > 0.5 * self.both.mean
            and (other.mean < 2 * other.variance**0.5 or other.mean * other.cases < STRAYS * self.both.cases)
            for one, other in ((self.x, self.y), (self.y, self.x))
        )

    @property
    def joint(self) -> bool:
        """Whether `z` needs both and even then can fail, as the effect of a conjunction does."""
        return self.power < 0.9 and all(
            one.cases > 30 and (one.mean - 2 * one.variance**0.5) * one.cases < STRAYS * self.both.cases
            for one in (self.x, self.y)
        )

    @property
    def additive(self) -> bool:
        """Whether `x` and `y` could each be producing `z` by itself, as visible causes do."""
        x, y, both = self.x, self.y, self.both
        if min(x.mean, y.mean) < 0.1 * both.mean and max(x.mean, y.mean) > 0.65 * both.mean:
            return True  # one of them is all that it takes, give or take slow changes in its power
        surplus, error = both.mean - x.mean - y.mean, (x.variance + y.variance + both.variance) ** 0.5
        if abs(surplus) > max(PLAIN * error, 0.1):
            return False
        # Two visible causes would sometimes both succeed; a hidden one has each effect once.
        twice = 2 * x.mean * y.mean
        noise = self.doubles.variance + 4 * (x.mean**2 * y.variance + y.mean**2 * x.variance)
        # In a small log neither sign is plain, but the two together can be.
        lack = min((twice - self.doubles.mean) / noise**0.5, 2)
        if surplus > max(0.12, 1.5 * error) and surplus / error + lack > PLAIN + 0.3:
            return False
        return not (twice - self.doubles.mean > max(2.5 * noise**0.5, twice / 2) and twice > 0.05)


def _anchors(timeline: Timeline, rows: Ints, reach: float) -> Floats:
    """A sample of a type's events, but for those whose sequel the end of the log cuts off."""
    rows = rows[sample(len(rows), MOST_EVENTS)]
    times = timeline.time[rows]
    return times[times + reach < timeline.ends[timeline.stream[rows]]]


def _chance(times: Floats, low: Floats, high: Floats) -> float:
    """The count that a slot would hold anyway, judged by its surroundings."""
    some = sample(len(low), 500)
    low, high, width = low[some], high[some], (high - low)[some]
    before = count_between(times, low - 5 * width, low - width)
    return float((before + count_between(times, high + width, high + 5 * width)).sum()) / max(8 * len(low), 1)


def _before(alone: Yield, offset: Offset) -> bool:
    """Whether whatever an event seems to produce by itself comes after it, as its effect would."""
    return alone.mean < max(3 * alone.variance**0.5, 0.05) or offset.middle >= 0.5 * offset.slack


def common_cause(
    timeline: Timeline, trio: Mapping[int, Ints], offsets: Offsets, closed: bool
) -> tuple[dict[int, float], float] | None:
    """If it takes a hidden cause to explain these rows: its power over each type, and how often it came."""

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
        if seen.screened or (seen.joint and all(offsets[w, z].middle > offsets[w, z].slack for w in (x, y))):
            return None
        ordered = _before(seen.x, offsets[x, z]) and _before(seen.y, offsets[y, z])
        # Events that never come apart are a chain only if they come in order.
        apart = seen.x.cases + seen.y.cases or offsets[x, z].middle or offsets[y, z].middle
        if seen.additive and apart and (ordered or (not closed and z != first)):
            return None
    powers = {z: min(max(seen.power, LEAST_POWER), 1) for z, seen in patterns.items()}
    together = fmean(seen.pairs * powers[z] for z, seen in patterns.items())
    return powers, together / prod(powers.values())
