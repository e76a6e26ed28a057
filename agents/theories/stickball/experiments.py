"""How much each lift would tell about the machine."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from whyworlds.agents.theories.stickball.graphs import groups_of, incidence, space
from whyworlds.agents.theories.stickball.likelihood import (
    Patterns,
    edge_powers,
    every_group,
    group_powers,
    log_terms,
    members,
)
from whyworlds.core.delays import Floats
from whyworlds.core.machines import Machine, operate
from whyworlds.core.trials import Flags, entropy

OUTCOMES = 128
"""How many outcomes of a lift are simulated, where there are too many to list."""


def chances(machines: Sequence[Machine], moved: Flags, forced: Flags, alpha: float, beta: float) -> Floats:
    """[outcome, machine]: the probability that just those balls move."""
    balls = moved.shape[1]
    groups = sorted({group for machine in machines for group in groups_of(machine)})
    patterns = Patterns(moved, np.broadcast_to(forced, moved.shape), np.eye(len(moved)))
    edge_logs, group_logs = log_terms(balls, alpha, beta)
    edges = (edge_powers(patterns) @ edge_logs).reshape(len(moved), -1)
    factors = np.hstack([edges, group_powers(patterns, members(groups, balls)) @ group_logs])
    return np.asarray(np.exp(factors @ incidence(machines, groups).T))


@lru_cache(maxsize=48)
def _table(balls: int, lifted: int | None, alpha: float, beta: float) -> tuple[Floats, Floats]:
    forced, moved = np.arange(balls) == lifted, every_group(balls)
    table = chances(space(balls).machines, moved[(moved >= forced).all(axis=1)], forced, alpha, beta)
    return table, entropy(table)


def exact_gain(posterior: Floats, balls: int, lifted: int | None, alpha: float, beta: float) -> float:
    """The mutual information between the outcome and the machine, over all of both."""
    table, noise = _table(balls, lifted, alpha, beta)
    return float(entropy(table @ posterior) - noise @ posterior)


def simulated_gain(
    machines: Sequence[Machine],
    posterior: Floats,
    lifted: int | None,
    alpha: float,
    beta: float,
    uniform: Callable[[], float],
) -> float:
    """The same among some machines: the mean divergence of the posterior after a simulated outcome."""
    balls, lift = len(machines[0]), () if lifted is None else (lifted,)
    sources = np.searchsorted(posterior.cumsum(), (np.arange(OUTCOMES) + 0.5) / OUTCOMES)
    outcomes = [operate(machines[source], alpha, beta, lift, uniform) for source in sources]
    moved = np.array([[ball in outcome for ball in range(balls)] for outcome in outcomes])
    after = chances(machines, moved, np.arange(balls) == lifted, alpha, beta) * posterior
    after /= after.sum(axis=1, keepdims=True)
    return float(np.mean(-after @ np.log(posterior) - entropy(after.T)))
