"""The sum over assignments where there are few of them, and arrays would cost more than they save."""

from math import exp, inf, log, log1p

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.delays.activations import Integers
from whyworlds.agents.theories.delays.pairs import Pairs
from whyworlds.core.delays import Floats

MAX_STEPS = 1500


def sum_few(pairs: Pairs, sources: Integers, sets: NDArray[np.bool_], base_rate: float) -> Floats | None:
    """The exact log likelihood of each set of parents; None if it would take too many steps.

    One pass serves every set. A state's low bits are the components that it has drawn on, and its high bits
    the causes that it has used and that a later effect could still claim.
    """
    if len(pairs.weight) > MAX_STEPS // 8 or not pairs.miss.all():
        return None
    components, log_miss = sets.shape[1], np.log(pairs.miss)
    options = [[(0, 0, log(base_rate))] if base_rate else [] for _ in pairs.effects]
    columns = pairs.effect, pairs.cause, sources[pairs.cause], np.log(pairs.weight) - log_miss[pairs.cause]
    last = {}
    for effect, cause, source, gain in zip(*(column.tolist() for column in columns), strict=True):
        claim = 1 << components + cause
        options[effect].append((claim, claim | 1 << source, gain))
        last[claim] = effect
    states, steps = {0: 0.0}, 0
    for effect, choices in enumerate(options):
        if (steps := steps + len(states) * len(choices)) > MAX_STEPS:
            return None
        still_open = ~sum(claim for claim, _, _ in choices if last.get(claim) == effect)
        merged: dict[int, float] = {}
        for state, weight in states.items():
            for claim, bits, gain in choices:
                if not state & claim:
                    key, new = (state | bits) & still_open, weight + gain
                    old = merged.get(key)
                    merged[key] = new if old is None else max(old, new) + log1p(exp(-abs(old - new)))
        states = merged
    outside = ~sets @ (1 << np.arange(components))
    weights = np.where(outside[:, None] & np.array([*states], int), -inf, [*states.values()])
    misses = sets @ np.bincount(sources, log_miss, components)
    return np.asarray(np.logaddexp.reduce(weights, axis=1, initial=-inf) + misses)
