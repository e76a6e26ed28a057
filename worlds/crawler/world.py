"""Ho's crawling robot, which drags itself along the floor with a two-joint arm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from whyworlds.core.embodied import INTERVAL, REACTION, Embodied, numbers
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action
from whyworlds.core.goals import AMOUNT, GOAL, Senses
from whyworlds.core.params import Count, Number
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.crawler.body import MOVES, Body, Pose
from whyworlds.worlds.crawler.laps import Laps

FORWARD, BACKWARD = "Fwd(R)", "Bkwd(R)"
GOALS = {
    "forward": {"repeat": FORWARD, "never": BACKWARD},
    "backward": {"repeat": BACKWARD, "never": FORWARD},
}
LENGTHS = ("length", "height", "upper_arm", "forearm")
SHORTEST, LONGEST = 0.01, 1000
MOST_POSES = 13_000
STEPS = 5000

Length = Annotated[Number, Field(ge=SHORTEST, le=LONGEST)]
Angle = Annotated[Number, Field(ge=-180, le=180)]
Positions = Annotated[Count, Field(ge=2, le=361)]


class Crawler(Embodied, kind="crawler"):
    """A robot that must find out how to crawl with its arm, and never step back."""

    class Params(World.Params):
        length: Length = Field(default=4, description="The body's length.")
        height: Length = Field(default=1.2, description="The body's height, and so the shoulder's.")
        upper_arm: Length = Field(default=2, description="From the shoulder to the elbow.")
        forearm: Length = Field(default=2, description="From the elbow to the tip A.")
        variation: Annotated[Number, Field(ge=0, le=0.9)] = Field(
            default=0, description="For a random body: the seed changes each length by up to this share."
        )
        alpha_min: Angle = Field(default=30, description="The least α, in degrees forward from straight up.")
        alpha_max: Angle = Field(default=110, description="The greatest α.")
        alpha_positions: Positions = Field(default=9, description="How many values α takes.")
        beta_min: Angle = Field(
            default=-60, description="The least β, in degrees forward from straight down."
        )
        beta_max: Angle = Field(default=60, description="The greatest β.")
        beta_positions: Positions = Field(default=13, description="How many values β takes.")
        pose: tuple[Angle, Angle] | None = Field(
            default=None, description="α and β at the start. Without it, the seed decides."
        )
        direction: Literal["forward", "backward"] = Field(default="forward", description="The goal.")
        steps: Annotated[Count, Field(ge=1, le=10_000_000)] | None = Field(
            default=None, description=f"End after this many steps: {STEPS:,}, unless there is an `until`."
        )

        @model_validator(mode="after")
        def _joints_move(self) -> Self:
            for joint in ("alpha", "beta"):
                if getattr(self, f"{joint}_min") + 1 > getattr(self, f"{joint}_max"):
                    mend = f"Put `{joint}_max` at least a degree above `{joint}_min`."
                    raise InputError("this joint cannot move", mend, path=(f"{joint}_max",))
            if (poses := self.alpha_positions * self.beta_positions) > MOST_POSES:
                mend = f"Use fewer positions: the best gait is computed for up to {MOST_POSES:,} poses."
                raise InputError(f"the joints have {poses:,} poses", mend, path=("beta_positions",))
            return self

    params: Params

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        rng = self.generator("body")
        scales = (1 + params.variation * rng.uniform(-1, 1, len(LENGTHS))).tolist()
        self.body = self._built = Body(
            **{name: getattr(params, name) * scale for name, scale in zip(LENGTHS, scales, strict=True)},
            alphas=np.linspace(params.alpha_min, params.alpha_max, params.alpha_positions).round(9).tolist(),
            betas=np.linspace(params.beta_min, params.beta_max, params.beta_positions).round(9).tolist(),
        )
        drawn = float(rng.choice(self.body.alphas)), float(rng.choice(self.body.betas))
        self.pose = self.body.nearest(params.pose or drawn)
        self.x = 0.0
        """Where the body's rear corner is."""
        self.direction: str = params.direction
        self._laps = Laps(self.body, self.pose)
        self._limit = params.steps
        if not params.steps and setting.acted and setting.until is None:
            self._limit = STEPS
        self.ends_by_itself = self._limit is not None

    def start(self) -> None:
        self.open_episode(GOALS[self.direction])

    def describe(self) -> Description:
        # No stroke gains more than this, so no gait is worth a step back.
        penalty = 2 * (self._built.upper_arm + self._built.forearm)
        return Description(list(MOVES), list(self.read()), GOALS[self.direction] | {"penalty": penalty})

    def truth(self) -> Truth:
        steady, fastest = self.body.best_steady_speed, self.body.best_speed
        note = (
            f"The best gait that never steps back gains {steady:.4g} a step; the best of all, {fastest:.4g}."
        )
        return Truth(notes=[note if fastest else "This body cannot crawl."])

    def scores(self) -> dict[str, float]:
        return {"steps": self.steps, "distance": self.x} | self._laps.scores()

    def read(self) -> Senses:
        return self._senses(self.pose)

    def successors(self, senses: Senses) -> Iterator[Senses]:
        self._laps.look(len(MOVES))
        for action in MOVES:
            pose, slide = self.body.step(self.body.nearest((float(senses["α"]), float(senses["β"]))), action)
            yield {"action": action, **self._senses(pose), **_amounts(slide)}

    def give_up(self) -> None:
        self.finish()

    def check(self, action: Action) -> None:
        require_known(action.name, [*MOVES, GOAL, "body"], "action")
        if action.name == GOAL:
            if (action.args or {}).keys() != {"direction"}:
                raise InputError("`goal` takes a direction", "Write args: {direction: backward}.")
            require_known(str((action.args or {})["direction"]), GOALS, "direction")
        elif action.name == "body":
            self._changed(self._built, action)
        else:
            numbers(action, {})

    def carry_out(self, action: Action) -> None:
        if action.name in MOVES:
            self._move(action.name)
            return
        if action.name == GOAL:
            self.direction = str((action.args or {})["direction"])
            self.open_episode(GOALS[self.direction], forced=True)
        else:
            self.kernel.emit("?body", args=action.args, forced=True)  # an agent has to notice by itself
            self.body = self._changed(self.body, action)
            self.pose = self.body.nearest(self.pose)
        self._laps = Laps(self.body, self.pose)

    def _move(self, action: str) -> None:
        self.kernel.emit(action, forced=True)
        self.pose, slide = self.body.step(self.pose, action)
        self.x += slide
        self.steps += 1
        self._laps.add(self.pose, slide if self.direction == "forward" else -slide)
        for name, amount in _amounts(slide).items():
            self.kernel.emit(name, args={AMOUNT: amount}, after=REACTION)
        if self.steps == self._limit:
            self.kernel.call(INTERVAL, self.finish)

    def _senses(self, pose: Pose) -> Senses:
        clearance = self.body.clearance(pose)
        touch = "false" if clearance else "true"
        return {"α": pose[0], "β": pose[1], "Tch(A, FL)": touch, "Dist(A, FL)": clearance}

    def _changed(self, body: Body, action: Action) -> Body:
        """The body with other lengths, or with other limits among the positions that it was built with."""
        joints = {"alpha": self._built.alphas, "beta": self._built.betas}
        limits = {f"{joint}_{end}": (-180, 180) for joint in joints for end in ("min", "max")}
        args = numbers(action, {**dict.fromkeys(LENGTHS, (SHORTEST, LONGEST)), **limits})
        if not args:
            raise InputError("`body` changes nothing", "Write, say, args: {forearm: 1.5}.")
        for joint, current in (("alpha", body.alphas), ("beta", body.betas)):
            low, high = args.get(f"{joint}_min"), args.get(f"{joint}_max")
            built = joints[joint]
            if low is None:
                low = current[0] if high is None or high >= current[0] else built[0]
            if high is None:
                high = current[-1] if low <= current[-1] else built[-1]
            joints[joint] = [angle for angle in built if low <= angle <= high]
            if not joints[joint]:
                mend = f"Its positions run from {built[0]:g} to {built[-1]:g}, {built[1] - built[0]:g} apart."
                raise InputError(f"{joint} would have no position left", mend)
        lengths = {name: args[name] for name in LENGTHS if name in args}
        return replace(body, alphas=joints["alpha"], betas=joints["beta"], **lengths)


def _amounts(slide: float) -> dict[str, float]:
    return {FORWARD if slide > 0 else BACKWARD: abs(slide)} if slide else {}
