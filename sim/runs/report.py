"""The result of a run: JSON data that also knows how to show itself."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from whyworlds.core.beliefs import Beliefs, Section
from whyworlds.core.errors import require_known
from whyworlds.core.world import Truth
from whyworlds.runs.result import Result

if TYPE_CHECKING:
    import networkx as nx


class Report(Result):
    """The same keys as `--json` prints."""

    def __init__(
        self, data: Mapping[str, Any], title: str, beliefs: Mapping[str, Beliefs], truth: Truth
    ) -> None:
        super().__init__(data)
        self.title, self.beliefs, self.truth = title, beliefs, truth

    @property
    def passed(self) -> bool:
        """Whether every `expect` held."""
        return all(verdict["passed"] for verdict in self.get("expect", ()))

    def graph(self, agent: str | None = None) -> "nx.DiGraph[str]":
        """The causal graph that an agent believes in; the first agent's, unless one is named."""
        agent = next(iter(self.beliefs), "") if agent is None else agent
        require_known(agent, self.beliefs, "agent")
        return self.beliefs[agent].graph()

    def sections(self) -> Iterator[Section]:
        events = "1 event" if self["events"] == 1 else f"{self['events']:,} events"
        summary = f"{events} up to time {self['time']:.10g}, seed {self['seed']}"
        yield Section(self.title or self["scenario"], (), [[summary]])
        if lines := truth_lines(self.truth):
            yield Section("World", (), [[line] for line in lines])
        for name, beliefs in self.beliefs.items():
            agent = self["agents"][name]
            label = name if name == agent["kind"] else f"{name} ({agent['kind']})"
            for section in beliefs.sections(self.truth):
                yield section._replace(title=f"{label}: {section.title}")
            if scores := agent["scores"]:
                yield Section(
                    f"{label}: Scores", (), [[", ".join(f"{k} {v:.6g}" for k, v in scores.items())]]
                )
        if checks := self.get("expect"):
            failed = [
                [f"FAILED {c['path']}: expected {c['expected']}; {c['why']}"]
                for c in checks
                if not c["passed"]
            ]
            yield Section(
                "Expectations", (), [*failed, [f"{len(checks) - len(failed)} of {len(checks)} met"]]
            )


def truth_report(truth: Truth) -> dict[str, Any]:
    known = {
        "edges": None if truth.edges is None else [list(edge) for edge in truth.edges],
        "rules": None if truth.rules is None else [rule.report() for rule in truth.rules],
        "explanation": truth.explanation,
        "notes": list(truth.notes) or None,
    }
    return {key: value for key, value in known.items() if value is not None}


def truth_lines(truth: Truth) -> list[str]:
    lines = list(truth.notes)
    if truth.rules is not None:
        lines += [f"True rule: {rule}" for rule in truth.rules] or ["No rule is in force."]
    elif truth.edges is not None:
        lines.append(f"True causes: {', '.join(f'{c} -> {e}' for c, e in truth.edges) or 'none'}")
    if truth.explanation:
        lines.append(f"True explanation: {truth.explanation}")
    return lines
