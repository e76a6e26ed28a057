"""What the rules say of the poses in and around those visited: where each action leads and what it gains."""

from functools import cached_property
from math import prod

import numpy as np

from whyworlds.agents.planner.joints import Pose
from whyworlds.agents.planner.mechanics import Mechanics
from whyworlds.agents.planner.trend import trend

OPTIMISM = 1.0
"""An untried step is given the benefit of this many standard errors."""
MARGIN = 8
"""How many steps past the visited range of a joint it looks, or half that range if that is more."""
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

    def index(self, pose: Pose) -> int:
        """-1 for a pose that is out of range."""
        index = 0
        for position, low, size in zip(pose, self._low, self._shape, strict=True):
            if not low <= position < low + size:
                return -1
            index = index * size + position - low
        return index

    def hopes(self, sign: int) -> np.ndarray:
        """The most that each step can be hoped to gain, in the first goal's direction or against it."""
        gaps, errors = self._gaps
        gains = np.zeros(self.successors.shape)
        for column, action in enumerate(self.actions):
            stride, after = self._stride(action, sign), self.successors[:, column]
            # A step forward is helped by a deeper grip, and a step back by none.
            hoped = np.sign(stride) * OPTIMISM
            gains[:, column] = stride * _share(gaps - hoped * errors, gaps[after] - hoped * errors[after])
        return np.where(self.known, sign * self.progress, gains * self.moves)

    def _extent(self) -> tuple[list[int], list[int]]:
        mechanics = self.mechanics
        visited = np.array(list(mechanics.seen))
        ends = {-1: visited.min(axis=0), 1: visited.max(axis=0)}
        spans = ends[1] - ends[-1]
        margins = np.maximum(MARGIN, spans // 2)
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
            fitted, doubts = ~gripping, gripping * 0.01
        else:
            sizes, fitted, doubts = 1 - 2.0 * gripping, np.ones_like(gripping), np.full(len(poses), 0.2)
        gaps, errors = trend(poses[fitted], sizes[fitted], doubts[fitted], self.poses)
        if (missed := gripping & ~fitted & (gaps[visited] > 0)).any():
            fitted |= missed
            gaps, errors = trend(poses[fitted], sizes[fitted], doubts[fitted], self.poses)
        least = np.abs(sizes).max() / 100
        gaps[visited] = np.where(gripping, np.minimum(gaps[visited], -least), sizes)
        errors[visited] = np.where(gripping, np.minimum(errors[visited], -gaps[visited] / 2 / OPTIMISM), 0)
        return gaps, errors

    def _stride(self, action: str, sign: int) -> np.ndarray:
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
        hoped = expected + OPTIMISM * errors
        return np.where(ahead == back, hoped, np.where(ahead, np.maximum(hoped, 0), -np.abs(expected)))


def _share(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How much of a step is spent with a grip, from the gaps at its two ends."""
    inside = np.maximum(-before, 0) + np.maximum(-after, 0)
    return np.asarray(inside / (np.abs(before) + np.abs(after) + 1e-300))
