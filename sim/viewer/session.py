"""One simulation, with everything that the window keeps about it."""

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from time import perf_counter
from typing import Any, NamedTuple

from whyworlds.core.events import Event
from whyworlds.loading.scenario import Intervention, Scenario
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.stage import Stage
from whyworlds.viewer.board import Board
from whyworlds.viewer.drawing import Drawing, drawing_for
from whyworlds.viewer.mind import Mind
from whyworlds.viewer.panels.panel import Reading
from whyworlds.viewer.tape import Tape

STOPS = 60
"""How often a leap through time stops to read beliefs, so that they have a history."""
PATIENCE = 0.7
"""The seconds that a leap may spend on those readings: a third at its start, and the rest evenly."""
REST, LONG_REST = 3, 8
"""An agent is left alone for this many times as long as a reading takes; longer if that stalls the world."""
SILENCE = 0.08
"""The least seconds between readings while nothing happens."""


class Take(NamedTuple):
    """All that it takes to play a session again."""

    scenario: Scenario
    seed: int | None = None
    interventions: tuple[Intervention, ...] = ()
    """Those made with the mouse."""

    def simulation(self) -> Simulation:
        simulation = Simulation(self.scenario, self.seed)
        for each in self.interventions:
            simulation.intervene(each.do, each.args, at=each.at)
        return simulation


class Scene:
    """One copy of the world, as it is shown."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.tape = Tape()
        self.drawing: Drawing[Any] = (drawing_for(type(stage.world)) or Board)(stage.world)
        stage.kernel.subscribe(self.tape.observe, hidden=True)
        stage.kernel.subscribe(self.drawing.observe, hidden=True)


class Session:
    """`advance` and `think` may run on another thread; `collect` hands their readings to the minds."""

    def __init__(self, take: Take, interrupted: Callable[[], bool] = bool) -> None:
        self.simulation = take.simulation()
        self.scenes = [Scene(stage) for stage in self.simulation.stages]
        self.minds = {name: Mind(name, agent.kind) for name, agent in self.simulation.agents.items()}
        self.followed = list(self.minds)
        """The agents whose beliefs are read."""
        self.tick = min(stage.reached for stage in self.simulation.stages)
        """How far every copy of the world has run."""
        self.horizon = self.tick + 1.0
        """Nothing happens before this tick."""
        self._interrupted = interrupted
        self._readings: deque[tuple[str, Reading]] = deque()
        self._read: dict[str, tuple[int, int, float, float]] = {}
        for stage in self.simulation.stages:
            stage.kernel.subscribe(self._heed, hidden=True)

    @property
    def take(self) -> Take:
        scenario = self.simulation.scenario
        made = self.simulation.interventions[len(scenario.outline.interventions) :]
        return Take(scenario, self.simulation.seed, tuple(made))

    @property
    def now(self) -> int:
        return max(stage.now for stage in self.simulation.stages)

    @property
    def open(self) -> bool:
        """Whether an intervention could still happen. A world that has merely run dry can be woken."""
        return any(
            not stage.finished or (stage.end is None and not stage.actor and not stage.world.finished)
            for stage in self.simulation.stages
        )

    def scene(self, agent: str | None) -> Scene:
        return self.scenes[self.simulation.stages.index(self.simulation.stage(agent))]

    def advance(self, tick: int) -> None:
        self.simulation.advance(tick)
        if not self._interrupted():
            self.tick = max(self.tick, tick)
        self.horizon = min(stage.next_tick for stage in self.simulation.stages)

    def leap(self, tick: int) -> None:
        """Advance a long way, stopping at the first events and at even steps."""
        start, stops, spent = self.tick, 0, 0.0
        stride = max(1, (tick - start) // STOPS)
        while self.tick < tick and not self._interrupted():
            self.advance(int(min(tick, self.tick + stride, self.horizon if stops < STOPS else inf)))
            stops, began = stops + 1, perf_counter()
            if spent < PATIENCE * (1 + 2 * (self.tick - start) / (tick - start)) / 3:
                self.think(eagerly=True)
                spent += perf_counter() - began

    def think(self, eagerly: bool, lull: float = inf) -> None:
        """Read the beliefs that are out of date: all of them, or those of the agents who have rested.

        The world stands still if a reading outlasts the `lull`, the seconds until its next event.
        """
        for name in self.followed:
            stage = self.simulation.stage(name)
            now, events, ended, cost = self._read.get(name, (None, None, 0.0, 0.0))
            quiet, began = events == stage.kernel.events, perf_counter()
            rested = began - ended >= max((REST if cost < lull else LONG_REST) * cost, SILENCE * quiet)
            if not (quiet and now == stage.now) and (eagerly or rested):
                scores = stage.world.scores() if stage.actor else {}
                time = self.simulation.clock.time(stage.now)
                ticks = self.scene(name).tape.ticks
                skipped = now is not None and len(ticks) > 1 and ticks[0] > now
                reading = Reading(time, self.simulation.beliefs(name), stage.world.truth(), scores, skipped)
                self._readings.append((name, reading))
                self._read[name] = stage.now, stage.kernel.events, perf_counter(), perf_counter() - began

    def collect(self) -> None:
        while self._readings:
            name, reading = self._readings.popleft()
            self.minds[name].note(reading)

    def _heed(self, _: Sequence[Event]) -> None:
        if self._interrupted():
            self.simulation.pause()
