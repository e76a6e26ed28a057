"""The three principles as a likelihood, with one factor for each edge and one for each hidden cause.

1. Balls never move without a cause.
2. A hidden cause moves with probability alpha.
3. A moving cause moves its effect with probability beta.

Each factor is a product of powers of a few terms. The powers are counted once, whatever alpha and beta are.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from whyworlds.core.delays import Floats
from whyworlds.core.trials import Flags, Trial, tabulate

NEVER = -1e200
"""Stands for log 0 where it is multiplied by a count, which may be 0."""
IMPOSSIBLE = -1e100
"""Any log-likelihood below this holds a multiple of `NEVER`."""
_CELLS = 1 << 21
"""How many pairs of a trial and a group are held at once."""


class Patterns(NamedTuple):
    """Distinct trials, a row each and a column for each ball."""

    moved: Flags
    forced: Flags
    times: Floats
    """For each tally that is wanted, how many times each trial counts towards it."""

    @classmethod
    def of(cls, counts: Mapping[Trial, int], balls: Sequence[str]) -> "Patterns":
        """Counted towards two tallies: observations, and interventions."""
        moved, forced, times = tabulate(counts, balls)
        intervened = forced.any(axis=1)
        return cls(moved, forced, np.array([times * ~intervened, times * intervened]))


def edge_powers(patterns: Patterns) -> Floats:
    """[tally, cause, effect, term]: how often the effect followed, stayed, and moved without the cause."""
    moved, forced, times = patterns
    followed, stayed = moved & ~forced, ~moved & ~forced
    active, idle = times[:, None, :] * moved.T, times[:, None, :] * ~moved.T
    return np.stack([active @ followed, active @ stayed, idle @ followed], axis=-1)


def group_powers(patterns: Patterns, groups: Flags) -> Floats:
    """[tally, group, term], for hidden causes that move these groups of balls.

    If any of the group moved, so did its cause: the terms are the cause's moving, a ball's following and a
    ball's staying. Otherwise the term is that of m balls all staying, for m from 0 up.
    A lifted ball is cut off from its cause.
    """
    moved, forced, times = patterns
    within = groups.T.astype(np.float32)
    powers = np.zeros((len(times), len(groups), 4 + groups.shape[1]))
    alike: dict[bytes, list[int]] = {}
    for row, lifted in enumerate(forced):
        alike.setdefault(lifted.tobytes(), []).append(row)
    step = max(1, _CELLS // len(groups))
    for rows in (same[at : at + step] for same in alike.values() for at in range(0, len(same), step)):
        free, weights = ~forced[rows[0]], times[:, rows]
        sizes, followed = (free @ within).astype(int), moved[rows] & free
        active = weights @ (followed @ within > 0)
        hits = weights @ followed @ within
        powers[..., :3] += np.stack([active, hits, active * sizes - hits], axis=-1)
        powers[:, np.arange(len(groups)), 3 + sizes] += weights.sum(axis=1)[:, None] - active
    return powers


@lru_cache(maxsize=256)
def log_terms(balls: int, alpha: float, beta: float, never: float = NEVER) -> tuple[Floats, Floats]:
    """The logarithms of the terms that `edge_powers` and `group_powers` count."""
    stillness = [1 - alpha + alpha * (1 - beta) ** size for size in range(1, balls + 1)]
    edges, groups = [beta, 1 - beta, 0], [alpha, beta, 1 - beta, 1, *stillness]
    edge_logs, group_logs = ([log(term) if term > 0 else never for term in each] for each in (edges, groups))
    return np.array(edge_logs), np.array(group_logs)


def members(groups: Sequence[int], balls: int) -> Flags:
    """[group, ball], from each group's bits."""
    return (np.array(groups, np.int64)[:, None] >> np.arange(balls) & 1).astype(bool)


@lru_cache(maxsize=16)
def every_group(balls: int) -> Flags:
    return members(range(1 << balls), balls)
