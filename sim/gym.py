"""Every world that takes actions, as a Gymnasium environment: `whyworlds.gym:whyworlds/crawler-v0`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.conditions import show_test
from whyworlds.core.errors import InputError, missing_extra
from whyworlds.core.events import Action, Event, Value
from whyworlds.core.goals import Reach, Referee, Senses
from whyworlds.core.world import WORLDS
from whyworlds.loading.scenario import Loadable, load
from whyworlds.runs.stage import Stage

try:
    import gymnasium
except ImportError:
    raise missing_extra("gym", "The Gymnasium adapter") from None

Observation = NDArray[np.float32]
WAIT = "(wait)"
FREE_PLAY = 200
"""The steps in an episode of a registered world that sets no goal."""


class _Puppet(Agent):
    """Stands in the world for the agent outside."""

    acts = True

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(Agent.Params(), briefing)
        self.seen: list[Event] = []
        self.choice: Action | None = None

    def observe(self, events: Sequence[Event]) -> None:
        self.seen += events

    def act(self, now: int) -> Action | None:
        return self.choice


class WorldEnv(gymnasium.Env[Observation, np.int64]):
    """A scenario's world, with its parameters changed by keyword. `actions` and `features` name the spaces.

    A world with a goal rewards as it does the bundled baselines. One without gives no reward, lets the agent
    wait, and shows how often each event happened during the step.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012
    _senses: Senses
    _events: list[Event]
    _between_episodes: bool

    def __init__(self, scenario: Loadable, render_mode: str | None = None, **params: Any) -> None:
        self.render_mode = render_mode
        self.scenario = load(scenario, set={f"world.{name}": value for name, value in params.items()})
        self._open(self.scenario.outline.seed)
        description, domains = self.stage.world.describe(), self.stage.world.truth().domains
        if not description.actions:
            raise InputError(
                f"the world '{self.stage.world.kind}' takes no actions here", "Use a live world."
            )
        self.actions = [*description.actions, *[WAIT] * (description.goal is None)]
        self._counted = [] if description.goal else list(description.actions)
        self._columns: list[tuple[str, str | None]] = []
        for name in description.senses:
            values = domains.get(name) or [self._senses.get(name, 0)]
            categories = {"true" if value == "false" else value for value in values if isinstance(value, str)}
            self._columns += [(name, category) for category in sorted(categories)] or [(name, None)]
        self.features = [
            *(name if category is None else show_test(name, category) for name, category in self._columns),
            *(f"goal {name}" for name in self._target()),
            *(f"count of {label}" for label in self._counted),
        ]
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        largest = float(np.finfo(np.float32).max)
        self.observation_space = gymnasium.spaces.Box(-largest, largest, (len(self.features),))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Go on to the world's next episode if one has just opened; otherwise make the world anew."""
        super().reset(seed=seed)
        if seed is None and self._between_episodes and self._referee and not self.stage.finished:
            self._senses, self._events, self._between_episodes = self._referee.senses, [], False
        else:
            self._open(int(self.np_random.integers(2**32)) if seed is None else seed)
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.actions):
            raise InputError(f"there is no action {action}", f"Give one from 0 to {len(self.actions) - 1}.")
        name = self.actions[action]
        self._puppet.choice = None if name == WAIT else Action(name)
        reward, reached = self._turn()
        cut_short = (self._between_episodes or self.stage.finished) and not reached
        return self._observation(), reward, reached, cut_short, self._info()

    def render(self) -> Any:
        """The last step in words, as for a language model."""
        if self.render_mode is None:
            return None
        senses = ", ".join(show_test(name, value) for name, value in self._senses.items())
        happened = ", ".join(event.label for event in self._events if not event.given)
        lines = {"Happened": happened, "Senses": senses, "Actions": ", ".join(self.actions)}
        return "\n".join(f"{heading}: {text or 'none'}" for heading, text in lines.items())

    def _open(self, seed: int) -> None:
        world = self.scenario.build_world(seed, acted=True)
        description, clock = world.describe(), world.kernel.clock
        self._puppet = _Puppet(Briefing("gym", description, clock, seed))
        self.stage = Stage(world, {"gym": self._puppet}, max_events=sys.maxsize)
        for intervention in self.scenario.outline.interventions:
            self.stage.intervene(intervention.action, clock.ticks(intervention.at))
        self._referee = Referee(description.goal) if description.goal else None
        self._period = max(1, clock.ticks(world.period))
        self._senses = {}
        self._turn()

    def _turn(self) -> tuple[float, bool]:
        """Run up to the next turn. Gives the reward, and whether the goal was met."""
        self.stage.advance(self.stage.reached + self._period)
        self._events, self._puppet.seen = self._puppet.seen, []
        if self._referee is None:
            readings = {
                event.variable or event.name: event.value for event in self._events if event.value is not None
            }
            self._senses, self._between_episodes = {**self._senses, **readings}, False
            return 0.0, False
        turn = self._referee.judge(self._events)
        self._senses, self._between_episodes = turn.after, turn.ended
        return turn.reward, turn.reached

    def _target(self) -> dict[str, float]:
        return self._referee.goal.near if self._referee and isinstance(self._referee.goal, Reach) else {}

    def _observation(self) -> Observation:
        def reading(value: Value | None, category: str | None) -> float:
            return value == category if category else 0 if value is None or isinstance(value, str) else value

        labels = [event.label for event in self._events if not event.given]
        readings = (reading(self._senses.get(name), category) for name, category in self._columns)
        return np.array([*readings, *self._target().values(), *map(labels.count, self._counted)], np.float32)

    def _info(self) -> dict[str, Any]:
        return {"senses": dict(self._senses), "events": [event._asdict() for event in self._events]}


def register() -> None:
    """Register each known world that takes actions under its defaults. Call it again after defining one."""
    for kind in WORLDS.all():
        scenario, name = {"world": {"kind": kind}}, f"whyworlds/{kind}-v0"
        with suppress(InputError):  # it cannot run on defaults alone, as a log cannot
            description = load(scenario).build_world(0, acted=True).describe()
            if description.actions and name not in gymnasium.registry:
                steps = None if description.goal else FREE_PLAY
                gymnasium.register(
                    name, f"{__name__}:WorldEnv", max_episode_steps=steps, kwargs={"scenario": scenario}
                )


register()
