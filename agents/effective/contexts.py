"""Finds a short OR of ANDs that tells the instances in which a cause worked from those in which it failed.

A set of instances is an integer with one bit for each, so that trying a test on all of them is one `&`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import accumulate
from math import inf, log
from operator import itemgetter, or_
from typing import NamedTuple

from whyworlds.core.conditions import Not, Range, Test
from whyworlds.core.events import Value

States = Mapping[str, Value]
Clauses = list[dict[str, Test]]

CLAUSE_BEAM = 4
NAME_BEAM = 48
FEW_VALUES = 12
"""A state with more values than this tells instances apart by accident, as a clock would."""


class Literal(NamedTuple):
    name: str
    sign: str
    """One of =, !=, >= and <=."""
    value: Value
    passing: int


Clause = tuple[Literal, ...]


class Instances:
    """The states in which a cause worked and failed. `incidental` states enter a context only if it needs them."""

    def __init__(
        self, successes: Sequence[States], failures: Sequence[States], incidental: Collection[str] = ()
    ) -> None:
        self.all = (1 << len(successes) + len(failures)) - 1
        self.successes = (1 << len(successes)) - 1
        self.failures = self.all ^ self.successes
        self.incidental = incidental
        columns: dict[str, dict[Value, int]] = defaultdict(dict)
        for index, states in enumerate([*successes, *failures]):
            bit = 1 << index
            for name, value in states.items():
                column = columns[name]
                column[value] = column.get(value, 0) | bit
        self.columns = {name: columns[name] for name in sorted(columns, key=lambda n: (n in incidental, n))}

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

    def cautious(self) -> Clauses:
        """All that the successes share, narrowed until it lets in no failure that can be kept out."""
        return self._written(self.shortest(self.failures & self.passing(self.shared)) or [()], self.shared)

    def simplest(self, clauses: Sequence[Clause]) -> Clauses:
        """The clauses, with those shared tests that no instance has yet shown to be needless."""
        open_to_doubt = {self.all, *(literal.passing for clause in clauses for literal in clause)}
        return self._written(clauses, [each for each in self.shared if each.passing in open_to_doubt])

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

    def shortest(self, failures: int, most: float = inf) -> list[Clause] | None:
        """Clauses that admit every success and the fewest `failures`, or None if it takes over `most` tests."""
        if not failures:
            return [()]
        best = self._cover(self.columns, failures, most)
        if best is None or size(best) > 2:
            # No single test gains anything on an exclusive or, so also look for the states that decide.
            names = self._deciding(failures)
            other = self._cover(names, failures, most if best is None else size(best)) if names else None
            best = other or best
        return best

    def _cover(self, names: Iterable[str], failures: int, most: float) -> list[Clause] | None:
        literals = [literal for name in names for literal in self._literals(name, failures)]
        clauses: list[Clause] = []
        left = self.successes
        while left:
            seed = left & -left
            clauses.append(self._clause([each for each in literals if each.passing & seed], left, failures))
            left &= ~self.passing(clauses[-1])
            if size(clauses) > 2 * most:
                return None
        for clause in sorted(clauses, key=lambda each: (self.passing(each) & self.successes).bit_count()):
            others = [other for other in clauses if other is not clause]
            if not self.successes & ~self.admitted(others):
                clauses = others
        return clauses if size(clauses) <= most else None

    def _literals(self, name: str, failures: int) -> Iterator[Literal]:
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
            for number, passing in zip(
                ordered, accumulate(map(column.__getitem__, ordered), or_), strict=True
            ):
                if bound and column[number] & failures:
                    yield bound
                    bound = None
                if column[number] & self.successes:
                    bound = Literal(name, sign, number, passing)
            if bound and failures & ~sum(map(column.__getitem__, numbers)):
                yield bound

    def _clause(self, literals: Sequence[Literal], wanted: int, failures: int) -> Clause:
        """A beam search among tests that one success passes, for the clause that admits most of `wanted`."""
        tightest = [each for each in literals if each.sign != "!="]
        failures &= ~self.passing(tightest)  # the rest look just like the success
        prior = log(wanted.bit_count() / (wanted | failures).bit_count())
        best: Clause = () if not failures else tuple(tightest)
        record = 0
        beam: list[tuple[float, Clause, int]] = [(0, (), wanted | failures)] if failures else []
        while beam:
            grown: dict[int, tuple[float, Clause, int]] = {}
            for _, clause, before in beam:
                named = {each.name for each in clause if each.sign in ("=", "!=")}
                for literal in literals:
                    after = before & literal.passing
                    good = (after & wanted).bit_count()
                    if good <= record or after in grown or not (before ^ after) & failures:
                        continue
                    if literal.name in named:
                        continue
                    if after & failures:
                        gain = good * (log(good / after.bit_count()) - prior)
                        grown[after] = gain, (*clause, literal), after
                    else:
                        best, record = (*clause, literal), good
            hopeful = (each for each in grown.values() if (each[2] & wanted).bit_count() > record)
            beam = nlargest(CLAUSE_BEAM, hopeful, key=itemgetter(0))
        return self._widened(best, literals, failures)

    def _widened(self, clause: Clause, literals: Sequence[Literal], failures: int) -> Clause:
        """Drop each test that the others make needless, and push each bound out as far as it will go."""
        for literal in clause:
            rest = tuple(each for each in clause if each is not literal)
            threat = self.passing(rest) & failures
            safe = (each for each in literals if each[:2] == literal[:2] and not each.passing & threat)
            clause = (*rest, max(safe, key=lambda each: each.passing.bit_count())) if threat else rest
        return clause

    def _deciding(self, failures: int) -> list[str]:
        """The fewest states whose values never leave a success and a failure alike; none, if none will do."""
        parts = {
            name: [*column.values(), self.all ^ sum(column.values())]
            for name, column in self.columns.items()
            if len(column) <= FEW_VALUES and self.all not in column.values()
        }

        def split(cells: list[int], name: str) -> list[int]:
            pieces = (cell & part for cell in cells for part in parts[name])
            return [piece for piece in pieces if piece & failures and piece & self.successes]

        def confusion(item: tuple[frozenset[str], list[int]]) -> int:
            return sum(
                (cell & failures).bit_count() * (cell & self.successes).bit_count() for cell in item[1]
            )

        beam = [(frozenset[str](), mixed := [self.successes | failures])]
        for name in parts:
            mixed = split(mixed, name)
        while not mixed:
            grown: dict[frozenset[str], list[int]] = {}
            for names, cells in beam:
                for name in parts:
                    if name not in names and (wider := names | {name}) not in grown:
                        grown[wider] = split(cells, name)
                        if not grown[wider]:
                            return [each for each in parts if each in wider]
            beam = nsmallest(NAME_BEAM if len(wider) < 4 else CLAUSE_BEAM, grown.items(), key=confusion)
        return []

    def _written(self, clauses: Sequence[Clause], shared: Sequence[Literal]) -> Clauses:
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


def size(clauses: Iterable[Clause]) -> int:
    return sum(map(len, clauses))
