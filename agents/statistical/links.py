"""Which types of event go together, and at what offset, whichever of them causes the other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import hypot
from typing import NamedTuple, TypeVar

import numpy as np

from whyworlds.agents.statistical.arrays import Floats, Mask, pairs
from whyworlds.agents.statistical.intensity import Intensity, Term
from whyworlds.agents.statistical.kernel import Lags, Window

Moments = TypeVar("Moments", float, Floats)
MOST_LINKS = 6
LEAST_LINK = 0.015
FIRM = 0.35
"""Among events that also happen by themselves, a stand-in for a hidden cause is weaker than this."""


class Offset(NamedTuple):
    """Where one event falls relative to another."""

    middle: float
    slack: float

    def reversed(self) -> "Offset":
        return Offset(-self.middle, self.slack)

    def widened(self, factor: float) -> "Offset":
        return Offset(self.middle, self.slack * factor)

    def near(self, lag: float) -> bool:
        return abs(lag - self.middle) <= self.slack + 0.5

    def around(self, times: Moments) -> tuple[Moments, Moments]:
        return times + self.middle - self.slack - 0.5, times + self.middle + self.slack + 0.5


Offsets = dict[tuple[int, int], Offset]
Neighbours = dict[int, list[tuple[int, Offset]]]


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

    def loose(model: Intensity, other: int) -> Floats:
        firm = [
            t for t in model.terms if t.power > FIRM and not (t.kernel.prompt and other in t.trigger.causes)
        ]
        return model.times[unexplained(model, firm)]

    causes, effects = loose(cause, effect.effect), loose(effect, cause.effect)
    reach = np.ceil(3 * term.kernel.central(0.6)[1]) + 2
    sources, events = pairs(causes, effects, -reach, reach)
    lags = effects[events] - causes[sources]
    if len(lags) < 8:
        return None
    low, high = Lags(lags, events, effects, len(causes), (-reach, reach)).core(np.ones(len(lags)))
    margin = (high - 1 - low) / 5
    return (low - margin, high - 1 + margin) if -low > (high - low) / 10 or term.power < FIRM else None


def unexplained(model: Intensity, terms: Sequence[Term]) -> Mask:
    """The events that these terms do not explain."""
    return np.asarray(sum(term.rate for term in terms) < 0.7 * model.rate)


def triples(neighbours: Neighbours) -> Iterator[tuple[Offsets, bool]]:
    """Each three types that two links join, and whether a third link closes the triangle."""
    for centre, around in sorted(neighbours.items()):
        for rank, ((a, to_a), (b, to_b)) in enumerate(combinations(around, 2)):
            if a != b and rank < MOST_LINKS * len(around):
                across = Offset(to_b.middle - to_a.middle, hypot(to_a.slack, to_b.slack))
                known = [o for c, o in neighbours[a] if c == b and across.near(o.middle)]
                offsets = {(centre, a): to_a, (centre, b): to_b, (a, b): known[0] if known else across}
                yield offsets | {(y, x): offset.reversed() for (x, y), offset in offsets.items()}, bool(known)
