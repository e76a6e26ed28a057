"""What `learn --out` saves: the recording, and beside it the pictures, causes, check of fit and scenario."""

import json
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from whyworlds.core.beliefs.rules import Rules
from whyworlds.loading.scenario import Scenario
from whyworlds.loading.source import dump
from whyworlds.logs import export, held_out
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.diagram import graph
from whyworlds.logs.findings import Findings
from whyworlds.logs.histograms import histograms
from whyworlds.logs.replaying import replay_of, timeline_of
from whyworlds.logs.timeline import Timeline
from whyworlds.logs.wording import Wording
from whyworlds.runs.figures import png
from whyworlds.runs.recording import REPORT, SCENARIO, Recorder
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.spreadsheet import write_csv

LEARNED = "learned.yaml"
_BLOCK = 65_536


def learn_into(folder: Path, simulation: Simulation, notes: Sequence[str]) -> Findings:
    replay = replay_of(simulation)
    with Recorder(simulation, folder) as recorder:
        # The agent learns online, so what it believes on the way has not seen the held-out time.
        recorder.advance(cut := held_out.cut(replay.table, simulation.stage().end))
        earlier = simulation.beliefs(next(iter(simulation.agents))).find(Rules)
        findings = Findings(recorder.finish(), Wording.of(simulation.world), notes)
    if replay.row and earlier is not None:
        _save(findings, earlier, cut, timeline_of(simulation), folder)
    _amend(folder, findings, simulation.scenario)
    return findings


def _save(findings: Findings, earlier: Rules, cut: int, timeline: Timeline, folder: Path) -> None:
    """`earlier` is what was believed at tick `cut`. Its check on the time after that joins the findings."""
    assert findings.rules
    findings["held_out"] = held_out.check(Attribution(earlier.rules, timeline), cut, findings.wording)
    found = Attribution(findings.rules.rules, timeline)
    wording, (learner,) = findings.wording, findings["agents"]
    scenario = export.scenario(found, Path(findings["scenario"]).name, learner, bool(wording.origin))
    (folder / LEARNED).write_text(dump(scenario), encoding="utf-8")
    (folder / "held-out.json").write_text(json.dumps(findings["held_out"], indent=2) + "\n", encoding="utf-8")
    columns = ("time", "event", "value", "stream", "cause", "cause_time", "rule", "probability")
    write_csv(folder / "causes.csv", columns, _causes(findings, found))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # such a letter is drawn as a box
        (folder / "graph.png").write_bytes(png(graph(found.rules, wording)))
        (folder / "delays.png").write_bytes(png(histograms(found, wording)))


def _causes(findings: Findings, found: Attribution) -> Iterator[tuple[Any, ...]]:
    """Each event with its most likely cause. Rules are numbered as they are printed."""
    table, wording = found.timeline.table, findings.wording
    assert findings.rules
    ranks = [rank for rank, rule in enumerate(findings.rules.rules, 1) if not rule.implied]
    names = [" & ".join(rule.cause) for rule in found.rules]
    offsets = np.cumsum([0, *map(len, found.occasions)])
    ticks = np.concatenate([*(own.tick for own in found.occasions), table.tick[:1]])
    for start in range(0, len(table), _BLOCK):
        rows = slice(start, start + _BLOCK)
        rules = found.rule[rows]
        columns = (
            wording.moments(table.tick[rows]),
            wording.moments(ticks[offsets[rules] + found.occasion[rows]]),
            rules.tolist(),
            found.certainty[rows].astype(float).round(3).tolist(),
        )
        for event, time, cause_time, rule, certainty in zip(table[rows], *columns, strict=True):
            alone = "(set-up)" if event.given else "(forced)" if event.forced else "(background)"
            cause = (alone, None, None) if rule < 0 else (names[rule], cause_time, ranks[rule])
            yield time, event.name, event.value, event.stream, *cause, certainty


def _amend(folder: Path, findings: Findings, scenario: Scenario) -> None:
    """Bring the recording into line with what `learn` adds to a run."""
    (folder / REPORT).write_text(findings.json() + "\n", encoding="utf-8")
    # The log may have moved, or a data frame be gone, when this is run again. Its events are here.
    resolved = scenario.resolved() | {"world": {"kind": "log", "path": "."}}
    (folder / SCENARIO).write_text(dump(resolved), encoding="utf-8")
