"""Finds the OR of ANDs of tests on states that picks out the triggers which did their work."""

from collections.abc import Callable
from functools import partial
from math import log

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, Ints, Mask, totals
from whyworlds.agents.statistical.timeline import Readings, Timeline
from whyworlds.core.conditions import Context, Not, Range, Test

MOST_STATES = 10
MOST_VALUES = 12
MOST_CLAUSES = 4
MOST_TESTS = 4
Clause = dict[str, Test]
Scores = Callable[[Mask], Floats]
"""Each trigger's log-likelihood gain from being in the context, if the rule's power is that in a subset."""


class ContextSearch:
    """The gain of a context is a sum over the triggers in it, so tests are compared by dot products."""

    def __init__(self, timeline: Timeline, rows: Ints, scores: Scores) -> None:
        self._scores, self._size = scores, len(rows)
        self._everywhere = scores(np.ones(len(rows), bool))
        readings = {state: timeline.read(state, rows) for state in timeline.states}
        if len(readings) > MOST_STATES:
            telling = sorted(readings, key=lambda state: -_dependence(readings[state], self._everywhere))
            readings = {state: readings[state] for state in telling[:MOST_STATES]}
        self._readings = readings
        self._tests = [(state, test) for state in readings for test in _tests(readings[state])]
        self._passes = np.array([readings[state].passes(test) for state, test in self._tests], float)
        self._price = log(2 * len(timeline.states) + 1) + 4

    def best(self) -> tuple[float, Context]:
        """The context, and its gain over having none, net of its price."""
        if not self._tests:
            return 0, ()
        context = self._cover()
        for _ in range(2):
            context = self._polished(context, self._scores(self._met(context))) if context else context
        inside = self._met(context)
        if not inside.any():
            return 0, ()
        gain = self._scores(inside)[inside].sum() - self._everywhere.sum()
        return float(gain) - sum(map(self._cost, context)) - 2, context

    def _cover(self) -> list[Clause]:
        """Peel off clause after clause whose triggers do plainly better than those left."""
        context: list[Clause] = []
        while len(context) < MOST_CLAUSES and (clause := self._grow(left := ~self._met(context))):
            added = left & self._met([clause])
            if context and self._scores(added) @ added < self._cost(clause):
                break  # better than the rest, yet it does no work
            context.append(clause)
        return context

    def _grow(self, among: Mask) -> Clause:
        clause: Clause = {}
        inside = among
        while len(clause) < MOST_TESTS and inside.sum() > 1:
            centred = (self._everywhere - self._everywhere[inside].mean()) * inside
            size, spread = inside.sum(), centred[inside].var() + TINY
            passes = self._passes * inside
            # Pairs of tests, since neither half of an exclusive OR tells anything alone.
            counts, sums = passes @ passes.T, (passes * centred) @ passes.T
            gains = sums * abs(sums) / (2 * spread * np.maximum(counts * (1 - counts / size), 0.5))
            gains -= self._price * (2 - np.eye(len(counts)))
            if gains.max() <= 0:
                break
            before = dict(clause)
            for state, test in (self._tests[index] for index in divmod(int(gains.argmax()), len(gains))):
                if state not in clause or isinstance(clause[state], Not):
                    clause[state] = test
            if not (chosen := among & self._met([clause])).any() or (chosen == among).all():
                return before
            midpoint = (self._everywhere[chosen].mean() + self._everywhere[among & ~chosen].mean()) / 2
            clause = self._fitted(clause, (self._everywhere - midpoint) * among)
            if clause == before or len(clause) == len(before):
                break
            inside = among & self._met([clause])
        return clause

    def _fitted(self, clause: Clause, scores: Floats) -> Clause:
        """With the best bounds for each of its ranges."""
        clause = dict(clause)
        for state in clause:
            if isinstance(clause[state], Range):
                others = self._met([_without(clause, state)])
                clause[state] = _best_range(self._readings[state].number, scores * others)
        return clause

    def _polished(self, context: list[Clause], scores: Floats) -> list[Clause]:
        """Without the tests and clauses that do not pay their way. Nothing is left if no test does."""
        todo, done = list(context), list[Clause]()
        while todo:
            clause = todo.pop(0)
            left = scores * ~self._met(todo + done)
            if parts := self._parts(clause, left):
                todo += parts
                continue
            clause = self._fitted(clause, left)
            for state in list(clause):
                clause = max(_without(clause, state), clause, key=partial(self._worth, left))
            if self._worth(left, clause) > 0:
                done.append(clause)
        return done if all(done) else []

    def _parts(self, clause: Clause, scores: Floats) -> list[Clause]:
        """A clause for each value that works, if a negation lets in one that plainly does not."""
        for state in (state for state, test in clause.items() if isinstance(test, Not)):
            inside, readings = self._met([clause]), self._readings[state]
            gains = totals(readings.category[inside] + 1, scores[inside], len(readings.categories) + 1)[1:]
            if gains.min() < -self._price:
                return [
                    clause | {state: readings.categories[code]} for code in np.flatnonzero(gains > 0).tolist()
                ]
        return []

    def _worth(self, scores: Floats, clause: Clause) -> float:
        return float(scores @ self._met([clause])) - self._cost(clause)

    def _met(self, context: list[Clause]) -> Mask:
        met = np.zeros(self._size, bool)
        for clause in context:
            met |= np.all([self._readings[state].passes(test) for state, test in clause.items()], axis=0)
        return met

    def _cost(self, clause: Clause) -> float:
        return sum(self._price + 3 * isinstance(test, Range) for test in clause.values())


