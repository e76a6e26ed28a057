"""Finds the OR of ANDs of tests on states that picks out the triggers which did their work."""

from collections.abc import Callable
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
        centred = self._everywhere - self._everywhere.mean()
        counts = self._passes @ self._passes.T
        contrast = (self._passes * centred) @ self._passes.T / np.sqrt(counts + 1)
        a, b = divmod(int(contrast.argmax()), len(counts))
        inside = self._passes[a] * self._passes[b] > 0
        context: list[Clause] = []
        for _ in range(2):
            if not inside.any():
                return 0, ()
            context = self._cover(self._scores(inside))
            inside = self._met(context)
        if not inside.any():
            return 0, ()
        gain = self._scores(inside)[inside].sum() - self._everywhere.sum()
        return float(gain) - sum(map(self._cost, context)) - 2, context

    def _cover(self, scores: Floats) -> list[Clause]:
        context: list[Clause] = []
        while len(context) < MOST_CLAUSES:
            left = scores * ~self._met(context)
            clause = self._polished(self._grow(left), left)
            if not clause or left @ self._met([clause]) <= self._cost(clause):
                break
            context.append(clause)
        for clause in list(context):
            place = context.index(clause)
            left = scores * ~self._met(context[:place] + context[place + 1 :])
            context[place] = self._polished(clause, left)
            if not context[place] or left @ self._met([context[place]]) <= self._cost(context[place]):
                del context[place]
        return context

    def _grow(self, scores: Floats) -> Clause:
        """From the best pair of tests, since neither half of an exclusive OR tells anything alone."""
        both = (self._passes * scores) @ self._passes.T - self._price * (1 - np.eye(len(self._tests)))
        chosen = list(dict.fromkeys(divmod(int(both.argmax()), len(both))))
        while len(chosen) < MOST_TESTS + 2:
            inside = scores * self._passes[chosen].prod(axis=0)
            gains = self._passes @ inside
            if gains.max() <= inside.sum() + self._price:
                break
            chosen.append(int(gains.argmax()))
        clause: Clause = {}
        for state, test in (self._tests[index] for index in chosen):
            if state not in clause or isinstance(clause[state], Not):
                clause[state] = test
        return clause

    def _polished(self, clause: Clause, scores: Floats) -> Clause:
        """With each range fitted exactly, and without the tests that do not pay their way."""
        clause = dict(clause)
        for state in [*clause, *clause]:
            if state in clause and isinstance(clause[state], Range):
                others = {name: test for name, test in clause.items() if name != state}
                clause[state] = _best_range(self._readings[state].number, scores * self._met([others]))
        for state in list(clause):
            others = {name: test for name, test in clause.items() if name != state}
            if scores @ self._met([others]) - self._cost(others) >= scores @ self._met([clause]) - self._cost(
                clause
            ):
                clause = others
        return clause

    def _met(self, context: list[Clause]) -> Mask:
        met = np.zeros(self._size, bool)
        for clause in context:
            met |= np.all([self._readings[state].passes(test) for state, test in clause.items()], axis=0)
        return met

    def _cost(self, clause: Clause) -> float:
        return sum(self._price + 3 * isinstance(test, Range) for test in clause.values())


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
