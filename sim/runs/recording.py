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
from whyworlds.core.manifest import EVENTS, FORMAT, MANIFEST, RecordedTruth
from whyworlds.core.replay import Replay
from whyworlds.loading.source import dump
from whyworlds.runs.display import printable
from whyworlds.runs.output import file_name
from whyworlds.runs.report import Report
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.stage import Stage

if TYPE_CHECKING:
    import networkx as nx

    from whyworlds.core.table import EventTable

REPORT, SCENARIO = "report.json", "scenario.yaml"
EVERY_TICK = 100
GROWTH = 1.25
"""Beliefs are noted at each of the first ticks with events, then as their count grows by this factor."""
LOG_GROWTH = 4
"""The same for a long log, where each look at the beliefs can cost a whole fit."""
_ROUND_TRIP = 2**50
"""Past this, a time as a float may not give its tick back."""


def record(simulation: Simulation, folder: Path) -> Report:
    """Run a simulation that has not started yet to its end, and write all of it to an empty folder."""
    with Recorder(simulation, folder) as recorder:
        return recorder.finish()


class Recorder(ExitStack):
    """`record` in steps, for a caller who wants to look at the run on the way."""

    def __init__(self, simulation: Simulation, folder: Path) -> None:
        super().__init__()
        self._simulation, self._folder = simulation, folder
        self._beliefs = self._open("beliefs.jsonl")
        self._tracks = [
            _Track(stage, f"events-{file_name(next(iter(stage.agents)))}.jsonl" if index else EVENTS)
            for index, stage in enumerate(simulation.stages)
        ]
        for track in self._tracks:
            track.follow(self._open(track.name))
            self._note(track.stage)

    def advance(self, tick: int | None = None) -> None:
        """Run up to and including a tick, or to the end."""
        for track in self._tracks:
            while not track.stage.finished and (tick is None or track.stage.reached < tick):
                track.advance(tick)
                self._note(track.stage)

    def finish(self) -> Report:
        self.advance()
        simulation = self._simulation
        report, scenario = simulation.report(), simulation.scenario.resolved()
        manifest = {
            "format": FORMAT,
            "version": __version__,
            "seed": simulation.seed,
            "tick": simulation.clock.tick,
            "worlds": [track.entry(scenario["agents"]) for track in self._tracks],
        }
        interventions = [each.model_dump(exclude_none=True) for each in simulation.interventions]
        self._open(MANIFEST).write(json.dumps(manifest, indent=2) + "\n")
        self._open(SCENARIO).write(dump(scenario | {"seed": simulation.seed, "interventions": interventions}))
        self._open(REPORT).write(report.json() + "\n")
        _write_graphs(report, self._folder)
        return report

    def _open(self, name: str) -> TextIO:
        return self.enter_context((self._folder / name).open("w", encoding="utf-8"))

    def _note(self, stage: Stage) -> None:
        moment = {"time": stage.kernel.clock.time(stage.now), "events": stage.kernel.events}
        for name in stage.agents:
            beliefs = self._simulation.beliefs(name)
            row = moment | {"agent": name, "scores": beliefs.score(stage.world.truth())} | beliefs.report()
            self._beliefs.write(json.dumps(row, allow_nan=False) + "\n")


class _Track:
    """Writes the events of one copy of the world, and stops it whenever beliefs are due to be noted."""

    def __init__(self, stage: Stage, name: str) -> None:
        self.stage, self.name = stage, name
        self._description = asdict(stage.world.describe())  # as agents were told it; a goal may change later
        self._ticks, self._due = 0, 1.0

    def follow(self, file: TextIO) -> None:
        self.stage.kernel.subscribe(partial(self._write, file), hidden=True, bulk=partial(_write_table, file))

    def advance(self, limit: int | None) -> None:
        self._due = self._ticks + 1 if self._ticks < EVERY_TICK else self._ticks * GROWTH
        if isinstance(kernel := self.stage.kernel, Replay):
            # Rows that come in bulk cannot be paused among, but where they fall is known in advance.
            ticks = kernel.table.tick
            row = kernel.row if len(ticks) <= EVERY_TICK else max(LOG_GROWTH * kernel.row, EVERY_TICK)
            if row < len(ticks) - 1 and (limit is None or ticks[row] < limit):
                limit = int(ticks[row])
        self.stage.advance(limit)

    def entry(self, agents: dict[str, Any]) -> dict[str, Any]:
        """Its part of the manifest."""
        stage, truth = self.stage, self.stage.world.truth()
        known = RecordedTruth.model_validate(
            {name: getattr(truth, name) for name in RecordedTruth.model_fields}
        )
        return {
            "events": self.name,
            "agents": {name: agents[name] for name in stage.agents},
            "end": stage.kernel.clock.time(stage.now),
            "period": stage.world.period if stage.actor else None,
            "description": self._description,
            "truth": known.model_dump(by_alias=True, exclude_none=True),
        }

    def _write(self, file: TextIO, events: Sequence[Event]) -> None:
        for event in events:
            file.write(_line(event.tick, event.time, _fields(event), _field("stream", event.stream)))
        self._ticks += 1
        if self._ticks >= self._due:
            self.stage.pause()


def _write_table(file: TextIO, table: "EventTable") -> None:
    shared = {code: _fields(table.types[code]) for code in set(table.type.tolist())}
    streams = {code: _field("stream", table.streams[code]) for code in set(table.stream.tolist())}
    rate, columns = table.clock.rate, (table.tick, table.type, table.stream, table.number)
    for tick, code, stream, number in zip(*(column.tolist() for column in columns), strict=True):
        fields = f'{shared[code]}, "value": {number!r}' if number == number else shared[code]
        file.write(_line(tick, tick / rate, fields, streams[stream]))


def _line(tick: int, time: float, fields: str, stream: str) -> str:
    exact = f', "tick": {tick}' if abs(tick) > _ROUND_TRIP else ""
    return f'{{"time": {float(time)!r}{fields}{stream}{exact}}}\n'


def _fields(event: Event) -> str:
    """All but its time and its stream."""
    row: dict[str, Any] = {"event": event.name}
    if event.value is not None:
        row["value"] = event.value
    if event.args is not None:
        row["args"] = dict(event.args)
    row.update((key, value) for key, value in zip(Event._fields[6:], event[6:], strict=True) if value)
    return ", " + json.dumps(row)[1:-1]


def _field(key: str, text: str) -> str:
    return f', "{key}": {json.dumps(text)}' if text else ""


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
