"""A plan's steps, each with what the rules expect of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whyworlds.agents.planner.chaining import Link, way
from whyworlds.agents.planner.forecast import Forecast
from whyworlds.agents.planner.joints import Pose

SLACK = 0.3
"""An untried step may miss the hope for it by this share of the gait's longest, and be no surprise."""


class Intention(NamedTuple):
    action: str
    after: Pose
    least: float
    """Gaining less than this is a surprise."""
    most: float
    known: bool

    def met(self, after: Pose, gain: float) -> bool:
        return after == self.after and self.least <= gain <= self.most


def intend(links: Sequence[Link], forecast: Forecast, gains: np.ndarray, slack: float) -> list[Intention]:
    intentions = []
    for link in links:
        gain, known = float(gains[link]), bool(forecast.known[link])
        error = abs(gain) * 1e-6 if known else slack
        after = forecast.pose(forecast.successors[link])
        intentions.append(Intention(forecast.actions[link[1]], after, gain - error, gain + error, known))
    return intentions


def join(
    cycle: list[Link], forecast: Forecast, gains: np.ndarray, here: int
) -> tuple[list[Intention], list[Intention]]:
    """The way to a cycle, and one lap from where it joins."""
    if all(forecast.known[link] for link in cycle):  # nothing is left to find out, so take no risk
        costs = np.where(forecast.known, 1 + (gains < 0) * len(gains), len(gains) ** 2)
    else:
        costs = 1 + (gains < 0) * 0.5
    poses = [pose for pose, _ in cycle]
    links, entry = way(forecast.successors, costs, np.isin(np.arange(len(gains)), poses), here)
    if entry < 0:
        return [], []
    at, slack = poses.index(entry), SLACK * max(gains[link] for link in cycle)
    lap = intend(cycle[at:] + cycle[:at], forecast, gains, slack)
    return intend(links, forecast, gains, slack), [each._replace(least=max(each.least, 0)) for each in lap]
