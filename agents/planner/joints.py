"""Finds, among all the senses, those that the actions turn up and down by a fixed step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import NamedTuple

from whyworlds.core.goals import Senses

Pose = tuple[int, ...]
"""The position of each joint, in steps from where it was first seen."""


class Step(NamedTuple):
    before: Senses
    action: str
    after: Senses
    progress: float
    """Towards the first goal. A step back is negative."""


class Joint(NamedTuple):
    sense: str
    origin: float
    unit: float
    turns: tuple[int, ...]
    """What each action does to it: 1, -1 or 0."""


@dataclass(frozen=True)
class Joints:
    actions: Sequence[str]
    joints: Sequence[Joint]

    @classmethod
    def found_in(cls, steps: Sequence[Step], actions: Sequence[str]) -> "Joints":
        joints: dict[tuple[int, ...], Joint] = {}
        for sense in steps[0].before if steps else ():
            if joint := _joint(sense, steps, actions):
                # A second reading of one joint, in other units, adds nothing.
                joints.setdefault(tuple(map(abs, joint.turns)), joint)
        return cls(actions, list(joints.values()))

    @property
    def moves(self) -> dict[str, Pose]:
        """The actions that turn a joint, each with what it adds to a pose."""
        turns = zip(self.actions, zip(*(joint.turns for joint in self.joints), strict=True), strict=False)
        return {action: move for action, move in turns if any(move)}

    def pose(self, senses: Senses) -> Pose:
        return tuple(
            [round((float(senses[sense]) - origin) / unit) for sense, origin, unit, _ in self.joints]
        )

    def read(self, senses: Senses) -> Senses:
        return {joint.sense: round(float(senses[joint.sense]), 6) for joint in self.joints}


def _joint(sense: str, steps: Sequence[Step], actions: Sequence[str]) -> Joint | None:
    readings = [(step.action, step.before[sense], step.after[sense]) for step in steps]
    changes = [
        (action, a, b) for action, a, b in readings if not isinstance(a, str) and not isinstance(b, str)
    ]
    sizes = [abs(b - a) for _, a, b in changes if a != b]
    if len(changes) < len(steps) or not sizes or not isclose(min(sizes), max(sizes), rel_tol=1e-5):
        return None
    turns = {action: 1 if b > a else -1 for action, a, b in changes if a != b}
    values = [value for _, a, b in changes for value in (a, b)]
    ends = {1: max(values), -1: min(values)}
    for action, a, b in changes:
        if action in turns and (b - a) * turns[action] <= 0 and not a == b == ends[turns[action]]:
            return None  # it failed or went the other way, and not for having come to its end
    if len(set(turns.values())) < 2:
        return None  # what only goes one way, as a clock does, can be no part of a cycle
    instances = Counter(action for action, a, b in changes if a != b)
    if len(turns) > 2 and min(instances.values()) < 2:
        return None  # one instance of each action would fit any sense that wanders
    return Joint(sense, values[0], sizes[0], tuple(turns.get(action, 0) for action in actions))
