"""What to try when the rules promise no gait."""

import numpy as np

from whyworlds.agents.planner.chaining import Link, way
from whyworlds.agents.planner.forecast import Forecast


def novelties(forecast: Forecast, pose: int, most: int) -> list[Link]:
    """The way through up to `most` untried steps, those to new poses first. Empty once all have been tried.

    Until there has been some progress, it follows Ho's heuristic, and takes the action that last made the
    measurements nearer to zero. Otherwise it keeps to one action, and so finds that action's range.
    """
    mechanics, successors = forecast.mechanics, forecast.successors
    nearer = np.zeros(len(forecast.actions))
    for before, action, after, _ in () if forecast.progress.any() else mechanics.moving:
        gains = (abs(float(before[name])) - abs(float(after[name])) for name in mechanics.measurements)
        nearer[forecast.actions.index(action)] = sum(gains)
    untried, seen = forecast.untried.copy(), np.asarray(forecast.known.any(axis=1))
    last = forecast.actions.index(mechanics.steps[-1].action)
    links: list[Link] = []
    for _ in range(most):
        for wanted in (untried & ~seen[successors], untried):
            approach, start = way(successors, np.ones(wanted.shape), wanted.any(axis=1), pose)
            if start >= 0:
                break
        else:
            break
        last = max((nearer[each], each == last, each) for each in np.flatnonzero(wanted[start]).tolist())[-1]
        links += [*approach, (start, last)]
        pose = int(successors[start, last])
        untried[start, last], seen[pose] = False, True
    return links
