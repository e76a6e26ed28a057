"""Which event caused which, by a set of rules. An occasion has one effect at most, an event one cause."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whyworlds.core.delays import Gamma
from whyworlds.core.rules import Rule
from whyworlds.logs.occasions import Occasions, count, occasions, reach
from whyworlds.logs.timeline import Floats, Ints, Timeline

NEAREST = 4
"""How many occasions on either side of the mean delay may claim an event, which keeps bursts linear."""
_CENTRAL = 3.92
"""The standard deviations that the central 95% spans."""


class _Claims(NamedTuple):
    """Pairs of an occasion and an event that it could have caused."""

    rule: Ints
    occasion: Ints
    event: Ints
    rate: Floats
    """The rate of such events that the occasion adds at that moment."""

    def only(self, which: Ints) -> "_Claims":
        return _Claims(self.rule[which], self.occasion[which], self.event[which], self.rate[which])


class Attribution:
    def __init__(self, rules: Sequence[Rule], timeline: Timeline) -> None:
        self.rules, self.timeline = [rule for rule in rules if not rule.implied], timeline
        self.occasions: list[Occasions] = [occasions(rule, self.rules, timeline) for rule in self.rules]
        self.outcomes: list[Ints] = [np.full(len(each), -1) for each in self.occasions]
        """For each occasion of each rule, the row of the effect that followed, or -1."""
        self.rule = np.full(len(timeline.table), -1, np.int32)
        """For each row, the rule that most likely produced it; -1 if it more likely came by itself."""
        self.occasion = np.zeros(len(timeline.table), np.int32)
        self.certainty = np.ones(len(timeline.table), np.float32)
        """For each row, the share of its rate at that moment that is due to its most likely cause."""
        self.background: dict[str, float] = {}
        """The rate at which each effect happens by itself, in one stream."""
        self._producers: dict[str, list[int]] = defaultdict(list)
        self._preventers: dict[str, list[int]] = defaultdict(list)
        for index, rule in enumerate(self.rules):
            (self._preventers if rule.prevents else self._producers)[rule.effect].append(index)
        for effect, producers in self._producers.items():
            self._attribute(effect, producers)

    def delays(self, index: int) -> Ints:
        """The ticks from each occasion of a rule to the effect that followed it."""
        followed = self.outcomes[index] >= 0
        return self.timeline.table.tick[self.outcomes[index][followed]] - self.occasions[index].tick[followed]

    def suppression(self, index: int) -> tuple[Floats, Ints, Ints]:
        """For each occasion of a rule: the chance that its effect escapes prevention when it is due, and a
        preventer's rule and occasion, or -1."""
        rule, own, clock = self.rules[index], self.occasions[index], self.timeline.clock
        due = own.tick + sum(reach(rule, clock)) // 2
        escape, by, when = np.ones(len(own)), np.full(len(own), -1), np.full(len(own), -1)
        for other in self._preventers.get(rule.effect, ()):
            first, last = reach(self.rules[other], clock)
            begun, over = (count(self.occasions[other], own.stream, due - lag) for lag in (first, last + 1))
            escape *= (1 - self.rules[other].probability) ** np.maximum(begun - over, 0)
            by[begun > over], when[begun > over] = other, begun[begun > over] - 1
        return escape, by, when

    def unsuppressed(self, effect: str) -> float:
        """The share of the time in which nothing prevents an event."""
        windows = 0.0
        for index in self._preventers.get(effect, ()):
            low, high = self.rules[index].window
            windows += len(self.occasions[index]) * (high - low) * self.rules[index].probability
        return float(np.exp(-windows / self.timeline.exposure))

    def _attribute(self, effect: str, producers: Sequence[int]) -> None:
        timeline = self.timeline
        rows = timeline.rows(effect)
        rows = rows[~timeline.forced[timeline.table.type[rows]]]
        each = [self._claims(index, rows) for index in producers]
        claims = _Claims(*map(np.concatenate, zip(*each, strict=True)))
        caused = np.bincount(claims.event, claims.rate, len(rows))
        background = len(rows) / timeline.exposure / 2
        for _ in range(20 if len(rows) else 0):  # expectation-maximisation, with the rules held fixed
            background = max(float((background / (background + caused)).sum()), 1e-9) / timeline.exposure
        self.background[effect] = background

        offsets = np.zeros(len(self.rules), np.int64)
        offsets[producers] = np.cumsum([0, *(len(self.occasions[index]) for index in producers)])[:-1]
        won = _match(offsets[claims.rule] + claims.occasion, claims.event, claims.rate)
        rule, occasion, event, rate = claims.only(won)
        for index in producers:
            self.outcomes[index][occasion[rule == index]] = rows[event[rule == index]]
        # An occasion that has had its effect adds nothing to the rate of other events.
        spent = np.isin(offsets[claims.rule] + claims.occasion, offsets[rule] + occasion)
        spent[won] = False
        total = background + np.bincount(claims.event[~spent], claims.rate[~spent], len(rows))
        self.certainty[rows] = background / total
        rule, occasion, event, rate = claims.only(won[rate > background])
        self.rule[rows[event]], self.occasion[rows[event]] = rule, occasion
        self.certainty[rows[event]] = rate / total[event]

    def _claims(self, index: int, rows: Ints) -> _Claims:
        rule, own, table = self.rules[index], self.occasions[index], self.timeline.table
        first, last = reach(rule, table.clock)
        streams, ticks = table.stream[rows].astype(np.int64), table.tick[rows]
        mean = round(min(rule.delay.summary[1] * table.clock.rate, last))
        start, middle, stop = (count(own, streams, ticks - lag) for lag in (last + 1, mean, first))
        # Simultaneous events would all claim the same few occasions, so each looks one further along.
        place = np.arange(len(rows))
        fresh = np.append(True, np.diff(middle) != 0)[: len(rows)]
        turn = place - np.maximum.accumulate(np.where(fresh, place, 0))
        middle = np.maximum(middle - turn, start)
        start, stop = np.maximum(start, middle - NEAREST), np.minimum(stop, middle + NEAREST)
        sizes = np.maximum(stop - start, 0)
        event = np.repeat(place, sizes)
        occasion = np.arange(len(event)) + np.repeat(start - np.cumsum(sizes) + sizes, sizes)
        power = rule.probability * self.suppression(index)[0][occasion]
        delays = (ticks[event] - own.tick[occasion]) / table.clock.rate
        rate = power * _density(rule, delays, table.clock.time(last - first + 1))
        rate *= 1 - 1e-9 * np.abs(occasion + 1 - middle[event])  # and prefers that one, other things equal
        kept = (own.row[occasion] != rows[event]) & (rate > 0)
        return _Claims(np.full(int(kept.sum()), index), occasion[kept], event[kept], rate[kept])


def _density(rule: Rule, delays: Floats, width: float) -> Floats:
    """By the gamma law with the rule's mean and spread, since saved rules keep no more than those."""
    low, mean, high = rule.delay.summary
    if high - low < width / 10 or not mean:
        return np.full(len(delays), 1 / width)
    law = Gamma(mean=mean, shape=max((mean * _CENTRAL / (high - low)) ** 2, 0.1))
    return np.maximum(np.exp(law.logpdf(np.maximum(delays, mean / 50))), 1e-3 / width)


def _match(left: Ints, right: Ints, weights: Floats) -> Ints:
    """The pairs that a greedy matching takes, heaviest first."""
    lone = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    contested = np.flatnonzero(~lone)[np.argsort(-weights[~lone], kind="stable")]
    lefts, rights, taken = set(), set(), []
    for pair, one, other in zip(
        *(each.tolist() for each in (contested, left[contested], right[contested])), strict=True
    ):
        if one not in lefts and other not in rights:
            lefts.add(one)
            rights.add(other)
            taken.append(pair)
    return np.append(np.flatnonzero(lone), np.array(taken, np.int64))
