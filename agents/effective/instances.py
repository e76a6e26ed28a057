"""The states in which a cause worked and failed, and the tests that could tell them apart.

A set of instances is an integer with one bit for each, so that trying a test on all of them is one `&`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import comb, lgamma, log, prod
from operator import or_
from typing import NamedTuple

from whyworlds.core.conditions import Not, Range, Test
from whyworlds.core.events import Value

States = Mapping[str, Value]
Clauses = list[dict[str, Test]]
Columns = Mapping[str, Mapping[Value, int]]
"""For each state and value, the instances that had it."""

INCIDENTAL_COST = 2.0


class Literal(NamedTuple):
    name: str
    sign: str
    """One of =, !=, >= and <=."""
    value: Value
    passing: int

    def admits(self, value: Value) -> bool:
        if self.sign in ("=", "!="):
            return (value == self.value) == (self.sign == "=")
        if isinstance(value, str) or isinstance(self.value, str):
            return False
        return value >= self.value if self.sign == ">=" else value <= self.value


Clause = tuple[Literal, ...]


def tabulate(instances: Iterable[States]) -> Columns:
    columns: dict[str, dict[Value, int]] = defaultdict(dict)
    for index, states in enumerate(instances):
        bit = 1 << index
        for name, value in states.items():
            column = columns[name]
            column[value] = column.get(value, 0) | bit
    return columns


class Instances:
    """Successes and failures. An `incidental` state is the last resort in telling them apart."""

    def __init__(
        self, columns: Columns, successes: int, failures: int, incidental: Collection[str] = ()
    ) -> None:
        self.successes, self.failures, self.all = successes, failures, successes | failures
        self.incidental = incidental
        self.columns = {
            name: {value: had & self.all for value, had in columns[name].items() if had & self.all}
            for name in sorted(columns, key=lambda name: (name in incidental, name))
        }

    @cached_property
    def shared(self) -> Clause:
        """What was true at every success."""
        return tuple(
            Literal(name, "=", value, passing)
            for name, column in self.columns.items()
            if name not in self.incidental
            for value, passing in column.items()
            if not self.successes & ~passing
        )

    @cached_property
    def varying(self) -> list[str]:
        return [name for name, column in self.columns.items() if column and self.all not in column.values()]

    def dates(self, name: str) -> bool:
        """Whether this incidental state has only one value, and so only tells earlier from later."""
        return name in self.incidental and len(self.columns[name]) == 1

    def passing(self, clause: Iterable[Literal]) -> int:
        passing = self.all
        for literal in clause:
            passing &= literal.passing
        return passing

    def admitted(self, clauses: Iterable[Clause]) -> int:
        admitted = 0
        for clause in clauses:
            admitted |= self.passing(clause)
        return admitted

    def literals(self, name: str, failures: int) -> Iterator[Literal]:
        """The tests on one state that let in a success and keep out some of `failures`."""
        column = self.columns[name]
        seen = sum(column.values())
        categories = sorted(value for value in column if isinstance(value, str))
        for value in categories:
            if column[value] & self.successes and failures & ~column[value]:
                yield Literal(name, "=", value, column[value])
        if len(column) > 2:
            yield from (Literal(name, "!=", v, seen ^ column[v]) for v in categories if column[v] & failures)
        numbers = sorted(value for value in column if not isinstance(value, str))
        for sign, ordered in (("<=", numbers), (">=", numbers[::-1])):
            bound = None  # the furthest success so far, worth a test only if a failure lies beyond it
            so_far = accumulate(map(column.__getitem__, ordered), or_)
            for number, passing in zip(ordered, so_far, strict=True):
                if bound and column[number] & failures:
                    yield bound
                    bound = None
                if column[number] & self.successes:
                    bound = Literal(name, sign, number, passing)
            if bound and failures & ~sum(map(column.__getitem__, numbers)):
                yield bound

    def cost(self, clauses: Sequence[Clause]) -> float:
        """The nats that it takes to name the states, then to list the clauses or fill in a truth table."""
        names = {literal.name for clause in clauses for literal in clause}
        if not names:
            return 0.0
        choices = {name: len(self.columns[name]) for name in sorted(names)}
        bounds = [each.name for clause in clauses for each in clause if each.sign in ("<=", ">=")]
        categorical = sum(log(count + 1) for name, count in choices.items() if name not in bounds)
        listed = len(clauses) * categorical + sum(log(choices[name] + 1) for name in bounds)
        table = min(prod(max(count, 2) for count in choices.values()), 1 << 30) * log(2)
        return (
            log(comb(len(names.union(self.varying)), len(names)))
            + INCIDENTAL_COST * sum((name in self.incidental) + self.dates(name) for name in names)
            + min(table, max(listed - lgamma(len(clauses) + 1), len(clauses)))
        )

    def written(self, clauses: Sequence[Clause], shared: Sequence[Literal] = ()) -> Clauses:
        """The clauses, each with the `shared` tests, as a rule's context."""
        common: dict[str, Test] = {literal.name: literal.value for literal in shared}
        written = []
        for clause in clauses:
            tests = {literal.name: self._test(literal.name, clause) for literal in clause} | common
            written.append(dict(sorted(tests.items())))
        return sorted(written, key=lambda tests: (len(tests), str(tests))) if all(written) else []

    def _test(self, name: str, clause: Clause) -> Test:
        signs = {literal.sign: literal.value for literal in clause if literal.name == name}
        if "=" in signs:
            return signs["="]
        if "!=" in signs:
            return Not(value=signs["!="])
        column, inside = self.columns[name], self.passing(clause) & self.successes
        numbers = [value for value in column if not isinstance(value, str)]
        worked = [number for number in numbers if column[number] & inside]
        low, high = min(worked), max(worked)
        if low == high and (len(signs) == 2 or len(numbers) <= 2):
            return low
        bounds: dict[str, float] = {}
        # A bound stays at the last success, unless the sign of the number is all that matters.
        signed = min(numbers) < 0 < max(numbers)
        if ">=" in signs:
            positive = signed and max((x for x in numbers if x < low), default=None) == 0
            bounds |= {"above": 0} if positive else {"min": low}
        if "<=" in signs:
            negative = signed and min((x for x in numbers if x > high), default=None) == 0
            bounds |= {"below": 0} if negative else {"max": high}
        return Range(**bounds)
