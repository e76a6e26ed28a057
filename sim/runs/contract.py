"""Checks that a world and its agents keep the promises on which batches, replays and the window rely."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs import Beliefs
from whyworlds.core.errors import InputError, RunError
from whyworlds.core.events import Action, Event, is_hidden
from whyworlds.core.goals import EXPAND, GIVE_UP
from whyworlds.core.table import EventTable
from whyworlds.core.world import World
from whyworlds.loading.plugins import Plugins
from whyworlds.loading.scenario import Loadable, Scenario, load
from whyworlds.loading.source import Changes
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.stage import Stage

INTERRUPTIONS = 8


class ContractError(RunError):
    """A world or an agent broke a promise."""


class _Take:
    """One run of a scenario, with each world's events written down."""

    def __init__(self, scenario: Scenario, moments: Sequence[int] = (), reading: bool = False) -> None:
        self.simulation = Simulation(scenario)
        self.events: list[list[Event]] = [[] for _ in self.simulation.stages]
        for stage, events in zip(self.simulation.stages, self.events, strict=True):
            stage.kernel.subscribe(events.extend, hidden=True)
            if stage.actor:
                _vet_actions(stage.actor, stage.world)
        for tick in moments:
            if reading:
                self._report()
            self.simulation.advance(tick)
        self.simulation.run()
        self.agents = self._report()["agents"]

    def _report(self) -> Any:
        report = self.simulation.report()
        for name, agent in report["agents"].items():
            _as_json(agent, f"the beliefs and scores of agent '{name}'")
            report.graph(name)
        list(report.sections())
        return _as_json(report, "the world's truth")

    def require_same(self, other: "_Take", circumstance: str, advice: str) -> None:
        for ours, theirs, stage in zip(self.events, other.events, self.simulation.stages, strict=True):
            who = f"world '{stage.world.kind}'" + (
                f" or its agent '{stage.actor.briefing.name}'" if stage.actor else ""
            )
            _require(ours == theirs, f"The events of {who} differ {circumstance}. {advice}")
        for name, beliefs in self.agents.items():
            _require(
                beliefs == other.agents[name],
                f"The beliefs of agent '{name}' differ {circumstance}. {advice}",
            )


def check_contract(scenario: Loadable, *, set: Changes = (), plugins: Plugins = ()) -> None:
    """Run a scenario several ways, and raise `ContractError` for the first promise that is broken."""
    loaded = load(scenario, set=set, plugins=plugins)
    first = _Take(loaded)
    for stage, events in zip(first.simulation.stages, first.events, strict=True):
        _check_world(stage, events)
    first.require_same(
        _Take(loaded), "between two runs of one seed", "Draw random numbers only from self.rng."
    )
    end = max(stage.now for stage in first.simulation.stages)
    start = min((events[0].tick for events in first.events if events), default=0)
    moments = [start + (end - start) * part // INTERRUPTIONS for part in range(INTERRUPTIONS)]
    first.require_same(
        _Take(loaded, moments, reading=True),
        "when the run is paused and inspected",
        "believe(), truth() and scores() must change nothing and draw no random numbers.",
    )
    first.require_same(
        _Take(load(loaded.resolved())),
        "when the defaults are written out",
        "Parameters must mean the same after model_dump() as before.",
    )
    _check_bulk(loaded, first)


def _vet_actions(actor: Agent, world: World) -> None:
    """A plain run takes an agent at its word, so one could force the very effect that it should earn."""
    act = actor.act

    def vetted(now: int) -> Action | None:
        action = act(now)
        if isinstance(action, Action) and action.name not in (EXPAND, GIVE_UP):
            try:
                world.check(action)
            except InputError as error:
                who = f"Agent '{actor.briefing.name}'"
                raise ContractError(f"{who} does what world '{world.kind}' does not offer: {error}") from None
        return action

    actor.act = vetted  # type: ignore[method-assign]


def _check_world(stage: Stage, events: Sequence[Event]) -> None:
    world = f"world '{stage.world.kind}'"
    description = _as_json(asdict(stage.world.describe()), f"the description of {world}")
    for name in (*description["actions"], *description["senses"]):
        _require(not is_hidden(name), f"The description of {world} gives away the hidden '{name}'.")
    for event in events:
        _require(
            isinstance(event.name, str) and event.name != "", f"{event} of {world} needs a name, as text."
        )
        _require(event.hidden == is_hidden(event.name), f"{event} of {world}: hidden names start with '?'.")
        for value in (*(event.args or {}).values(), *([] if event.value is None else [event.value])):
            plain = type(value) is not bool and isinstance(value, int | float) and isfinite(value)
            _require(
                plain or isinstance(value, str), f"{event} of {world}: a value is text or a finite number."
            )


def _check_bulk(scenario: Scenario, live: _Take) -> None:
    """An observer that is handed the run as one table must end up as it did live."""
    stage = live.simulation.stages[0]
    table = EventTable.of((event for event in live.events[0] if not event.hidden), stage.kernel.clock)
    for name in () if stage.actor else stage.agents:
        agent = scenario.build_agent(name, scenario.build_world(live.simulation.seed))
        if len(table):
            agent.observe_table(table)
        replayed = _as_json(Beliefs(agent.believe(stage.now)).report(), f"the beliefs of agent '{name}'")
        _require(
            replayed.items() <= live.agents[name].items(),
            f"The beliefs of agent '{name}' differ when its events are replayed as a table. "
            "observe_table() must agree with observe(), and the agent may use nothing but its events.",
        )


def _as_json(data: Any, what: str) -> Any:
    try:
        return json.loads(json.dumps(data, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ContractError(f"Not all of {what} is plain JSON data with finite numbers: {error}.") from None


def _require(promise: bool, complaint: str) -> None:
    if not promise:
        raise ContractError(complaint)
