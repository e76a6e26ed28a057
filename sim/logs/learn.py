"""Finds what causes what in a log."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from whyworlds.core.agent import AGENTS
from whyworlds.core.errors import InputError, suggest
from whyworlds.core.events import is_hidden
from whyworlds.core.manifest import Manifest
from whyworlds.loading.plugins import Plugins, plug_in
from whyworlds.loading.scenario import Scenario
from whyworlds.loading.source import Changes, Source
from whyworlds.logs.findings import Findings
from whyworlds.logs.replaying import Columns, Log, log_world, replay_of
from whyworlds.logs.wording import Wording
from whyworlds.runs.output import new_folder
from whyworlds.runs.progress import progress
from whyworlds.runs.simulation import Simulation

Edges = Iterable[str | Sequence[str]]
"""Each as `A:B`, or as a pair."""


def learn(
    log: Log,
    agent: str = "statistical",
    *,
    time: Columns = None,
    event: Columns = None,
    value: Columns = None,
    stream: Columns = None,
    end: Columns = None,
    categories: Columns = None,
    require: Edges = (),
    forbid: Edges = (),
    set: Changes = (),
    out: str | PathLike[str] | None = None,
    plugins: Plugins = (),
) -> Findings:
    """Replay a log, a recording or a data frame to an agent, and report what it came to believe."""
    plug_in(plugins)
    options = {"time": time, "event": event, "value": value, "stream": stream, "end": end}
    name, world = log_world(log, options | {"categories": categories})
    scenario, notes = _scenario(name, world, agent, set)
    edges = {"require": require, "forbid": forbid}
    edges = {key: [given] if isinstance(given, str) else list(given) for key, given in edges.items() if given}
    with nullcontext() if out is None else new_folder(out) as folder:
        with progress("Reading", None):
            simulation = _constrained(scenario, edges)
        replay = replay_of(simulation)
        with progress("Learning", len(replay.table)) as advance:
            replay.subscribe(lambda events: advance(len(events)), bulk=lambda rows: advance(len(rows)))
            if folder is None:
                return Findings(simulation.run().report(), Wording.of(simulation.world), notes)
            from whyworlds.logs.outputs import learn_into

            return learn_into(folder, simulation, notes)


def _scenario(name: str, world: dict[str, Any], agent: str, changes: Changes) -> tuple[Scenario, list[str]]:
    """With notes. In a recording that had such an agent, it replays what that agent saw, to its like."""
    path = Path(world["path"]) if "path" in world else None
    manifest = Manifest.of(path) if path else None
    seen = (
        [(key, own, each) for each in manifest.worlds for key, own in each.agents.items()] if manifest else []
    )
    alike = [one for one in seen if one[0] == agent] or [one for one in seen if one[1].get("kind") == agent]
    if not (path and manifest and alike):
        if "theory" in AGENTS.find(agent).Params.model_fields:
            world = world | {
                "duplicates": "keep"
            }  # to a theory, two effects at once are a sign of two causes
        source = Source({"world": world, "agents": {agent: {"kind": agent}}}, name).change(changes)
        return Scenario.of(name, _alone(source, agent, agent)), []
    key, own, recorded = alike[0]
    events = path / recorded.events if path.is_dir() else path
    data = {"seed": manifest.seed, "world": world | {"path": str(events)}, "agents": {agent: own}}
    # It keeps its name while it runs, since its random numbers go by that.
    source = _alone(Source(data, name).change(changes), agent, key)
    return Scenario.of(name, source), [f"The agent has the parameters that '{key}' had in the recording."]


def _alone(source: Source, agent: str, name: str) -> Source:
    """The source with its one agent under this name."""
    if not isinstance(agents := source.data["agents"], dict) or [*agents] != [agent]:
        raise InputError(
            "there is one agent only", f"Set its parameters as agents.{agent}.NAME.", where="--set"
        )
    return replace(source, data=source.data | {"agents": {name: agents[agent]}})


def _constrained(scenario: Scenario, edges: Mapping[str, Edges]) -> Simulation:
    """The simulation, with the edges that are required or forbidden among the agent's parameters."""
    if not edges:
        return Simulation(scenario)
    (agent, spec), *_ = scenario.agents.items()
    ways = {key: [_ways(edge, key) for edge in given] for key, given in edges.items()}
    for key in ways:
        if key not in spec.cls.Params.model_fields:
            raise InputError(
                f"the agent '{spec.cls.kind}' cannot {key} edges", "Leave it out.", where=f"--{key}"
            )
    # Names may have colons of their own. Only then must the log be read first, to see where A:B parts.
    unclear = any(len(each) > 1 for given in ways.values() for each in given)
    known = _names(Simulation(scenario)) if unclear else set()
    pairs = {
        key: [max(each, key=lambda pair: len(known.intersection(pair))) for each in given]
        for key, given in ways.items()
    }
    simulation = Simulation(
        scenario.change({"agents": {agent: scenario.source.data["agents"][agent] | pairs}})
    )
    names = sorted(_names(simulation))
    for key, given in pairs.items():
        for name in (name for pair in given for name in pair if not (name in names or is_hidden(name))):
            raise InputError(f"the log has no event '{name}'", suggest(name, names), where=f"--{key}")
    return simulation


def _names(simulation: Simulation) -> set[str]:
    return {name for event in replay_of(simulation).table.types for name in (event.label, event.name)}


def _ways(edge: str | Sequence[str], key: str) -> list[list[str]]:
    """Each cause and effect that an edge could mean."""
    if isinstance(edge, str):
        ways = [[edge[:at].strip(), edge[at + 1 :].strip()] for at, sign in enumerate(edge) if sign == ":"]
    else:
        ways = [[*map(str, edge)]]
    if ways := [way for way in ways if len(way) == 2 and all(way)]:
        return ways
    raise InputError("this is not CAUSE:EFFECT", "Write, say, press:lamp=on.", where=f"--{key} {edge}")
