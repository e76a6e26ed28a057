"""Weighs the instances of a link: it always holds, holds in a context, has lately come to, or does not."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import lgamma, log, sqrt
from typing import NamedTuple

from whyworlds.agents.effective.contexts import beyond_chance, shortest
from whyworlds.agents.effective.instances import Clause, Clauses, Columns, Instances, States, tabulate
from whyworlds.core.conditions import holds

MOST_CLAUSES = 8
"""A longer context must come from a truth table over few states."""
FARFETCHED = -5.0
"""A context that costs this many nats more than listing the outcomes explains nothing."""
STRAINED = -2.0
RELIABLE = 0.9
LATELY = 16
RECENT, OLDER = 256, 384
"""A long history keeps its recent instances, and this many distinct older ones of each outcome."""


class Instance(NamedTuple):
    tick: int
    states: States
    worked: bool


class Verdict(NamedTuple):
    needed: Clauses
    """What it takes to keep out the failures."""
    presumed: States
    """What was true at every success, and has not been shown to be needless."""
    gain: float
    """The nats saved over putting the outcomes down to chance."""
    cost: float = 0.0
    since: int | None = None
    """The tick from which it holds, if earlier instances went against it."""
    strays: bool = False
    """Whether the effect also came on time outside the context, for some other reason."""

    @property
    def names(self) -> set[str]:
        return {name for clause in self.needed for name in clause}

    def predicts(self, states: States) -> bool:
        return self.presumed.items() <= states.items() and holds(self.needed, states)


class Table:
    """The states at each of a cause's instances, which all its possible effects share."""

    def __init__(self, states: Sequence[States]) -> None:
        self.states = states

    @cached_property
    def columns(self) -> Columns:
        return tabulate(self.states)

    @cached_property
    def alike(self) -> list[int]:
        """The sets of instances that no context can tell apart."""
        groups: dict[frozenset[object], int] = defaultdict(int)
        for index, states in enumerate(self.states):
            groups[frozenset(states.items())] |= 1 << index
        return [group for group in groups.values() if group & group - 1]


def entropy(successes: int, instances: int) -> float:
    """The nats that it takes to say which of the instances were the successes."""
    return lgamma(instances + 1) - lgamma(successes + 1) - lgamma(instances - successes + 1)


