"""Ho's section 4.2: pursuing a goal of the form Fwd(R)^N."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from whyworlds.agents.planner.chaining import Link, find_gait, way
from whyworlds.agents.planner.forecast import Forecast
from whyworlds.agents.planner.joints import Joints, Pose, Step
from whyworlds.agents.planner.mechanics import Mechanics
from whyworlds.core.beliefs.plan import Plan, show_actions
from whyworlds.core.conditions import show_test
from whyworlds.core.events import Action
from whyworlds.core.goals import GIVE_UP, Referee, Repeat, Turn
from whyworlds.core.rules import Rule

ROUNDS = 3
"""How many times it tries an action twice before it concludes that the action turns nothing."""
SLACK = 0.3
"""An untried step may fall short of the hope for it by this share of the gait's longest before it replans."""


class Intention(NamedTuple):
    action: str
    after: Pose
    least: float
    """Gaining less than this is a surprise."""
    most: float
    known: bool

    def met(self, after: Pose, gain: float) -> bool:
        return after == self.after and self.least <= gain <= self.most


class Gait:
    """Plans the gait that the rules promise most of, walks it, and plans again where they prove wrong."""

    def __init__(self, actions: Sequence[str], goal: Repeat, referee: Referee, explore: int) -> None:
        self._actions, self._first_goal, self._referee = actions, goal, referee
        self._curiosity = explore
        self._sign = 1
        self._tallies = dict.fromkeys(("explored", "explored_for_goal", "relearned"), 0)
        self._forget()

    def choose(self, last: str | None, turn: Turn) -> Action:
        if last in self._actions and turn.cause:
            self._learn(Step(turn.before, last, turn.after, self._first_goal.progress(turn.amounts)))
        else:
            self._intended.clear()
        if turn.ended and isinstance(goal := self._referee.goal, Repeat):
            self._sign = 1 if goal.repeat == self._first_goal.repeat else -1
            self._tallies["explored_for_goal"] = 0
            self._intended.clear()
        if not self._intended and (action := self._opening() or self._bearings()):
            return self._explore(action)
        if not self._intended and self._joints.joints:
            self._intend()
        self._unreachable = not self._intended
        if self._unreachable:
            return Action(GIVE_UP)
        intention = self._intended[0]
        return Action(intention.action) if intention.known else self._explore(intention.action)

    def rules(self) -> list[Rule]:
        return self._forecast().mechanics.rules if self._joints.joints else []

    def plan(self) -> Plan:
        actions = [each.action for each in self._intended]
        if not self._joints.joints:
            return Plan(actions, unreachable=self._unreachable, tallies=dict(self._tallies))
        forecast = self._forecast()
        links = self._proven(forecast)
        mechanics = forecast.mechanics
        steps = [
            mechanics.known[tuple(forecast.poses[pose].tolist()), forecast.actions[action]]
            for pose, action in links
        ]
        return Plan(
            () if self._lap else actions,
            [step.action for step in steps],
            self._joints.read(steps[0].before) if steps else {},
            unreachable=self._unreachable,
            notes=self._explained(steps, mechanics),
            tallies=dict(self._tallies),
        )

    def _forget(self) -> None:
        self._steps: list[Step] = []
        self._joints = Joints(self._actions, [])
        self._trials: deque[str] = deque()
        self._rounds = 0
        self._intended: deque[Intention] = deque()
        self._lap: list[Intention] = []
        """The gait, once nothing better is in prospect."""
        self._routine: set[Intention] = set()
        """The steps of that gait that it has walked, and need not record again."""
        self._settled = self._unreachable = False
        self._latest: Forecast | None = None

    def _explore(self, action: str) -> Action:
        self._tallies["explored"] += 1
        self._tallies["explored_for_goal"] += 1
        return Action(action)

    def _opening(self) -> str | None:
        """Ho's dual instances: each action twice, and again while it is not known to turn a joint."""
        if not self._trials and self._rounds < ROUNDS:
            moves = self._joints.moves
            self._trials.extend(action for action in self._actions if action not in moves for _ in range(2))
            self._rounds = self._rounds + 1 if self._trials else ROUNDS
        return self._trials.popleft() if self._trials else None

    def _bearings(self) -> str | None:
        """Any step, if someone has put it in a pose that it has never seen."""
        if (
            not self._joints.joints
            or self._joints.pose(self._referee.senses) in self._forecast().mechanics.seen
        ):
            return None
        return next(iter(self._joints.moves))

    def _learn(self, step: Step) -> None:
        intention = self._intended.popleft() if self._intended else None
        foreseen = intention and intention.met(self._joints.pose(step.after), self._sign * step.progress)
        if not foreseen:
            self._intended.clear()
            self._lap, self._settled = [], False
        if not (intention and foreseen and intention in self._routine):
            self._steps.append(step)
            self._latest = None
        if intention and self._lap:
            self._routine.add(intention)
            self._intended.extend(() if self._intended else self._lap)
        if not self._intended:
            self._review()

    def _review(self) -> None:
        """Look for the joints afresh. If no one body could have made all the steps, the body has changed."""
        moves, self._joints = self._joints.moves, Joints.found_in(self._steps, self._actions)
        self._latest = None
        if self._rounds < ROUNDS or self._trials or not moves:
            return
        if moves.keys() - self._joints.moves.keys() or self._forecast().mechanics.changed:
            self._tallies["relearned"] += 1
            self._forget()

    def _forecast(self) -> Forecast:
        if self._latest is None:
            self._latest = Forecast(Mechanics(self._steps, self._joints, self._first_goal))
        return self._latest

    def _proven(self, forecast: Forecast) -> list[Link]:
        """The best gait whose every step is known, starting with its stroke."""
        gains = np.where(forecast.known, self._sign * forecast.progress, -1)
        links = find_gait(forecast.successors, gains, forecast.index(next(iter(forecast.mechanics.seen))))
        first = next((at for at, link in enumerate(links) if gains[link] and not gains[links[at - 1]]), 0)
        return links[first:] + links[:first]

    def _intend(self) -> None:
        forecast = self._forecast()
        here = forecast.index(self._joints.pose(self._referee.senses))
        self._lap = []
        gains = self._sign * forecast.progress
        cycle = self._proven(forecast) if self._settled else []
        curious = self._tallies["explored"] < self._curiosity and (forecast.moves & ~forecast.known).any()
        if not cycle and not curious and gains.any():
            gains = forecast.hopes(self._sign)
            cycle = find_gait(forecast.successors, gains, here)
        links, lap = (
            self._into(cycle, forecast, gains, here) if cycle else (self._novelty(forecast, here), [])
        )
        slack = SLACK * max(gains[link] for link in cycle) if cycle else np.inf
        intentions = []
        for link in links + lap:
            after = tuple(forecast.poses[forecast.successors[link]].tolist())
            gain, known = float(gains[link]), bool(forecast.known[link])
            error = abs(gain) * 1e-6 if known else slack
            least = max(gain - error, 0) if link in lap else gain - error
            intentions.append(Intention(forecast.actions[link[1]], after, least, gain + error, known))
        self._intended.extend(intentions)
        if lap and all(each.known for each in intentions[len(links) :]):
            self._lap, self._settled = intentions[len(links) :], True

    def _into(
        self, cycle: list[Link], forecast: Forecast, gains: np.ndarray, here: int
    ) -> tuple[list[Link], list[Link]]:
        """The way to a cycle, and one lap from where it joins."""
        poses = [pose for pose, _ in cycle]
        proven = all(forecast.known[link] for link in cycle)
        costs = 1 + (np.where(forecast.known, 0, 0.5) + (gains < 0) * 1000 if proven else (gains < 0) * 0.5)
        links, entry = way(forecast.successors, costs, np.isin(np.arange(len(gains)), poses), here)
        at = poses.index(entry)
        return links, cycle[at:] + cycle[:at]

    def _novelty(self, forecast: Forecast, here: int) -> list[Link]:
        """With no gait in prospect: somewhere new, by an action that last made a measurement nearer zero."""
        mechanics = forecast.mechanics
        untried = forecast.moves & ~forecast.known
        unseen = ~forecast.known.any(axis=1)[forecast.successors] & untried
        for wanted in (unseen, untried):
            links, pose = way(forecast.successors, np.ones(wanted.shape), wanted.any(axis=1), here)
            if pose >= 0:
                break
        else:
            return []
        nearer = dict.fromkeys(forecast.actions, 0.0)
        for before, action, after, _ in mechanics.moving if not forecast.progress.any() else ():
            nearer[action] = sum(
                abs(float(before[name])) - abs(float(after[name])) for name in mechanics.measurements
            )
        options = [forecast.actions[column] for column in np.flatnonzero(wanted[pose])]
        action = max(options, key=lambda each: (nearer[each], each == self._steps[-1].action))
        return [*links, (pose, forecast.actions.index(action))]

    def _explained(self, steps: Sequence[Step], mechanics: Mechanics) -> list[str]:
        """A line for each chunk of the gait, with what it is there for."""
        if not steps:
            return []
        event = self._first_goal.repeat if self._sign > 0 else self._first_goal.never
        start = " and ".join(show_test(*each) for each in self._joints.read(steps[0].before).items())
        lines = [f"For {event}^N, from {start}:"]
        for action, run in groupby(steps, key=lambda step: step.action):
            chunk = list(run)
            before, after = chunk[0].before, chunk[-1].after
            gain = self._sign * sum(step.progress for step in chunk)
            effects = [f"{event} by {gain:.3g}"] if gain else []
            if mechanics.grip and mechanics.grips(before) != mechanics.grips(after):
                effects.append(show_test(mechanics.grip[0], after[mechanics.grip[0]]))
            angles = self._joints.read(before).items()
            effects += [show_test(*each) for each in self._joints.read(after).items() if each not in angles]
            lines.append(f"  {show_actions([action] * len(chunk))} -> {', '.join(effects)}")
        return lines
