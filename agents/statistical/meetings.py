"""Tells a conjunction of events that often meet from a hidden cause of them and of their effect."""

from collections.abc import Mapping, Sequence

import numpy as np

from whyworlds.agents.statistical.arrays import TINY
from whyworlds.agents.statistical.direction import Edge
from whyworlds.agents.statistical.intensity import Intensity, Term
from whyworlds.agents.statistical.links import Neighbours
from whyworlds.agents.statistical.triples import LEAST_POWER, PLAIN, STRAYS

Conjunction = tuple[tuple[int, ...], int]
"""Its causes and its effect."""


def _genuine(model: Intensity, term: Term, neighbours: Neighbours) -> bool:
    """Whether the effect needs all these causes, and waits for the last of them."""
    causes = term.trigger.causes
    if len(causes) == 1 or term.power < LEAST_POWER:
        return False
    kin = {*causes, *(other for cause in causes for other, _ in neighbours[cause])} - {model.effect}
    rivals = [other for other in model.terms if other is not term and kin.intersection(other.trigger.causes)]
    return sum(other.support for other in rivals) < 2 * STRAYS * term.support and _waits(model, term)


def _waits(model: Intensity, term: Term) -> bool:
    """Under a hidden cause, the further apart the others come, the sooner the effect follows the last."""
    timeline, (low, high) = model.timeline, term.kernel.central(0.99)
    sources, events, lags = model.lags(term.trigger, term.rows, low, high + 1)
    if len(lags) < 10:
        return False
    times = timeline.time[term.rows[sources]]
    spreads = np.max([timeline.age(cause, times) for cause in term.trigger.causes], axis=0)
    first, last = np.quantile(spreads, [0.05, 0.95])
    weights = term.rate[events] / model.rate[events] * ((spreads >= first) & (spreads <= last))
    (spread, shared), (_, lag) = np.cov(spreads, lags, aweights=weights + TINY)
    slope, error = shared / (spread + TINY), np.sqrt((lag + 1) / (spread * weights.sum() + TINY))
    # The slope is zero after a conjunction, and minus a half among effects that are equally jittered.
    return bool(slope > -0.2 and slope - PLAIN * error > -0.5)


def conjunctions(models: Mapping[int, Intensity], neighbours: Neighbours) -> list[Conjunction]:
    return [
        (term.trigger.causes, effect)
        for effect, model in models.items()
        for term in model.terms
        if _genuine(model, term, neighbours)
    ]


def meetings(conjoined: Sequence[Conjunction], neighbours: Neighbours) -> set[Edge]:
    """The causes of one conjunction that come together in either order, so that neither causes the other."""
    return {
        (a, b)
        for causes, _ in conjoined
        for a in causes
        for b, offset in neighbours[a]
        if b in causes and abs(offset.middle) < offset.slack / 2
    }
