"""Best policies in a deterministic model, for the agents that learn one."""

from math import ceil, log2

import numpy as np

FAR_SIGHTED = 1 - 1e-5
"""At this discount, the best policy is the one whose cycle gains most per step."""


def best_policy(
    successors: np.ndarray, gains: np.ndarray, discount: float, policy: np.ndarray | None = None
) -> np.ndarray:
    """Howard's policy iteration, from `policy` if one is given. Tables are indexed by state and action."""
    states = np.arange(len(successors))
    policy = gains.argmax(axis=1) if policy is None else policy
    while True:
        values, later, weight = gains[states, policy], successors[states, policy], discount
        for _ in range(ceil(log2(40 / (1 - discount)))):  # each pass doubles the horizon
            values, later, weight = values + weight * values[later], later[later], weight * weight
        worths = gains + discount * values[successors]
        best = worths.argmax(axis=1)
        better = worths[states, best] > worths[states, policy] + 1e-11 * np.abs(values).max()
        if not better.any():
            return policy
        policy = np.where(better, best, policy)


def follow(successors: np.ndarray, policy: np.ndarray, state: int) -> tuple[list[int], list[int]]:
    """The states on a policy's way into its cycle, and then those of the cycle."""
    order: dict[int, int] = {}
    while state not in order:
        order[state] = len(order)
        state = int(successors[state, policy[state]])
    states = list(order)
    return states[: order[state]], states[order[state] :]
