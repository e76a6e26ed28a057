"""The most probable ways to make several independent choices."""

from collections.abc import Sequence

import numpy as np

from whyworlds.core.delays import Floats


def likeliest(choices: Sequence[Floats], count: int) -> list[list[int]]:
    """Up to `count` combinations, the best first. Each picks an index into every array of probabilities."""
    scores, picks = np.ones(1), np.zeros((1, 0), int)
    for probabilities in choices:
        options = np.argsort(-probabilities, kind="stable")[:count]
        joint = np.outer(scores, probabilities[options]).ravel()
        best = np.argsort(-joint, kind="stable")[: min(count, np.count_nonzero(joint))]
        if not len(best):
            return []
        scores = joint[best] / joint[best[0]]
        picks = np.column_stack([picks[best // len(options)], options[best % len(options)]])
    return list(picks.tolist())
