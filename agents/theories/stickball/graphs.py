"""The hypothesis space: every machine that the theory allows, and the names of them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations
from math import comb, inf, log
from typing import NamedTuple

import numpy as np

from whyworlds.core.beliefs.graph_scores import shape
from whyworlds.core.delays import Floats
from whyworlds.core.machines import Machine, downwards, forests, named_causes, numbered
from whyworlds.core.world import Edge


def generate(balls: int, begun: Machine = ()) -> Iterator[Machine]:
    """Gives each ball in turn a hidden cause of its own, an earlier ball's hidden cause, or a ball.

    For two balls the order is the paper's: Graphs 0, 1, 2 and 3.
    """
    if len(begun) == balls:
        if len(downwards(begun)) == balls:
            yield begun
        return
    ball = len(begun)
    shared = dict.fromkeys(cause for cause in begun if cause < 0)
    for cause in (~ball, *shared, *(other for other in range(balls) if other != ball)):
        yield from generate(balls, (*begun, cause))


@lru_cache(maxsize=4096)
def groups_of(machine: Machine) -> list[int]:
    """For each hidden cause, the balls that it moves, as bits."""
    groups: dict[int, int] = {}
    for ball, cause in enumerate(machine):
        if cause < 0:
            groups[cause] = groups.get(cause, 0) | 1 << ball
    return list(groups.values())


def common_causes(machine: Machine) -> int:
    return sum(group.bit_count() > 1 for group in groups_of(machine))


@lru_cache(maxsize=256)
def log_prior_total(balls: int, delta: float) -> float:
    """The sum of the priors before they are normalised: 1 for a machine, over delta for each common cause."""
    groupings = [0.0]
    for roots in range(1, balls + 1):
        ways = [
            log(comb(roots - 1, others)) - log(delta) * (others > 0) + groupings[roots - 1 - others]
            for others in range(roots)
        ]
        groupings.append(np.logaddexp.reduce(ways))
    total = [log(forests(balls, roots)) + groupings[roots] for roots in range(1, balls + 1)]
    return float(np.logaddexp.reduce(total, initial=-inf))


@lru_cache(maxsize=4096)
def describe(machine: Machine, balls: tuple[str, ...]) -> tuple[str, tuple[Edge, ...]]:
    """A machine's name and its edges."""
    edges = tuple((cause, ball) for ball, cause in named_causes(machine, balls).items())
    if max(machine) < 0 and len(set(machine)) in (1, len(balls)):
        return "independent causes" if len(set(machine)) == len(balls) else "common cause", edges
    if len(balls) == 2:
        return f"{balls[max(machine)]} causes {balls[1 - max(machine)]}", edges
    effects: dict[str, list[str]] = {}
    for cause, ball in (edges[index] for index in downwards(machine)):
        effects.setdefault(cause, []).append(ball)
    return "; ".join(f"{cause} -> {', '.join(moved)}" for cause, moved in effects.items()), edges


@lru_cache(maxsize=4096)
def recognise(edges: tuple[Edge, ...], balls: tuple[str, ...]) -> Machine | None:
    """The machine with these edges, if the theory allows it."""
    if sorted(effect for _, effect in edges) != sorted(balls) or any(
        c not in balls for c, _ in shape(edges)[0]
    ):
        return None
    machine = numbered({effect: cause for cause, effect in edges}, balls)
    return machine if len(downwards(machine)) == len(balls) else None


@lru_cache(maxsize=64)
def links(balls: tuple[str, ...]) -> tuple[list[Edge], list[Edge]]:
    """The ordered pairs, which may be edges, and the unordered ones, which may share a hidden cause."""
    return list(permutations(balls, 2)), list(combinations(balls, 2))


def flatten(edges: Floats, shared: Floats) -> Floats:
    """Two matrices over the balls as one vector, in the order of `links`. They may be stacked."""
    diagonal = np.eye(edges.shape[-1], dtype=bool)
    return np.concatenate([edges[..., ~diagonal], shared[..., np.triu(~diagonal)]], axis=-1)


def links_of(machines: Sequence[Machine]) -> Floats:
    """[machine, link]: 1 for each link that a machine has."""
    causes = np.array(machines)[:, None, :]
    shared = (causes.swapaxes(1, 2) == causes) & (causes < 0)
    return flatten(np.arange(causes.shape[2])[:, None] == causes, shared) * 1.0


def incidence(machines: Sequence[Machine], groups: Sequence[int]) -> Floats:
    """[machine, factor]: 1 for the factors of its likelihood, among every edge and then these groups."""
    balls = len(machines[0])
    columns = {group: balls * balls + index for index, group in enumerate(groups)}
    table = np.zeros((len(machines), balls * balls + len(groups)))
    for row, machine in zip(table, machines, strict=True):
        row[[cause * balls + ball for ball, cause in enumerate(machine) if cause >= 0]] = 1
        row[[columns[group] for group in groups_of(machine)]] = 1
    return table


class Space(NamedTuple):
    """Every machine of a few balls, a row each."""

    machines: list[Machine]
    rows: dict[Machine, int]
    factors: Floats
    links: Floats
    common_causes: Floats


@lru_cache(maxsize=8)
def space(balls: int) -> Space:
    machines = list(generate(balls))
    return Space(
        machines,
        {machine: row for row, machine in enumerate(machines)},
        incidence(machines, range(1 << balls)),
        links_of(machines),
        np.array([common_causes(machine) for machine in machines], float),
    )


@lru_cache(maxsize=32)
def catalogue(balls: tuple[str, ...], delta: float) -> list[tuple[str, tuple[Edge, ...], float]]:
    """The name, the edges and the prior of each machine in the `space`."""
    listed = space(len(balls))
    priors = np.exp(-log(delta) * listed.common_causes - log_prior_total(len(balls), delta)).tolist()
    return [(*describe(machine, balls), p) for machine, p in zip(listed.machines, priors, strict=True)]
