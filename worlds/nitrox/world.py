"""Cans of an unstable explosive on a table (Griffiths, Baraff and Tenenbaum)."""

from functools import partial
from math import inf
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Discriminator, Field, Tag

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import TRIAL, Action
from whyworlds.core.nitrox import HIDDEN, Layout, Physics, Position, distances
from whyworlds.core.params import Count, NonNegative
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.nitrox.trials import Trial, named

MAX_TRIALS = 100_000
ACTED_TRIALS = 5
"""How many trials an acting agent gets, unless the scenario says."""

Trials = Annotated[
    Annotated[Count, Field(ge=1, le=MAX_TRIALS), Tag("<number>")]
    | Annotated[list[Trial], Field(min_length=1, max_length=MAX_TRIALS), Tag("<list>")],
    Discriminator(lambda value: "<list>" if isinstance(value, list) else "<number>"),
]


class Explosion(NamedTuple):
    time: float
    tapped: bool
    cause: str | None
    """The can whose wave did it, or the hidden cause; None if neither did, or the trial is staged."""


class NitroX(World, kind="nitrox"):
    """Cans that explode by themselves, when tapped, from each other's pressure waves or by a hidden cause."""

    class Params(Physics, Trial, World.Params):
        cans: Layout = Field(
            default=4, validate_default=True, description=Trial.model_fields["cans"].description
        )
        trials: Trials | None = Field(
            default=None,
            description="A study, with fresh cans in each trial: how often to repeat the trial described "
            "here, or a list of trials, whose `cans`, `hidden` and `duration` default to those here.",
        )
        pause: NonNegative = Field(default=1, description="From a trial's last explosion to the next trial.")

    ends_by_itself = True
    params: Params
    cans: dict[str, Position]
    """Those of the current trial, like all that follows."""
    explosions: dict[str, Explosion]
    reached: list[str]
    """The cans within the hidden cause's reach."""
    fired: float | None
    """When the hidden cause fired, if it has."""

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        self.trials: list[Trial]
        if isinstance(params.trials, list):
            if params.script is not None:
                raise InputError(
                    "a study has no script of its own", "Move it into a trial.", path=("script",)
                )
            shared = {"cans": params.cans, "hidden": params.hidden, "duration": params.duration}
            self.trials = [
                trial.model_copy(update={k: v for k, v in shared.items() if getattr(trial, k) is None})
                for trial in params.trials
            ]
            for index, trial in enumerate(self.trials):
                trial.check(self._cans(trial), "trials", index)
        else:
            params.check(params.cans)
            repeats = ACTED_TRIALS if setting.acted and params.script is None else 1
            self.trials = [params] * (params.trials or repeats)
        self._names = list(dict.fromkeys(name for layout in self._layouts() for name in layout))
        self._frame = params.frame(setting.clock)
        self._alarm = 0
        self._lay_out(0)

    @property
    def waves(self) -> list[tuple[Position, float]]:
        """Where and when each wave began. It grows at `params.speed`, as far as `params.wave_range`."""
        return [(self.cans[name], explosion.time) for name, explosion in self.explosions.items()]

    def start(self) -> None:
        self._open(0)

    def describe(self) -> Description:
        laws: dict[str, Any] = {name: getattr(self.params, name) for name in Physics.model_fields}
        laws["layouts"] = [{name: list(place) for name, place in cans.items()} for cans in self._layouts()]
        return Description(actions=self._names, theory="nitrox", laws=laws)

    def truth(self) -> Truth:
        trial = self.trials[self.trial]
        if trial.script is not None:
            return Truth(explanation=trial.explanation)
        edges = [(blast.cause, name) for name, blast in self.explosions.items() if blast.cause]
        causes = {cause for cause, _ in edges}
        return Truth(
            edges,
            explanation="hidden" if HIDDEN in causes else "chain" if causes else "independent",
            notes=[f"A hidden cause reaches {', '.join(self.reached)}."] if self.reached else (),
        )

    def check(self, action: Action) -> None:
        require_known(action.name, self._names, "can")

    def intervene(self, action: Action) -> None:
        """Tap a can. One that is gone, or is not in this trial, is left alone."""
        if self._closes == self.kernel.now and self.trial + 1 < len(self.trials):
            self._open(self.trial + 1)
        if action.name in self.cans and action.name not in self.explosions:
            self._tapped.add(action.name)
            self._due[self._index[action.name]] = self.kernel.now
            self._step()

    def _cans(self, trial: Trial) -> dict[str, Position]:
        return trial.cans or self.params.cans

    def _layouts(self) -> list[dict[str, Position]]:
        return [*map(self._cans, self.trials)] if isinstance(self.params.trials, list) else [self.params.cans]

    def _lay_out(self, index: int) -> None:
        """Put out fresh cans, and draw the tick at which each will explode if nothing disturbs it."""
        self.trial, trial, laws, clock = index, self.trials[index], self.params, self.kernel.clock
        self.cans, self.explosions, self.reached, self.fired = self._cans(trial), {}, [], None
        self._index = {name: i for i, name in enumerate(self.cans)}
        self._opened, count = self.kernel.now, len(self.cans)
        self._closes = self._opened + max(1, clock.ticks(trial.duration)) if trial.duration else inf
        self._due, self._fires = np.full(count, inf), inf
        self._causes: list[str | None] = [None] * count
        self._standing = np.ones(count, bool)
        self._tapped: set[str] = set()
        for place, at, name in trial.scenes(self.cans):
            self._due[self._index[name]] = self._opened + clock.ticks(at)
            if place[-1] == "tap":
                self._tapped.add(name)
        if trial.script is not None:
            return
        rng = self.generator(f"trial/{index}")
        if trial.hidden is not None:
            self.reached = named(trial.hidden, self.cans)
        elif rng.random() < laws.hidden_prior:
            share = rng.random()
            self.reached = [name for name in self.cans if rng.random() < share]
        self._struck = [self._index[name] for name in self.reached if rng.random() < laws.hidden_power]
        fate = laws.draw(distances(self.cans), clock, rng)
        self._due, self._delays = self._opened + fate.spontaneous, fate.waves
        self._fires = self._opened + fate.hidden if self.reached else inf

    def _open(self, index: int) -> None:
        if index:
            self._lay_out(index)
        self.kernel.emit(TRIAL, given=True)
        self._set_alarm()

    def _step(self) -> None:
        now = self.kernel.now
        if now >= self._closes:
            self._close()
            return
        if self._fires == now:
            self._fires, self.fired = inf, self.kernel.time
            self.kernel.emit(HIDDEN)
            for index in self._struck:
                self._due[index], self._causes[index] = min(self._due[index], now), HIDDEN
        names = list(self.cans)
        for index in np.flatnonzero(self._standing & (self._due <= now)).tolist():
            self._explode(names[index], index)
        self._set_alarm()

    def _explode(self, name: str, index: int) -> None:
        self._standing[index], tapped = False, name in self._tapped
        self.explosions[name] = Explosion(self.kernel.time, tapped, None if tapped else self._causes[index])
        self.kernel.emit(name, forced=tapped)
        if self.trials[self.trial].script is None:
            arrivals = self.kernel.now + self._delays[index]
            # Along a row, waves arrive together but for rounding. The latest, from the nearest can, counts.
            for other in np.flatnonzero(
                self._standing & (arrivals <= self._due + 1) & (arrivals < inf)
            ).tolist():
                if self._causes[other] != HIDDEN:
                    self._due[other], self._causes[other] = min(self._due[other], arrivals[other]), name

    def _set_alarm(self) -> None:
        """Only the next thing to happen is on the agenda, since any explosion may change the rest."""
        soonest = self._due[self._standing].min(initial=self._fires) if self._standing.any() else inf
        if not self.trials[self.trial].duration:
            self._closes = inf if soonest <= LAST_TICK else self.kernel.now + self._lingering()
        self._alarm += 1
        if (tick := min(soonest, self._closes)) <= LAST_TICK:
            self.kernel.put(int(tick), partial(self._ring, self._alarm))

    def _lingering(self) -> int:
        """How long a trial goes on once nothing more is due: at least to the end of the frame."""
        rest = self.params.pause if self.trial + 1 < len(self.trials) else 0
        if self.setting.acted and self._standing.any():  # the agent gets a turn at the cans that are left
            rest += 2 * self.period
        return max(
            self.kernel.clock.ticks(rest), self._frame - (self.kernel.now - self._opened) % self._frame
        )

    def _ring(self, alarm: int) -> None:
        if alarm == self._alarm:
            self._step()

    def _close(self) -> None:
        if self.trial + 1 < len(self.trials):
            self._open(self.trial + 1)
        elif self.trials[self.trial].duration or (self.setting.acted and not self._standing.any()):
            self.finish()
        else:  # the cans that are left can still be tapped
            self._closes = inf
