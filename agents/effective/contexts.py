"""Searches for the shortest OR of ANDs that tells a cause's successes from its failures."""

from collections.abc import Iterable, Sequence
from heapq import nlargest, nsmallest
from math import inf, log
from operator import itemgetter

from whyworlds.agents.effective.instances import Clause, Instances, Literal

CLAUSE_BEAM = 4
NAME_BEAM = 48
FEW_VALUES = 16
"""A state with more values than this tells instances apart by accident, as a clock would."""
PATIENCE = 8
"""How many successes in a row may yield no clause before the rest are put down to chance."""


def shortest(instances: Instances, failures: int, most: float = inf) -> list[Clause] | None:
    """Clauses that admit every success and the fewest `failures`.

    None, if that takes over `most` clauses and no small truth table does it either.
    """
    if not failures:
        return [()]
    found = [_cover(instances, instances.varying, failures, most)]
    tested = [literal.name for clause in found[0] or () for literal in clause]
    if len(tested) != 1 or instances.dates(tested[0]):
        # No single test gains anything on an exclusive or, so also look for the states that decide.
        plain = [name for name in instances.varying if name not in instances.incidental]
        if names := _deciding(instances, plain, failures) or _deciding(
            instances, instances.varying if plain != instances.varying else (), failures
        ):
            found.insert(0, _cover(instances, names, failures, inf))
    # States may decide by being unseen, which no test can say, so a cover may let failures in.
    return min(
        filter(None, found),
        key=lambda clauses: ((instances.admitted(clauses) & failures).bit_count(), instances.cost(clauses)),
        default=None,
    )


def beyond_chance(instances: Instances, surprise: float) -> list[Clause]:
    """Clauses that admit no failure and more successes than coincidence would, at `surprise` nats each."""
    failures = instances.failures
    literals = [each for name in instances.varying for each in instances.literals(name, failures)]
    clauses: list[Clause] = []
    left = untried = instances.successes
    misses = 0
    while untried and misses < PATIENCE:
        seed = untried & -untried
        clause = _clause(instances, seed, literals, left, failures)
        passing = instances.passing(clause)
        if passing & failures or ((passing & left).bit_count() - 1) * surprise < instances.cost([clause]):
            untried, misses = untried ^ seed, misses + 1
        else:
            clauses.append(clause)
            left, untried, misses = left & ~passing, untried & ~passing, 0
    return clauses


def _cover(instances: Instances, names: Iterable[str], failures: int, most: float) -> list[Clause] | None:
    literals = [each for name in names for each in instances.literals(name, failures)]
    clauses: list[Clause] = []
    left = successes = instances.successes
    while left:
        if len(clauses) >= most:
            return None
        clauses.append(_clause(instances, left & -left, literals, left, failures))
        left &= ~instances.passing(clauses[-1])
    for clause in sorted(clauses, key=lambda each: (instances.passing(each) & successes).bit_count()):
        others = [other for other in clauses if other is not clause]
        if not successes & ~instances.admitted(others):
            clauses = others
    return clauses


def _clause(
    instances: Instances, seed: int, literals: Sequence[Literal], wanted: int, failures: int
) -> Clause:
    """A beam search among the tests that the `seed` passes, for the clause that admits most of `wanted`."""
    literals = [each for each in literals if each.passing & seed]
    tightest = tuple(each for each in literals if each.sign != "!=")
    failures &= ~instances.passing(tightest)  # the rest look just like the seed
    if not failures:
        return ()
    prior = log(wanted.bit_count() / (wanted | failures).bit_count())
    best, record = tightest, 0
    beam: list[tuple[float, Clause, int]] = [(0, (), wanted | failures)]
    while beam:
        grown: dict[int, tuple[float, Clause, int]] = {}
        for _, clause, before in beam:
            named = {each.name for each in clause if each.sign in ("=", "!=")}
            threat = before & failures
            for literal in literals:
                after = before & literal.passing
                still = after & failures
                if still == threat or after in grown or literal.name in named:
                    continue
                good = (after & wanted).bit_count()
                if good > record and still:
                    grown[after] = good * (log(good / after.bit_count()) - prior), (*clause, literal), after
                elif good > record:
                    best, record = (*clause, literal), good
        hopeful = (each for each in grown.values() if (each[2] & wanted).bit_count() > record)
        beam = nlargest(CLAUSE_BEAM, hopeful, key=itemgetter(0))
    return _widened(instances, best, literals, failures)


def _widened(instances: Instances, clause: Clause, literals: Sequence[Literal], failures: int) -> Clause:
    """Drop each test that the others make needless, and push each bound out as far as it will go."""
    for literal in clause:
        rest = tuple(each for each in clause if each is not literal)
        threat = instances.passing(rest) & failures
        safe = (each for each in literals if each[:2] == literal[:2] and not each.passing & threat)
        clause = (*rest, max(safe, key=lambda each: each.passing.bit_count())) if threat else rest
    return clause


def _deciding(instances: Instances, names: Iterable[str], failures: int) -> list[str]:
    """The fewest states whose values never leave a success and a failure alike; none, if no few will do."""
    successes = instances.successes
    parts = {
        name: [part for part in (*column.values(), instances.all ^ sum(column.values())) if part]
        for name in names
        if len(column := instances.columns[name]) <= max(2, min(FEW_VALUES, instances.all.bit_count() // 2))
    }

    def split(cells: list[int], name: str) -> list[int]:
        return [
            piece
            for cell in cells
            for part in parts[name]
            if (piece := cell & part) & failures and piece & successes
        ]

    def confusion(item: tuple[frozenset[str], list[int]]) -> int:
        return sum((cell & failures).bit_count() * (cell & successes).bit_count() for cell in item[1])

    mixed = [successes | failures]
    beam = [(frozenset[str](), mixed)]
    for name in parts:
        mixed = split(mixed, name)
    # A truth table with more rows than there are instances would only repeat them.
    for depth in range(0 if mixed else instances.all.bit_count().bit_length()):
        grown: dict[frozenset[str], list[int]] = {}
        for chosen, cells in beam:
            for name in parts:
                if name not in chosen and (wider := chosen | {name}) not in grown:
                    grown[wider] = split(cells, name)
                    if not grown[wider]:
                        return [each for each in parts if each in wider]
        beam = nsmallest(NAME_BEAM if depth < 3 else CLAUSE_BEAM, grown.items(), key=confusion)
    return []
