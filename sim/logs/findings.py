"""What `learn` reports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from whyworlds.core.beliefs import Section
from whyworlds.core.beliefs.rules import Rules
from whyworlds.logs import held_out
from whyworlds.logs.wording import Wording, listing
from whyworlds.runs.report import Report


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
