"""A run that can be stepped, paused, intervened on and inspected."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs import Beliefs
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action, Value
from whyworlds.core.kernel import Subscriber
from whyworlds.loading.expect import verdicts
from whyworlds.loading.scenario import FORMAT, Intervention, Loadable, Scenario, load
from whyworlds.runs.report import Report, truth_report
from whyworlds.runs.stage import Stage


class Simulation:
    """Observers share the first of the `stages`; each acting agent has one of its own."""

    def __init__(self, scenario: Loadable, seed: int | None = None) -> None:
        self.scenario = scenario if isinstance(scenario, Scenario) else load(scenario)
        outline = self.scenario.outline
        if seed is not None and seed < 0:
            raise InputError(f"the seed is {seed}", "Give a whole number, zero or more.")
        self.seed = outline.seed if seed is None else seed
        observers = [name for name, spec in self.scenario.agents.items() if not spec.cls.acts]
        actors = [name for name, spec in self.scenario.agents.items() if spec.cls.acts]
        self.stages = [self._stage(observers, acted=False)] if observers or not actors else []
        self.stages += [self._stage([name], acted=True) for name in actors]
        self.world = self.stages[0].world
        self.clock = self.world.kernel.clock
        self.interventions: list[Intervention] = []
        """The scenario's, and then those made since: with the seed, all that a replay needs."""
        self._paused = False
        for intervention in outline.interventions:
            self._schedule(intervention)

    @property
    def agents(self) -> dict[str, Agent]:
        return {name: self.stage(name).agents[name] for name in self.scenario.agents}

    @property
    def time(self) -> float:
        return self.clock.time(max(stage.now for stage in self.stages))

    @property
    def finished(self) -> bool:
        return all(stage.finished for stage in self.stages)

    def stage(self, agent: str | None = None) -> Stage:
        """The copy of the world that this agent is in."""
        if agent is not None:
            require_known(agent, self.scenario.agents, "agent")
        return next(stage for stage in self.stages if agent is None or agent in stage.agents)

    def subscribe(
        self,
        subscriber: Subscriber,
        names: Iterable[str] | None = None,
        *,
        hidden: bool = False,
        agent: str | None = None,
    ) -> None:
        """Call `subscriber` with each tick's events in that agent's world: all, or those of some names."""
        self.stage(agent).kernel.subscribe(subscriber, names, hidden=hidden)

    def run(self, until: float | None = None) -> "Simulation":
        """Run to the end, or up to and including a time, unless a subscriber pauses first."""
        self.advance(None if until is None else self.clock.ticks(until))
        return self

    def advance(self, tick: int | None) -> None:
        """`run`, in ticks."""
        self._paused = False
        for stage in self.stages:
            if not self._paused:
                stage.advance(tick)

    def step(self) -> bool:
        """Run the next tick that has something in it. False, once there is none."""
        tick = min(stage.next_tick for stage in self.stages)
        self.advance(None if tick == inf else int(tick))
        return tick != inf

    def pause(self) -> None:
        """From a subscriber: make `run` return when this tick closes."""
        self._paused = True
        for stage in self.stages:
            stage.pause()

    def intervene(self, do: str, args: Mapping[str, Value] | None = None, *, at: float | None = None) -> None:
        """Force an action in every copy of the world, at the next tick or at a later time."""
        self.world.check(Action(do, args))
        soonest = max(0, *(max(stage.reached, stage.kernel.closed) + 1 for stage in self.stages))
        tick = soonest if at is None else self.clock.ticks(at)
        if tick < soonest:
            raise InputError(f"time {at} has passed", "Leave `at` out, or give a later time.")
        self._schedule(
            Intervention(at=self.clock.time(tick), do=do, args=dict(args) if args else None, live=True)
        )

    def beliefs(self, agent: str) -> Beliefs:
        """What an agent believes now. Asking changes nothing."""
        return self.stage(agent).beliefs(agent)

    def scores(self) -> dict[str, dict[str, float]]:
        """Each agent's scores now, without the cost of a whole report."""
        scores = {}
        for stage in self.stages:
            truth = stage.world.truth()
            for name in stage.agents:
                scores[name] = stage.score(stage.beliefs(name), truth)
        return scores

    def report(self) -> Report:
        beliefs = {name: self.beliefs(name) for name in self.scenario.agents}
        truths = {stage: stage.world.truth() for stage in self.stages}
        agents: dict[str, Any] = {}
        for name, held in beliefs.items():
            stage = self.stage(name)
            scores = stage.score(held, truths[stage])
            agents[name] = {"kind": stage.agents[name].kind, "scores": scores, **held.report()}
        data = {
            "format": FORMAT,
            "scenario": self.scenario.name,
            "seed": self.seed,
            "events": sum(stage.kernel.events for stage in self.stages),
            "time": self.time,
            "agents": agents,
            "truth": truth_report(truths[self.stages[0]]),
        }
        if expect := self.scenario.outline.expect:
            data["expect"] = verdicts(expect, data)
        return Report(data, self.scenario.outline.title, beliefs, truths[self.stages[0]])

    def _stage(self, names: list[str], acted: bool) -> Stage:
        world = self.scenario.build_world(self.seed, acted)
        agents = {name: self.scenario.build_agent(name, world) for name in names}
        return Stage(world, agents, self.scenario.outline.max_events)

    def _schedule(self, intervention: Intervention) -> None:
        self.interventions.append(intervention)
        for stage in self.stages:
            stage.intervene(intervention.action, self.clock.ticks(intervention.at))
