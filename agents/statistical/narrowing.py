"""Asks of a rule which of its triggers work: those in a context, with a partner, or in some period."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import Floats, Ints, Mask, sample, totals
from whyworlds.agents.statistical.contexts import ContextSearch, Scores
from whyworlds.agents.statistical.intensity import Intensity, Term, Trigger
from whyworlds.agents.statistical.timeline import Timeline

MOST_TRIGGERS = 4000
MOST_CAUSES = 3
CHANGE = 12.0
"""The evidence that it takes to say that a rule has started or stopped."""
Option = tuple[float, Trigger]


class Trials:
    """Each trigger of a term as one trial, which either produced an event or did not."""

    def __init__(self, model: Intensity, term: Term, rows: Ints) -> None:
        kernel = term.kernel
        sources, events, lags = model.lags(term.trigger, rows, kernel.edges[0], kernel.central(0.98)[1] + 1)
        density = kernel.density(lags)
        own = density * term.power * np.isin(rows, term.rows)[sources]
        others = np.maximum(model.rate[events] - own, model.base[events])
        ratio = totals(sources, density / others, len(rows))
        self._excess = np.minimum(ratio, 1e6) - model.watched(rows, kernel)
        self._everywhere = self._at_best_power(self._excess)

    def scores(self, inside: Mask) -> Floats:
        return self._everywhere if inside.all() else self._at_best_power(self._excess[inside])

    def _at_best_power(self, excess: Floats) -> Floats:
        low, high = 0.0, 0.98
        for _ in range(9):
            power = (low + high) / 2
            low, high = (power, high) if (excess / (1 + power * excess)).sum() > 0 else (low, power)
        return np.log1p(power * self._excess)


def narrower(
    timeline: Timeline,
    trigger: Trigger,
    rows: Ints,
    scores: Scores,
    partners: Sequence[int] = (),
    barred: Collection[int] = (),
) -> Option:
    """The one further condition that gains most, net of its price. A gain of zero means none."""
    options = [(0.0, trigger), *_periods(timeline, trigger, rows, scores)]
    chosen = sample(len(rows), MOST_TRIGGERS)

    def sampled(inside: Mask) -> Floats:
        among = np.zeros(len(rows), bool)
        among[chosen[inside]] = True
        return scores(among)[chosen]

    scale = len(rows) / len(chosen)
    if timeline.states and not trigger.when:
        gain, context = ContextSearch(timeline, rows[chosen], sampled).best()
        options.append((gain * scale, replace(trigger, when=context)))
    if partners and len(trigger.causes) < MOST_CAUSES:
        # A partner can merely mark a period, or the change of state that opens a context.
        bar = 1.3 * max(gain for gain, _ in options)
        conjunctions = _conjunctions(timeline, trigger, rows, scores, partners, barred)
        options += [option for option in conjunctions if option[0] > bar]
    return max(options, key=lambda option: option[0])


def best_prefix(keys: Floats, scores: Scores) -> tuple[float, float]:
    """The bound on `keys` up to which triggers work, and the gain from leaving out the others."""
    order, everywhere = keys.argsort(), scores(np.ones(len(keys), bool))
    ends = np.flatnonzero(np.append(keys[order][1:] > keys[order][:-1], True))
    contrast = (everywhere - everywhere.mean())[order].cumsum()[ends]
    contrast /= np.sqrt((ends + 1) * (len(keys) - ends) / len(keys))
    bound = keys[order[ends[contrast.argmax()]]]
    if contrast.max() <= 3 * everywhere.std():
        return 0, float(bound)
    for _ in range(2):
        running = scores(keys <= bound)[order].cumsum()[ends]
        bound = keys[order[ends[running.argmax()]]]
    return float(running.max() - everywhere.sum()), float(bound)


def _periods(timeline: Timeline, trigger: Trigger, rows: Ints, scores: Scores) -> Iterator[Option]:
    ticks = timeline.tick[rows].astype(float)
    gain, last = best_prefix(ticks, scores)
    yield gain - CHANGE, replace(trigger, until=last + max(timeline.step, np.spacing(last)))
    gain, first = best_prefix(-ticks, scores)
    yield gain - CHANGE, replace(trigger, since=-first)


def _conjunctions(
    timeline: Timeline,
    trigger: Trigger,
    rows: Ints,
    scores: Scores,
    partners: Sequence[int],
    barred: Collection[int],
) -> Iterator[Option]:
    everywhere, times = scores(np.ones(len(rows), bool)), timeline.time[rows]
    price = log(len(timeline.labels)) + 10
    nearby = np.argsort(-timeline.forerunners(rows, everywhere - everywhere.mean()), kind="stable")[:2]
    for partner in dict.fromkeys([*partners, *nearby.tolist()]):
        if partner not in trigger.causes and partner not in barred:
            gain, within = best_prefix(timeline.age(partner, times), scores)
            # A partner that is hardly ever absent for so long is no coincidence.
            if gain > price and within <= min(
                timeline.longest, 2 * np.median(np.diff(timeline.times[partner], prepend=0))
            ):
                causes = tuple(sorted((*trigger.causes, partner)))
                yield gain - price, replace(trigger, causes=causes, within=max(within, trigger.within))
