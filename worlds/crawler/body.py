"""The robot's geometry: a box that rests on its rear corner, and an arm at its front top corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import atan2, cos, hypot, radians, sin

import numpy as np

from whyworlds.worlds.crawler.karp import best_mean

Pose = tuple[float, float]
"""α, the upper arm's angle from straight up, and β, the forearm's from straight down; forward is positive."""
Point = tuple[float, float]
MOVES = {"Inc(α)": (0, 1), "Dec(α)": (0, -1), "Inc(β)": (1, 1), "Dec(β)": (1, -1)}
"""Each action's joint and direction."""
DIGITS = 9
"""Lengths are rounded, so that an error of arithmetic never counts as a touch or a step back."""


@dataclass(frozen=True)
class Body:
    length: float
    height: float
    upper_arm: float
    forearm: float
    alphas: Sequence[float]
    betas: Sequence[float]
    """The positions that each joint can take, in degrees."""

    def arm(self, pose: Pose) -> tuple[Point, Point, Point]:
        """The shoulder, the elbow and the tip A, from the rear corner of the body as it lies flat."""
        alpha, beta = map(radians, pose)
        x, y = self.length + self.upper_arm * sin(alpha), self.height + self.upper_arm * cos(alpha)
        tip = x + self.forearm * sin(beta), round(y - self.forearm * cos(beta), DIGITS)
        return (self.length, self.height), (x, y), tip

    def clearance(self, pose: Pose) -> float:
        return max(0.0, self.arm(pose)[2][1])

    def tilt(self, pose: Pose) -> float:
        """How far, in radians, a tip that presses on the floor raises the body about its rear corner."""
        x, y = self.arm(pose)[2]
        return atan2(-y, x) if y < 0 else 0.0

    def step(self, pose: Pose, action: str) -> tuple[Pose, float]:
        """The next pose, and how far forward the body slides while the tip grips the floor."""
        if (pose, action) not in self._steps:
            joint, direction = MOVES[action]
            positions = (self.alphas, self.betas)[joint]
            angle = positions[min(max(positions.index(pose[joint]) + direction, 0), len(positions) - 1)]
            after = (pose[0], angle) if joint else (angle, pose[1])
            self._steps[pose, action] = after, self._slide(pose, after)
        return self._steps[pose, action]

    def nearest(self, pose: Pose) -> Pose:
        return (
            min(self.alphas, key=lambda angle: abs(angle - pose[0])),
            min(self.betas, key=lambda angle: abs(angle - pose[1])),
        )

    @cached_property
    def best_speed(self) -> float:
        """Of any gait. Every step can be undone, so the best backward gait is just as fast."""
        return best_mean(*self._graph)

    @cached_property
    def best_steady_speed(self) -> float:
        """Of any gait that never steps back."""
        successors, slides = self._graph
        return best_mean(successors, np.where(slides < 0, -np.inf, slides))

    @cached_property
    def _graph(self) -> tuple[np.ndarray, np.ndarray]:
        index = {pose: at for at, pose in enumerate(product(self.alphas, self.betas))}
        steps = [[self.step(pose, action) for pose in index] for action in MOVES]
        return (
            np.array([[index[after] for after, _ in row] for row in steps]),
            np.array([[slide for _, slide in row] for row in steps]),
        )

    @cached_property
    def _steps(self) -> dict[tuple[Pose, str], tuple[Pose, float]]:
        return {}

    def _slide(self, before: Pose, after: Pose) -> float:
        start, end = self.arm(before)[2], self.arm(after)[2]
        if start[1] > 0 and end[1] > 0:
            return 0.0
        if start[1] > 0 or end[1] > 0:  # only the part of the step that is spent on the floor counts
            crossing = start[0] + (end[0] - start[0]) * start[1] / (start[1] - end[1]), 0.0
            start, end = (crossing, end) if start[1] > 0 else (start, crossing)
        return round(hypot(*start) - hypot(*end), DIGITS)
