"""Ho's section 4.2: pursuing a goal of the form Fwd(R)^N."""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from whyworlds.agents.planner.chaining import Link, find_gait, speed
from whyworlds.agents.planner.chunking import explain
from whyworlds.agents.planner.exploration import novelties
from whyworlds.agents.planner.forecast import Forecast
from whyworlds.agents.planner.intentions import Intention, intend, join
from whyworlds.agents.planner.joints import Joints, Step
from whyworlds.agents.planner.mechanics import Mechanics
from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.events import Action
from whyworlds.core.goals import GIVE_UP, Referee, Repeat, Turn
from whyworlds.core.rules import Rule

ROUNDS = 3
"""How many times it tries an action before it concludes that the action turns nothing."""
ESTABLISHED = 16
"""A joint that fitted this many steps was no coincidence, so if it fails, the body has changed."""
OPTIMISM = (0.4, 5)
"""The standard errors by which it overrates an untried step: to find a gait, and then to improve it."""
WORTH = 1.03
"""An untried gait must promise this many times the speed of the best known."""
NEWS = 0.08
"""It plans again when the steps that were new to it reach this share of all, and at least two."""


class Gait:
    """Plans the gait that the rules promise most of, walks it, and plans again where they prove wrong."""

    def __init__(self, actions: Sequence[str], goal: Repeat, referee: Referee, explore: int) -> None:
        self._actions, self._first_goal, self._referee = actions, goal, referee
        self._curiosity = explore
        self._sign = 1
        """-1 while the goal is the opposite of the first."""
        self._tallies = dict.fromkeys(("explored", "explored_for_goal", "relearned"), 0)
        self._retried = False
        self._forget()

    def choose(self, last: str | None, turn: Turn) -> Action:
        if last and last in self._actions and turn.cause:
            self._learn(Step(turn.before, last, turn.after, self._first_goal.progress(turn.amounts)))
        else:
            self._intended.clear()
        if turn.ended and isinstance(goal := self._referee.goal, Repeat):
            self._sign = 1 if goal.repeat == self._first_goal.repeat else -1
            self._tallies["explored_for_goal"] = 0
            self._settled |= len(self._optimism) < len(OPTIMISM)  # a gait serves backward as it is
            self._intended.clear()
        if not self._intended and (action := self._opening() or self._bearings()):
            return self._explore(action)
        if not self._intended and self._joints.joints:
            self._intend()
        if not self._intended and not self._retried and len(self._joints.moves) < len(self._actions):
            # An early change of body can hide a joint, so it starts again once before it gives up.
            self._retried = True
            self._forget()
            return self._explore(self._actions[0])
        self._unreachable = not self._intended
        if self._unreachable:
            return Action(GIVE_UP)
        intention = self._intended[0]
        return Action(intention.action) if intention.known else self._explore(intention.action)

    def rules(self) -> list[Rule]:
        return self._forecast().mechanics.rules if self._joints.joints else []

    def plan(self) -> Plan:
        steps = self._forecast().steps(self._forecast().proven(self._sign)) if self._joints.joints else []
        event = self._first_goal.repeat if self._sign > 0 else self._first_goal.never
        return Plan(
            () if self._lap else [each.action for each in self._intended],
            [step.action for step in steps],
            self._joints.read(steps[0].before) if steps else {},
            unreachable=self._unreachable,
            notes=explain(steps, event, self._forecast().mechanics) if steps else (),
            tallies=dict(self._tallies),
        )

    def _forget(self) -> None:
        self._steps: list[Step] = []
        self._joints = Joints(self._actions, [])
        self._tries = Counter[str]()
        self._fitted = self._news = 0
        self._optimism = deque(OPTIMISM)
        self._intended: deque[Intention] = deque()
        self._lap: list[Intention] = []
        """The gait, once nothing better is in prospect."""
        self._routine: set[Intention] = set()
        """The steps of that gait that it has walked, and need not record again."""
        self._settled: bool = False
        self._unreachable = False
        self._latest: Forecast | None = None

    def _explore(self, action: str) -> Action:
        self._news += 1
        self._tallies["explored"] += 1
        self._tallies["explored_for_goal"] += 1
        return Action(action)

    def _opening(self) -> str | None:
        """Each action in turn, and again while it is not known to turn a joint."""
        moves, tries = self._joints.moves, self._tries
        unclear = (each for each in self._actions if each not in moves and tries[each] < ROUNDS)
        return min(unclear, key=tries.__getitem__, default=None)

    def _bearings(self) -> str | None:
        """Any step, if someone has put it in a pose that it has never seen."""
        joints = self._joints
        if joints.joints and joints.pose(self._referee.senses) not in self._forecast().mechanics.seen:
            return next(iter(joints.moves))
        return None

    def _learn(self, step: Step) -> None:
        intention = self._intended.popleft() if self._intended else None
        foreseen = intention and intention.met(self._joints.pose(step.after), self._sign * step.progress)
        if not foreseen or self._news >= self._patience:
            self._intended.clear()
            self._lap, self._settled = [], False
        if not (foreseen and intention in self._routine):
            self._steps.append(step)
            self._tries[step.action] += 1
            self._latest = None
        if intention and self._lap:
            self._routine.add(intention)
            self._intended.extend(() if self._intended else self._lap)
        if not self._intended:
            self._review()

    @property
    def _patience(self) -> int:
        return max(2, int(NEWS * len(self._steps)))

    def _review(self) -> None:
        """Look for the joints afresh. If no one body could have made all the steps, the body has changed."""
        moves, self._joints = self._joints.moves, Joints.found_in(self._steps, self._actions)
        self._latest = None
        lost = bool(moves.keys() - self._joints.moves.keys())
        established, self._fitted = self._fitted >= ESTABLISHED, len(self._steps)
        testable = self._joints.joints and not self._opening()
        if (lost and established) or (testable and self._forecast().mechanics.changed):
            self._tallies["relearned"] += 1
            self._forget()

    def _forecast(self) -> Forecast:
        if self._latest is None:
            self._latest = Forecast(Mechanics(self._steps, self._joints, self._first_goal))
        return self._latest

    def _intend(self) -> None:
        forecast = self._forecast()
        here = forecast.index(self._joints.pose(self._referee.senses))
        self._lap, self._news = [], 0
        gains = self._sign * forecast.progress
        cycle = forecast.proven(self._sign)
        if not (cycle and self._settled):
            self._settled = False
            curious = self._tallies["explored"] < self._curiosity and forecast.untried.any()
            cycle, gains = ([], gains) if curious or not gains.any() else self._promising(forecast, here)
        approach, lap = join(cycle, forecast, gains, here) if cycle else ([], [])
        if not lap:
            slack = np.inf if gains.any() else 0  # the first progress calls for a new plan
            approach = intend(novelties(forecast, here, self._patience), forecast, gains, slack)
        self._intended.extend(approach + lap)
        if lap and self._settled:
            self._lap = lap
        elif all(each.known for each in lap):
            self._intended.extend(lap)  # two instances make a chunk, as they make a rule

    def _promising(self, forecast: Forecast, here: int) -> tuple[list[Link], np.ndarray]:
        """The gait to try next, or the known one if none is worth a try, and the hopes for each step."""
        gains = forecast.hopes(self._sign, self._optimism[0])
        hoped, proven = find_gait(forecast.successors, gains, here), forecast.proven(self._sign)
        if not proven or speed(hoped, gains) > WORTH * speed(proven, gains):
            return hoped, gains
        if len(self._optimism) > 1:
            self._optimism.popleft()
        else:
            self._settled = True
        return proven, gains
