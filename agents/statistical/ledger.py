"""What is kept of the events that have been forgotten: each rule's running totals."""

from collections import Counter
from dataclasses import dataclass, field, replace

from whyworlds.agents.statistical.arrays import TINY
from whyworlds.agents.statistical.findings import Finding, Findings
from whyworlds.core.events import is_hidden

CONTRADICTED = 50.0
"""A rule is dropped once it has failed to earn this much evidence, or as much as it ever had."""


@dataclass(frozen=True)
class Entry:
    finding: Finding
    occasions: int
    """How often its rarest event has come while the rule was being found."""
    missed: float = 0
    """The evidence that it should have earned since then."""


@dataclass(frozen=True)
class Ledger:
    entries: tuple[Entry, ...] = ()
    background: dict[str, float] = field(default_factory=dict)
    exposure: float = 0

    def updated(self, found: Findings, counts: Counter[str]) -> "Ledger":
        """After a further stretch of events, in which each type came so many times."""
        earlier: dict[object, list[Entry]] = {}
        for entry in self.entries:
            earlier.setdefault(entry.finding.key, []).append(entry)
        entries = []
        for finding in found.rules:
            entry, rivals = Entry(finding, _occasions(finding, counts)), earlier.get(finding.key, [])
            if same := next((old for old in rivals if finding.continues(old.finding)), None):
                rivals.remove(same)
                entry = Entry(finding.pooled(same.finding), entry.occasions + same.occasions)
            entries.append(entry)
        renewed = {finding.key for finding in found.rules}
        for old in (old for key, rivals in earlier.items() if key not in renewed for old in rivals):
            missed = old.missed + old.finding.evidence * _occasions(old.finding, counts) / max(
                old.occasions, 1
            )
            if missed < min(CONTRADICTED, old.finding.evidence):
                entries.append(replace(old, missed=missed))
        exposure = self.exposure + found.exposure
        background = {
            label: (
                self.background.get(label, 0) * self.exposure
                + found.background.get(label, 0) * found.exposure
            )
            / max(exposure, TINY)
            for label in sorted({*self.background, *found.background})
            if not is_hidden(label)
        }
        rates = self.background | found.background
        hidden = {cause for entry in entries for cause in entry.finding.causes if is_hidden(cause)}
        return Ledger(tuple(entries), background | {name: rates[name] for name in sorted(hidden)}, exposure)


def _occasions(finding: Finding, counts: Counter[str]) -> int:
    return min(counts[finding.effect if is_hidden(cause) else cause] for cause in finding.causes)
