"""The stick-ball machine of Kushnir, Gopnik, Schulz and Danks."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, repeat
from math import inf
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from whyworlds.core import machines
from whyworlds.core.errors import InputError, require_known, suggest
from whyworlds.core.events import TRIAL, Action, is_hidden
from whyworlds.core.params import Count, Name, Params, Probability, listed
from whyworlds.core.seeds import one_by_one
from whyworlds.core.trials import Trial
from whyworlds.core.world import Description, Setting, Truth, World

MAX_TRIALS = 10_000_000
WATCHED_TRIALS, ACTED_TRIALS = 20, 1000
"""How many trials there are when neither `trials` nor `until` says."""

Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=list[Name | int] | Name | int)]
Length = Annotated[Count, Field(le=MAX_TRIALS)]


def _form(value: Any) -> str:
    return "<many>" if isinstance(value, list | tuple | dict) else "<one>"


class StagedTrial(Params):
    """A trial that is shown exactly as written."""

    do: Names = Field(default=[], description="The ball that is lifted, or a list of them.")
    moved: Names = Field(default=[], description="The other balls that move.")
    repeat: Length = Field(default=1, description="How many times in a row.")

    @cached_property
    def trial(self) -> Trial:
        return Trial(frozenset([*self.do, *self.moved]), frozenset(self.do))


class Stickball(World, kind="stickball"):
    """Balls on sticks, each moved by another ball or by a hidden cause. One trial to a unit of time."""

    class Params(World.Params):
        balls: machines.Balls | None = Field(
            default=None, description="Their names, or how many. By default, those in `causes`, or A and B."
        )
        alpha: Probability = Field(
            default=machines.ALPHA, description="The chance that a hidden cause moves in a trial."
        )
        beta: Probability = Field(
            default=machines.BETA, description="The chance that a moving cause moves its effect."
        )
        causes: (
            Annotated[
                Annotated[dict[Name, Name], Tag("<many>")] | Annotated[Literal["random"], Tag("<one>")],
                Discriminator(_form),
            ]
            | None
        ) = Field(
            default=None,
            description="Each ball's cause: a ball, or a hidden cause such as '?1'. `random` draws one of "
            "all the legal graphs, as is the default unless the trials are staged.",
        )
        trials: (
            Annotated[
                Annotated[list[StagedTrial], Tag("<many>")] | Annotated[Length, Tag("<one>")],
                Discriminator(_form),
            ]
            | None
        ) = Field(
            default=None,
            description="The trials to stage, or how many to generate. By default they go on up to `until`; "
            f"without it there are {WATCHED_TRIALS}, or up to {ACTED_TRIALS:,} for an agent who acts.",
        )
        lifts: Probability = Field(
            default=0, description="The share of generated trials in which a random ball is lifted."
        )

        @cached_property
        def names(self) -> list[str]:
            return self.balls or (list(self.causes) if isinstance(self.causes, dict) else []) or ["A", "B"]

        @model_validator(mode="after")
        def _consistent(self) -> Self:
            if isinstance(self.causes, dict):
                _check_causes(self.causes, self.names)
            for index, staged in enumerate(self.trials if isinstance(self.trials, list) else ()):
                for key, balls in (("do", staged.do), ("moved", staged.moved)):
                    for ball in balls:
                        require_known(ball, self.names, "ball", "trials", index, key)
            return self

    params: Params

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        self.balls = params.names
        self.causes: dict[str, str] | None = params.causes if isinstance(params.causes, dict) else None
        """Each ball's cause, unless the trials are staged with no machine behind them."""
        self.trial = Trial()
        """The latest trial, with the hidden causes that moved in it."""
        self.shown = 0
        self.last_tick: int | None = None
        self._script = params.trials if isinstance(params.trials, list) else None
        if params.causes == "random" or (params.causes is None and self._script is None):
            machine = machines.draw(len(self.balls), one_by_one(self.generator("causes").random))
            self.causes = machines.named_causes(machine, self.balls)
        self._lifted: set[str] = set()
        self._staged: Iterator[Trial] = chain.from_iterable(
            repeat(each.trial, each.repeat) for each in self._script or ()
        )
        self._to_stage = sum(each.repeat for each in self._script or ())
        self._to_generate = self._length()
        self.ends_by_itself = self._to_generate < inf
        self._step = self._pace = max(1, setting.clock.ticks(1))
        if setting.acted:  # staged trials are an actor's familiarisation, all shown before its first turn
            self._step = max(self._step, self._to_stage + 1)
            self._pace = self._step // (self._to_stage + 1)
            self.period = setting.clock.time(self._step)

    def _length(self) -> float:
        if isinstance(self.params.trials, int):
            return self.params.trials
        if self._script is not None and not (self.setting.acted and self.causes):
            return 0
        if self.setting.until is not None:
            return inf
        return ACTED_TRIALS if self.setting.acted else WATCHED_TRIALS

    def start(self) -> None:
        self._schedule()

    def describe(self) -> Description:
        laws = {"balls": self.balls, "alpha": self.params.alpha, "beta": self.params.beta}
        return Description(actions=self.balls if self.causes else (), theory="stickball", laws=laws)

    def truth(self) -> Truth:
        return Truth([(self.causes[ball], ball) for ball in self.balls] if self.causes else None)

    def check(self, action: Action) -> None:
        require_known(action.name, self.balls, "ball")
        if not self.causes:
            raise InputError(
                "these trials are staged, with no machine behind them to answer a lift",
                "Give the world `causes`.",
            )

    def intervene(self, action: Action) -> None:
        self.check(action)
        self._lifted.add(action.name)
        self.kernel.call(0, self._lift)

    def scores(self) -> dict[str, float]:
        return {"trials": self.shown}

    def _schedule(self) -> None:
        now = self.kernel.now
        if self._to_stage:
            self.kernel.put(now + self._pace, self._stage)
        elif self._to_generate:
            self.kernel.put((now // self._step + 1) * self._step, self._generate)
        elif self.setting.acted:
            self.finish()

    def _stage(self) -> None:
        if not self._lifted:  # a lift takes the tick, and the staged trial waits for the next
            self._to_stage -= 1
            self._show(next(self._staged))
        self._schedule()

    def _generate(self) -> None:
        if self.params.lifts and not self.setting.acted:
            chance, ball = self._uniform(), self.balls[int(self._uniform() * len(self.balls))]
            if chance < self.params.lifts and not self._lifted:
                self._lifted.add(ball)
        self._to_generate -= 1
        self._operate()
        self._schedule()

    def _lift(self) -> None:
        """A lift is a trial of its own, unless one that was due in this tick has taken it."""
        if self._lifted:
            self._operate()

    def _operate(self) -> None:
        machine, names = self._machine
        lifted = [self.balls.index(ball) for ball in self._lifted]
        moving = machines.operate(machine, self.params.alpha, self.params.beta, lifted, self._uniform)
        self._show(Trial(frozenset([names[index] for index in moving]), frozenset(self._lifted)))
        self._lifted.clear()

    def _show(self, trial: Trial) -> None:
        self.trial, self.last_tick = trial, (tick := self.kernel.now)
        self.shown += 1
        for event in trial.events(tick, self.kernel.time):
            self.kernel.put(tick, event)

    @cached_property
    def _uniform(self) -> Callable[[], float]:
        return one_by_one(self.rng.random)

    @cached_property
    def _machine(self) -> tuple[machines.Machine, dict[int, str]]:
        """The causes as numbers, and the name of each number."""
        causes = self.causes or {}
        machine = machines.numbered(causes, self.balls)
        names = {number: causes[ball] for number, ball in zip(machine, self.balls, strict=True)}
        return machine, names | dict(enumerate(self.balls))


def _check_causes(causes: dict[str, str], balls: list[str]) -> None:
    if len(causes) > machines.MAX_BALLS:
        raise InputError(f"there are over {machines.MAX_BALLS:,} balls", "Use fewer.", path=("causes",))
    for ball, cause in causes.items():
        if is_hidden(ball) or ball == TRIAL:
            raise InputError(
                f"'{ball}' cannot be a ball",
                'Write each ball and then its cause: A: "?1".',
                path=("causes", ball),
            )
        require_known(ball, balls, "ball", "causes", ball)
        if cause not in balls and not is_hidden(cause):
            mend = f'{suggest(cause, balls)} A hidden cause is written like "?1".'
            raise InputError(f"unknown ball '{cause}'", mend, path=("causes", ball))
    for ball in balls:
        if ball not in causes:
            raise InputError(
                f"'{ball}' has no cause",
                f'Give it a ball, or a hidden cause: {ball}: "?{ball}".',
                path=("causes",),
            )
    if stranded := set(range(len(balls))) - set(machines.downwards(machines.numbered(causes, balls))):
        ball = balls[min(stranded)]
        for _ in balls:  # walk up until on the cycle itself
            ball = causes[ball]
        raise InputError(
            f"'{ball}' is among its own causes",
            'Break the cycle: give one of its balls a hidden cause, such as "?1".',
            path=("causes", ball),
        )
