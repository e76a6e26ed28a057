"""Writes a run to a folder, from which the `log` world can replay it."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from whyworlds import __version__
from whyworlds.core.events import Event, is_hidden
from whyworlds.loading.scenario import FORMAT
from whyworlds.loading.source import dump
from whyworlds.runs.display import printable
from whyworlds.runs.output import file_name
from whyworlds.runs.report import Report
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.stage import Stage

if TYPE_CHECKING:
    import networkx as nx

EVERY_TICK = 100
GROWTH = 1.25
"""Beliefs are noted at each of the first ticks with events, then as their count grows by this factor."""


def record(simulation: Simulation, folder: Path) -> Report:
    """Run a simulation that has not started yet to its end, and write all of it to an empty folder."""
    worlds = []
    with ExitStack() as files:
        history = files.enter_context((folder / "beliefs.jsonl").open("w", encoding="utf-8"))
        for index, stage in enumerate(simulation.stages):
            name = f"events-{file_name(next(iter(stage.agents)))}.jsonl" if index else "events.jsonl"
            file = files.enter_context((folder / name).open("w", encoding="utf-8"))
            stage.kernel.subscribe(partial(_write_events, file), hidden=True)
            _run_noting_beliefs(simulation, stage, history)
            description = asdict(stage.world.describe())
            end = simulation.clock.time(stage.now)
            worlds.append({"events": name, "agents": [*stage.agents], "end": end, "description": description})
    report = simulation.report()
    manifest = {"format": FORMAT, "version": __version__, "tick": simulation.clock.tick, "worlds": worlds}
    interventions = [each.model_dump(exclude_none=True) for each in simulation.interventions]
    scenario = simulation.scenario.resolved() | {"seed": simulation.seed, "interventions": interventions}
    (folder / "recording.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    (folder / "scenario.yaml").write_text(dump(scenario), encoding="utf-8")
    (folder / "report.json").write_text(report.json() + "\n", encoding="utf-8")
    _write_graphs(report, folder)
    return report


def _write_events(file: TextIO, events: Sequence[Event]) -> None:
    for event in events:
        row: dict[str, Any] = {"time": event.time, "event": event.name}
        if event.value is not None:
            row["value"] = event.value
        row.update((key, value) for key, value in zip(Event._fields[4:], event[4:], strict=True) if value)
        file.write(json.dumps(row) + "\n")


def _run_noting_beliefs(simulation: Simulation, stage: Stage, history: TextIO) -> None:
    ticks, due = 0, 1.0

    def count(_: Sequence[Event]) -> None:
        nonlocal ticks
        ticks += 1
        if ticks >= due:
            stage.pause()

    def note() -> None:
        for name in stage.agents:
            moment = {"time": simulation.clock.time(stage.now), "events": stage.kernel.events, "agent": name}
            beliefs = simulation.beliefs(name)
            row = moment | {"scores": beliefs.score(stage.world.truth())} | beliefs.report()
            history.write(json.dumps(row, allow_nan=False) + "\n")

    stage.kernel.subscribe(count)
    note()
    while not stage.finished:
        stage.advance()
        note()
        due = ticks + 1 if ticks < EVERY_TICK else ticks * GROWTH


def _write_graphs(report: Report, folder: Path) -> None:
    import networkx as nx

    for name in report.beliefs:
        write_graphml(report.graph(name), folder / f"graph-{file_name(name)}.graphml")
    if report.truth.edges is not None:
        truth: nx.DiGraph[str] = nx.DiGraph(list(report.truth.edges))
        nx.set_node_attributes(truth, {node: is_hidden(node) for node in truth}, "hidden")
        write_graphml(truth, folder / "truth.graphml")


def write_graphml(graph: "nx.DiGraph[str]", path: Path) -> None:
    import networkx as nx

    safe = nx.relabel_nodes(graph, printable)  # XML has no way to hold control characters
    safe.graph["format"] = FORMAT
    for *_, attributes in safe.edges(data=True):
        attributes.update(
            (key, printable(value)) for key, value in attributes.items() if isinstance(value, str)
        )
    nx.write_graphml_xml(safe, path)
