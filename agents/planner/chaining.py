"""Backward chaining over a forecast's poses."""

import numpy as np

from whyworlds.agents.acting.policies import FAR_SIGHTED, best_policy, follow

Link = tuple[int, int]
"""A pose and the action to take there."""


def chain(successors: np.ndarray, costs: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the `wanted` poses backward: each pose's cheapest action towards one, and the cost of the way."""
    remaining = np.where(wanted, 0, np.inf)
    successors, costs = successors.T.copy(), costs.T.copy()
    while True:
        through = costs + remaining[successors]
        nearer = np.minimum(remaining, through.min(axis=0))
        if (nearer == remaining).all():
            return through.argmin(axis=0), remaining
        remaining = nearer


def way(successors: np.ndarray, costs: np.ndarray, wanted: np.ndarray, pose: int) -> tuple[list[Link], int]:
    """The links that lead to the nearest `wanted` pose, and that pose; -1 if none can be reached."""
    if wanted[pose]:
        return [], pose
    policy, remaining = chain(successors, costs, wanted)
    if remaining[pose] == np.inf:
        return [], -1
    links = []
    while not wanted[pose]:
        links.append((pose, int(policy[pose])))
        pose = int(successors[links[-1]])
    return links, pose


def speed(cycle: list[Link], gains: np.ndarray) -> float:
    return float(sum(gains[link] for link in cycle)) / max(len(cycle), 1)


def find_gait(successors: np.ndarray, gains: np.ndarray, pose: int) -> list[Link]:
    """The fastest cycle with no step back that can be reached from `pose`; empty if none gains anything.

    Chaining back from the best step to its own precondition gives a first gait. Policy iteration then
    improves the stride for as long as any change of action makes it faster.
    """
    start, action = np.unravel_index(gains.argmax(), gains.shape)
    if gains[start, action] <= 0:
        return []
    back = gains < 0
    policy, _ = chain(successors, np.where(back, len(gains), 1.0), np.arange(len(gains)) == start)
    policy[start] = action
    # A step back costs more than any lap could gain.
    policy = best_policy(
        successors, np.where(back, -np.sqrt(len(gains)) * 10, gains / gains.max()), FAR_SIGHTED, policy
    )
    _, cycle = follow(successors, policy, pose)
    lap = gains[cycle, policy[cycle]]
    return [(each, int(policy[each])) for each in cycle] if lap.min() >= 0 < lap.max() else []
