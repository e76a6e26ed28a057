"""What `learn` prints, and what it saves beside the recording."""

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from whyworlds.core.beliefs import Section
from whyworlds.core.beliefs.rules import Rules
from whyworlds.loading.source import dump
from whyworlds.logs import export, held_out
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.diagram import graph
from whyworlds.logs.histograms import histograms
from whyworlds.logs.timeline import Timeline
from whyworlds.logs.wording import Wording, listing
from whyworlds.runs.figures import png
from whyworlds.runs.report import Report
from whyworlds.runs.spreadsheet import write_csv

LEARNED = "learned.yaml"
_BLOCK = 65_536


class Findings(Report):
    """A report with one agent, named after its kind, and `notes` on how the log was read."""

    def __init__(self, report: Report, wording: Wording, notes: Sequence[str]) -> None:
        notes = [*report.truth.notes, *notes]
        truth = {key: value for key, value in report["truth"].items() if key != "notes"}
        (agent,), (beliefs,) = report["agents"].values(), report.beliefs.values()
        data = {**report, "agents": {agent["kind"]: agent}, "truth": truth, "notes": notes}
        super().__init__(data, report.title, {agent["kind"]: beliefs}, replace(report.truth, notes=()))
        self.wording = wording
        self.rules = beliefs.find(Rules)

    def sections(self) -> Iterator[Section]:
        yield Section("How the log was read", (), [[note] for note in self["notes"]])
        if self.rules is None:
            yield from super().sections()
            return
        lines = []
        verdicts = self.rules.verdicts(self.truth)
        for rank, (rule, verdict) in enumerate(zip(self.rules.rules, verdicts, strict=True), 1):
            figures = {"support": rule.support, "evidence": rule.evidence}
            facts = [f"{name} {number:,.0f}" for name, number in figures.items() if number is not None]
            aside = ", ".join(filter(None, [*facts, verdict]))
            lines.append([f"{rank}. {self.wording.sentence(rule)}", *[f"[{aside}]"] * bool(aside)])
        nothing = [["None: the log shows no event to depend on another."]]
        yield Section(f"Rules from {self['events']:,} events, strongest first", (), lines or nothing)
        (agent,) = self["agents"].values()
        if bursts := [burst["event"] for burst in agent.get("bursts", ())]:
            yield Section("Events that come in bursts, which makes no rule", (), [[listing(bursts)]])
        if "held_out" in self:
            yield from held_out.sections(self["held_out"])


def save(findings: Findings, earlier: Rules, cut: int, timeline: Timeline, folder: Path) -> None:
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