def thinned(history: Sequence[Instance]) -> Sequence[Instance]:
    if len(history) <= RECENT + 2 * OLDER:
        return history
    kept: list[int] = []
    for outcome in (False, True):
        distinct = {
            frozenset(instance.states.items()): index
            for index, instance in enumerate(history[:-RECENT])
            if instance.worked == outcome
        }
        kept += sorted(distinct.values())[:: 1 + len(distinct) // (OLDER + 1)]
    return [*map(history.__getitem__, sorted(kept)), *history[-RECENT:]]


class Hearing:
    """The instances of one link, oldest first, and the verdicts that they allow."""

    def __init__(
        self, history: Sequence[Instance], table: Table, incidental: Collection[str], least: int
    ) -> None:
        self.history, self._table, self._incidental, self._least = history, table, incidental, least
        self._count = len(history)
        self._all = (1 << self._count) - 1
        self._worked = sum(instance.worked << index for index, instance in enumerate(history))
        self.searched = False
        """Whether it took a search for a context."""

    def without(self, names: Collection[str]) -> "Hearing":
        """The same instances, as if these states had not been seen."""
        rest = [{name: seen[name] for name in seen if name not in names} for seen in self._table.states]
        return Hearing(self.history, Table(rest), self._incidental, self._least)

    def steady(self, coincidence: float, thorough: bool = False) -> Verdict | None:
        """One context for the whole history. `coincidence` is the chance of a success that is none.

        Such successes show when the same states have failed too, or else to a `thorough` search.
        """
        if self._worked.bit_count() < self._least:
            return None
        exact = self._context(self._all)
        best = exact and self._verdict(self._all, exact)
        failures = self._all ^ self._worked
        if coincidence * failures.bit_count() > 0.05 and coincidence < 1 and (not exact or len(exact) > 1):
            belied = self._worked & sum(group for group in self._table.alike if group & failures)
            tries = [self._context(self._all ^ belied)] if 0 < belied < self._worked else []
            if thorough:
                self.searched = True
                tries.append(beyond_chance(self._instances(self._all), -log(coincidence)))
            for clauses in filter(None, tries):
                # Putting more successes down to chance must make for a much better account.
                other = self._excusing(clauses, coincidence)
                if other and (not best or other.gain > best.gain - FARFETCHED):
                    best = other
        if not best or best.gain < FARFETCHED:
            return None
        # A context fitted to one clean break in time is less likely than a change in the world.
        broke = (self._worked ^ self._worked >> 1) & self._all >> 1
        after = self._count - broke.bit_length()
        return None if best.gain < STRAINED and broke.bit_count() == 1 and after > 2 else best

    def changed(self) -> Verdict | None:
        """A context that has held since the last instance that went against it."""
        found = []
        for instances, clauses in self._theories():
            admitted = self._admitted(clauses)
            wrong = admitted ^ self._worked
            start = wrong.bit_length()
            successes, span = (self._worked >> start).bit_count(), self._count - start
            if not wrong or successes < self._least:
                continue
            cost = instances.cost(clauses)
            # A rule that seldom slips is the same rule still, and is not to be rebuilt on a few instances.
            reliable = wrong.bit_count() <= (1 - RELIABLE) * admitted.bit_count() and (
                (wrong >> max(0, self._count - LATELY)).bit_count() <= 1
            )
            merit = (-wrong.bit_count() * log(self._count) if reliable else span * log(2)) - cost
            found.append((reliable, merit, instances, clauses, start))
        if not found:
            return None
        reliable, _, instances, clauses, start = max(found, key=lambda each: each[:2])
        cost, successes = instances.cost(clauses), (self._worked >> start).bit_count()
        rate = self._worked.bit_count() / self._count
        gain = -successes * log(rate) - (self._count - start - successes) * log(1 - rate) - cost
        if reliable:
            gain = max(gain, self._worked.bit_count() * log(2) - cost)
        elif not self._orderly(start):
            gain += FARFETCHED - log(self._count)
        if gain < 0:
            return None
        held = self._instances(
            self._all & ~(self._admitted(clauses) ^ self._worked) if reliable else self._from(start)
        )
        return Verdict(instances.written(clauses), _presumed(held, ()), gain, cost, self.history[start].tick)

    def _theories(self) -> Iterator[tuple[Instances, list[Clause]]]:
        """Contexts from ever longer stretches of the latest instances, and from the earliest."""
        yield self._instances(self._all), [()]
        stretches = [
            self._from(self._count - length) for length in (3, 4, 8, 16, 32, 128) if length < self._count
        ]
        for stretch in stretches:
            if self._worked & stretch:
                if not (clauses := self._context(stretch)):
                    break
                yield self._instances(stretch), clauses
        early = self._all >> self._count // 2
        if self._count >= 2 * LATELY and self._worked & early and (clauses := self._context(early)):
            yield self._instances(early), clauses

    def _orderly(self, end: int) -> bool:
        """Whether the instances before `end` followed some rule too, but for a last run of failures."""
        before = (1 << end) - 1
        before = (1 << (self._worked & before).bit_length()) - 1
        if not before & ~self._worked:
            return True
        clauses, count = self._context(before), before.bit_count()
        saved = entropy((before & self._worked).bit_count(), count)
        return clauses is not None and self._instances(before).cost(clauses) <= saved

    def _context(self, among: int) -> list[Clause] | None:
        successes, failures = among & self._worked, among & ~self._worked
        if not failures:
            return [()]
        if any(group & successes and group & failures for group in self._table.alike):
            return None
        self.searched = True
        instances = self._instances(among)
        clauses = shortest(instances, failures, MOST_CLAUSES)
        return clauses if clauses and not instances.admitted(clauses) & failures else None

    def _admitted(self, clauses: Sequence[Clause]) -> int:
        """The instances that pass, beyond those from which the clauses were learned."""
        admitted = 0
        for clause in clauses:
            passing = self._all
            for literal in clause:
                column = self._table.columns[literal.name]
                passing &= sum(had for value, had in column.items() if literal.admits(value))
            admitted |= passing
        return admitted

    def _excusing(self, clauses: Sequence[Clause], coincidence: float) -> Verdict | None:
        """The verdict, if no more successes fall outside the clauses than chance would bring."""
        outside = self._all ^ self._admitted(clauses)
        strays = self._worked & outside
        expected = coincidence * outside.bit_count()
        if (self._worked ^ strays).bit_count() < self._least or strays.bit_count() > expected + 3 * sqrt(
            expected
        ):
            return None
        verdict = self._verdict(self._all ^ strays, clauses)
        gain = entropy(self._worked.bit_count(), self._count) - entropy(
            strays.bit_count(), outside.bit_count()
        )
        return verdict._replace(gain=gain - verdict.cost, strays=bool(strays))

    def _verdict(self, among: int, clauses: Sequence[Clause]) -> Verdict:
        instances = self._instances(among)
        cost = instances.cost(clauses)
        gain = entropy(self._worked.bit_count(), self._count) - cost
        return Verdict(instances.written(clauses), _presumed(instances, clauses), gain, cost)

    def _instances(self, among: int) -> Instances:
        return Instances(self._table.columns, among & self._worked, among & ~self._worked, self._incidental)

    def _from(self, start: int) -> int:
        return self._all >> start << start


def _presumed(instances: Instances, clauses: Sequence[Clause]) -> States:
    """A shared test stays while it has never been false, or only along with one that is needed."""
    undecided = {instances.all, *(literal.passing for clause in clauses for literal in clause)}
    return {each.name: each.value for each in instances.shared if each.passing in undecided}
