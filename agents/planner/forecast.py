"""What the rules say of the poses in and around those visited: where each action leads and what it gains."""

from collections.abc import Sequence
from functools import cached_property
from math import prod

import numpy as np

from whyworlds.agents.planner.chaining import Link, find_gait
from whyworlds.agents.planner.joints import Pose, Step
from whyworlds.agents.planner.mechanics import Mechanics
from whyworlds.agents.planner.trend import trend

MARGIN = 8
"""How many steps past the visited range of a joint it looks, or as far again if that is more."""
MOST_POSES = 30_000


class Forecast:
    """Tables are indexed by pose and action."""

    def __init__(self, mechanics: Mechanics) -> None:
        self.mechanics = mechanics
        self.actions = list(mechanics.moves)
        self._low, self._shape = self._extent()
        self.poses = np.indices(self._shape).reshape(len(self._shape), -1).T + self._low
        self._angles = {
            joint.sense: (joint.origin + joint.unit * positions).round(6)
            for joint, positions in zip(mechanics.joints.joints, self.poses.T, strict=True)
        }
        self.successors = np.stack([self._led_to(action) for action in self.actions], axis=1)
        self.known = np.zeros(self.successors.shape, bool)
        self.progress = np.zeros(self.successors.shape)
        """Of the known steps."""
        for (pose, action), step in mechanics.known.items():
            at = self.index(pose), self.actions.index(action)
            self.known[at], self.progress[at] = True, step.progress
            self.successors[at] = self.index(mechanics.joints.pose(step.after))
        self.moves = self.successors != np.arange(len(self.poses))[:, None]
        self.untried = self.moves & ~self.known
        self._proven: dict[int, list[Link]] = {}

    def index(self, pose: Pose) -> int:
        """-1 for a pose that is out of range."""
        index = 0
        for position, low, size in zip(pose, self._low, self._shape, strict=True):
            if not low <= position < low + size:
                return -1
            index = index * size + position - low
        return index

    def pose(self, index: int) -> Pose:
        return tuple(self.poses[index].tolist())

    def steps(self, links: Sequence[Link]) -> list[Step]:
        """What happened at some known links."""
        return [self.mechanics.known[self.pose(pose), self.actions[action]] for pose, action in links]

    def proven(self, sign: int) -> list[Link]:
        """The best gait whose every step is known, starting with its stroke. -1 is against the first goal."""
        if sign not in self._proven:
            # The known steps are few, so they are searched apart, with one more row for all the rest.
            rows = np.flatnonzero(self.known.any(axis=1))
            numbers = np.full(len(self.poses), len(rows))
            numbers[rows] = range(len(rows))
            successors = np.pad(numbers[self.successors[rows]], ((0, 1), (0, 0)))
            gains = np.where(self.known[rows], sign * self.progress[rows], -1)
            gains = np.pad(gains, ((0, 1), (0, 0)), constant_values=-1)
            links = find_gait(successors, gains, 0)
            strokes = (at for at, link in enumerate(links) if gains[link] and not gains[links[at - 1]])
            first = next(strokes, 0)
            self._proven[sign] = [(int(rows[row]), action) for row, action in links[first:] + links[:first]]
        return self._proven[sign]

    def hopes(self, sign: int, optimism: float) -> np.ndarray:
        """What each step may gain, if an untried one gets the benefit of so many standard errors."""
        gaps, errors = self._gaps
        gains = np.zeros(self.successors.shape)
        for column, action in enumerate(self.actions):
            stride, after = self._stride(action, sign, optimism), self.successors[:, column]
            # A step forward is helped by a deeper grip, and a step back by none.
            hoped = np.sign(stride) * optimism
            gains[:, column] = stride * _share(gaps - hoped * errors, gaps[after] - hoped * errors[after])
        return np.where(self.known, sign * self.progress, gains * self.moves)

    def _extent(self) -> tuple[list[int], list[int]]:
        mechanics = self.mechanics
        visited = np.array(list(mechanics.seen))
        ends = {-1: visited.min(axis=0), 1: visited.max(axis=0)}
        spans = ends[1] - ends[-1]
        margins = np.maximum(MARGIN, spans)
        while margins.any() and prod((spans + 2 * margins + 1).tolist()) > MOST_POSES:
            margins //= 2
        stops = [mechanics.moves[action] for action, each in mechanics.turning.items() if each.failures]
        for side, end in ends.items():
            end += side * margins * [all(move[at] != side for move in stops) for at in range(len(end))]
        return ends[-1].tolist(), (ends[1] - ends[-1] + 1).tolist()

    def _led_to(self, action: str) -> np.ndarray:
        after = self.poses - self._low + self.mechanics.moves[action]
        turns = self.mechanics.turning[action].applies(self._angles)
        turns &= ((after >= 0) & (after < self._shape)).all(axis=1)
        return np.where(
            turns, np.ravel_multi_index(tuple(after.T), self._shape, mode="clip"), np.arange(len(after))
        )

    @cached_property
    def _gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each pose is from a grip, and the error. Within a grip it is negative, and not sensed."""
        mechanics = self.mechanics
        poses = np.array(list(mechanics.seen))
        gripping = np.array([mechanics.grips(senses) for senses in mechanics.seen.values()])
        if gripping.all():
            return -np.ones(len(self.poses)), np.zeros(len(self.poses))
        visited = np.array([self.index(pose) for pose in mechanics.seen])
        if name := mechanics.gap:
            sizes = np.array([abs(float(senses[name])) for senses in mechanics.seen.values()])
            free = ~gripping
            gaps, errors = trend(poses[free], sizes[free], np.zeros(free.sum()), self.poses, poses[gripping])
        else:
            sizes = 1 - 2.0 * gripping
            gaps, errors = trend(poses, sizes, np.full(len(poses), 0.2), self.poses)
        least = np.abs(sizes).max() / 100
        gaps[visited] = np.where(gripping, np.minimum(gaps[visited], -least), sizes)
        errors[visited] = np.where(gripping, np.minimum(errors[visited], -gaps[visited] / 2), 0)
        return gaps, errors

    def _stride(self, action: str, sign: int, optimism: float) -> np.ndarray:
        """What a whole step with a grip would gain: the rules say which way, and the trend how far."""
        mechanics, (gaps, _) = self.mechanics, self._gaps
        column = self.actions.index(action)
        rows = np.flatnonzero(self.progress[:, column])
        if not len(rows):
            return np.full(len(self.poses), np.abs(self.progress).max() / 4)  # enough to be worth a try
        shares = np.maximum(_share(gaps[rows], gaps[self.successors[rows, column]]), 0.05)
        strides = sign * self.progress[rows, column] / shares
        expected, errors = trend(self.poses[rows], strides, 0.2 * (1 - shares) / shares, self.poses)
        states = dict(self._angles)
        if mechanics.grip:
            states[mechanics.grip[0]] = np.full(len(self.poses), mechanics.grip[1])
        ahead, back = (operator.applies(states) for operator in mechanics.driving[action][::sign])
        hoped = expected + optimism * errors
        ruled = np.where(ahead, np.maximum(hoped, 0), -np.abs(expected))
        return np.asarray(np.where(ahead == back, hoped, ruled))


def _share(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How much of a step is spent with a grip, from the gaps at its two ends."""
    inside = np.maximum(-before, 0) + np.maximum(-after, 0)
    return np.asarray(inside / (np.abs(before) + np.abs(after) + 1e-300))
