"""The rules of a body, as its steps so far show them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import isclose

from whyworlds.agents.planner.joints import Joints, Pose, Step
from whyworlds.agents.planner.operators import Operator, increment
from whyworlds.core.events import Value
from whyworlds.core.goals import Repeat, Senses
from whyworlds.core.rules import Rule

ENOUGH = 12
"""A sense that tells this many steps with progress from as many without does not do so by chance."""


def _same(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-6, abs_tol=1e-12)


class Mechanics:
    """In the crawler, the `grip` turns out to be Tch(A, FL) and the `gap` Dist(A, FL)."""

    def __init__(self, steps: Sequence[Step], joints: Joints, goal: Repeat) -> None:
        self.joints, self.moves, self.goal = joints, joints.moves, goal
        self.steps = [step for step in steps if step.action in self.moves]
        self.opposites = {
            action: other
            for action, move in self.moves.items()
            for other, back in self.moves.items()
            if back == tuple(-turn for turn in move)
        }
        self._consistent = True
        """Whether each action has always done the same in the same pose."""
        self.reversible = True
        """Whether opposite actions have always undone each other's progress."""
        self.tried: dict[tuple[Pose, str], Step] = {}
        self.seen: dict[Pose, Senses] = {}
        self.dependents = [name for name in steps[0].before if name not in joints.read(steps[0].before)]
        """The senses that the pose has decided so far. The rest have dropped out."""
        for step in self.steps:
            self._add(step)

    @cached_property
    def known(self) -> dict[tuple[Pose, str], Step]:
        """The steps that were tried and, while they can be trusted, their reverses."""
        reverses = {
            (self.joints.pose(after), self.opposites[action]): Step(
                after, self.opposites[action], before, -gain
            )
            for before, action, after, gain in (self._moved(self.tried) if self.reversible else ())
            if action in self.opposites
        }
        return reverses | self.tried

    @cached_property
    def moving(self) -> list[Step]:
        return self._moved(self.known)

    @cached_property
    def grip(self) -> tuple[str, Value] | None:
        """The state without which there is no progress, and with which there always is some."""
        return max(self._conditions(self.dependents), key=lambda each: isinstance(each[1], str), default=None)

    @cached_property
    def changed(self) -> bool:
        """Whether the steps cannot all be of one body: in one pose, it has done or gripped differently."""
        productive = sum(step.progress != 0 for step in self.moving)
        if not self._consistent or self.gap or min(productive, len(self.moving) - productive) < ENOUGH:
            return not self._consistent
        joints = self.joints.read(self.steps[0].before)
        return bool(self._conditions(self.steps[0].before.keys() - joints.keys() - set(self.dependents)))

    def grips(self, senses: Senses) -> bool:
        return self.grip is None or senses[self.grip[0]] == self.grip[1]

    @cached_property
    def gap(self) -> str | None:
        """The measurement that is zero just when there is a grip, and so tells how near one is."""
        for name in self.measurements:
            if all((senses[name] == 0) == self.grips(senses) for senses in self.seen.values()):
                return name
        return None

    @cached_property
    def measurements(self) -> list[str]:
        readings = self.seen.values()
        return [name for name in self.dependents if not any(isinstance(each[name], str) for each in readings)]

    @cached_property
    def turning(self) -> dict[str, Operator]:
        """For each action, the range in which it turns its joint."""
        operators = {}
        for action, move in self.moves.items():
            turned = {
                joint.sense: joint.unit * turn
                for joint, turn in zip(self.joints.joints, move, strict=True)
                if turn
            }
            operator = operators[action] = Operator(action, increment(*next(iter(turned.items()))), turned)
            for step in self.known.values():
                if step.action == action:
                    before = self.joints.read(step.before)
                    operator.record(
                        {name: before[name] for name in turned}, before != self.joints.read(step.after)
                    )
        return operators

    @cached_property
    def driving(self) -> dict[str, tuple[Operator, Operator]]:
        """For each action, when it takes the body ahead and when back. Part of a step may do."""
        names = [joint.sense for joint in self.joints.joints]
        operators = {
            action: (Operator(action, self.goal.repeat, names), Operator(action, self.goal.never, names))
            for action in self.moves
        }
        for before, action, after, progress in self.moving:
            if progress or not (self.grips(before) or self.grips(after)):
                states = dict(self.joints.read(before))
                if self.grip:
                    states[self.grip[0]] = self.grip[1] if progress else before[self.grip[0]]
                operators[action][0].record(states, progress > 0)
                operators[action][1].record(states, progress < 0)
        return operators

    @cached_property
    def rules(self) -> list[Rule]:
        operators = [*(each for pair in self.driving.values() for each in pair), *self._contact()]
        return [each.rule() for each in (*operators, *self.turning.values()) if each.support]

    def _conditions(self, names: Iterable[str]) -> list[tuple[str, Value]]:
        productive = [step for step in self.moving if step.progress]
        return [
            (name, value)
            for name in (names if productive else ())
            for value in dict.fromkeys([productive[0].before[name], productive[0].after[name]])
            if all(value in (step.before[name], step.after[name]) for step in productive)
            and all(
                step.progress or not step.before[name] == value == step.after[name] for step in self.moving
            )
        ]

    def _contact(self) -> Iterator[Operator]:
        """When each action makes the grip, ends it, or only brings it nearer."""
        if not self.grip or not isinstance(self.grip[1], str):
            return
        name, gap = self.grip[0], self.gap
        incidental = [*(joint.sense for joint in self.joints.joints), *([gap] if gap else [])]
        for action in self.moves:
            steps = [step for step in self.moving if step.action == action]
            states = [{each: step.before[each] for each in (name, *incidental)} for step in steps]
            effects = {
                f"{name}={value}": [step.before[name] != value == step.after[name] for step in steps]
                for value in dict.fromkeys(senses[name] for senses in self.seen.values())
            }
            if gap:
                effects[f"Nearer({gap})"] = [
                    abs(float(step.after[gap])) < abs(float(step.before[gap])) for step in steps
                ]
            for effect, outcomes in effects.items():
                operator = Operator(action, effect, incidental)
                for each, worked in zip(states, outcomes, strict=True):
                    operator.record(each, worked)
                yield operator

    def _moved(self, steps: dict[tuple[Pose, str], Step]) -> list[Step]:
        return [step for (pose, _), step in steps.items() if self.joints.pose(step.after) != pose]

    def _add(self, step: Step) -> None:
        before, after = self.joints.pose(step.before), self.joints.pose(step.after)
        self._consistent &= _same(self.tried.setdefault((before, step.action), step).progress, step.progress)
        if before != after and (undoing := self.tried.get((after, self.opposites.get(step.action, "")))):
            self.reversible &= _same(undoing.progress, -step.progress)
        for pose, senses in ((before, step.before), (after, step.after)):
            earlier = self.seen.setdefault(pose, senses)
            self.dependents = [name for name in self.dependents if earlier[name] == senses[name]]