def _without(clause: Clause, state: str) -> Clause:
    return {name: test for name, test in clause.items() if name != state}


def _tests(readings: Readings) -> list[Test]:
    counts = np.bincount(readings.category + 1, minlength=len(readings.categories) + 1)[1:]
    common = [
        readings.categories[code] for code in np.argsort(-counts, kind="stable")[:MOST_VALUES] if counts[code]
    ]
    tests: list[Test] = [*common, *(Not(value=value) for value in common if len(common) > 2)]
    for cut in _cuts(readings.number).tolist():
        tests += [Range(min=cut), Range(max=cut)]
    return tests


def _cuts(numbers: Floats) -> Floats:
    known = np.sort(numbers[~np.isnan(numbers)])
    return np.unique(known[np.arange(1, 10) * len(known) // 10]) if len(known) else known


def _dependence(readings: Readings, scores: Floats) -> float:
    """Chi-squared between a state and the scores, less what its number of values would give by chance."""
    measured = len(readings.categories) + 1 + _cuts(readings.number).searchsorted(readings.number)
    groups = np.where(np.isnan(readings.number), readings.category + 1, measured)
    counts = np.bincount(groups)
    spread = totals(groups, scores - scores.mean(), len(counts)) ** 2 / np.maximum(counts, 1)
    return float(spread.sum() / (scores.var() + TINY) - 2 * np.count_nonzero(counts))


def _best_range(numbers: Floats, scores: Floats) -> Range:
    """The interval with the greatest total score. An end stays open unless closing it gains something."""
    known = ~np.isnan(numbers)
    values, index = np.unique(numbers[known], return_inverse=True)
    running = np.append(0, totals(index, scores[known], len(values)).cumsum())
    starts, stops = -running[:-1], running[1:].copy()
    starts[1:] -= 3
    stops[:-1] -= 3
    last = int((stops + np.maximum.accumulate(starts)).argmax())
    first = int(starts[: last + 1].argmax())
    high = _between(values[last], values[last + 1]) if last + 1 < len(values) else None
    low = _between(values[first], values[first - 1]) if first else None
    return Range(min=float(values[0]) if low is None and high is None else low, max=high)


def _between(inside: float, outside: float) -> float:
    """The roundest number from the last value inside a range towards the first one outside it."""
    for digits in range(1, 16):
        for near in (inside, (inside + outside) / 2):
            bound = float(f"{near:.{digits}g}")
            if bound != outside and min(inside, outside) <= bound <= max(inside, outside):
                return bound
    return float(inside)
