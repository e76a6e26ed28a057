"""Brings the findings up to date: an account of each effect, and what follows from chains of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from whyworlds.agents.effective.diachronic import SAMPLE, Link
from whyworlds.agents.effective.findings import Evidence, Finding
from whyworlds.agents.effective.inquiry import Inquiry
from whyworlds.agents.effective.memory import NONE
from whyworlds.agents.effective.timeline import Timeline

MOST_IMPLIED = 256
"""The shortest chains are followed first."""


class Review(NamedTuple):
    direct: Sequence[Finding] = ()
    implied: Sequence[Finding] = ()
    staging: Sequence[Finding] = ()
    """Regularities in how the scene is set before a cause, which are not laws of the world."""

    def by_link(self) -> dict[Link, Finding]:
        return {finding.link: finding for part in self for finding in part}


def review(evidence: Evidence, since: int) -> Review:
    """Only effects that have a rule, or have occurred from row `since` on, are looked into."""
    timeline = evidence.timeline
    known: dict[str, list[Link]] = defaultdict(list)
    for link in evidence.known:
        known[link.effect].append(link)
    recent = [code for code in np.unique(timeline.label[since:]) if code != NONE]
    effects = {timeline.names[code] for code in recent if timeline.counts[code] >= evidence.least}
    found = [
        finding
        for effect in sorted({*effects, *known})
        for finding in Inquiry(
            evidence, effect, sorted(known[effect], key=lambda link: link.delay), since
        ).findings()
    ]
    staging = _staging(found, timeline)
    found = [finding for finding in found if finding.link not in {each.link for each in staging}]
    direct = [finding for finding in found if not finding.spare]
    implied = list(_implied(direct, evidence))
    links = [finding.link for finding in implied]
    spare = [each for each in found if each.spare and not any(map(each.link.resembles, links))]
    return Review([*direct, *spare], implied, staging)


def _staging(found: Sequence[Finding], timeline: Timeline) -> list[Finding]:
    """The findings about states that are set, to whatever value, at a fixed time before each cause.

    Every value of such a state "predicts" the cause alike, so none of them makes a difference to it.
    """
    sets = timeline.memory.sets
    effects: dict[str, set[str]] = defaultdict(set)
    contexts = set()
    for finding in found:
        effects[finding.link.causes[-1]].add(finding.link.effect)
        contexts |= {name for clause in finding.verdict.needed for name in clause}
    values: dict[str, list[str]] = defaultdict(list)
    for label in timeline.names:
        if label in sets:
            values[sets[label]].append(label)
    staged: dict[str, set[str]] = defaultdict(set)
    for link in (finding.link for finding in found if finding.link.effect in effects):
        for state in {sets[cause] for cause in link.causes if cause in sets}:
            rows = np.sort(np.concatenate([timeline.rows(label) for label in values[state]] or [[]])).astype(
                int
            )
            rows = rows[timeline.tick[rows] + link.high <= timeline.tick[-1]][-SAMPLE:]
            alike = timeline.among(timeline.rows(link.effect), rows, link.low, link.high).all()
            if len(values[state]) > 1 and alike and (state in contexts or timeline.repeats(rows)):
                staged[state].add(link.effect)
    return [
        finding
        for finding in found
        if sets.get(finding.link.effect) in staged
        or any(finding.link.effect in staged.get(sets.get(cause, ""), ()) for cause in finding.link.causes)
    ]


def _implied(direct: Sequence[Finding], evidence: Evidence) -> Iterator[Finding]:
    """The links from end to end of each chain, where the instances bear them out."""
    onward: dict[str, list[Link]] = defaultdict(list)
    seen: dict[tuple[tuple[str, ...], str], list[Link]] = defaultdict(list)
    for finding in direct:
        seen[finding.link[:2]].append(finding.link)
        for cause in finding.link.causes:
            onward[cause].append(finding.link)
    chains = [(finding.link, {*finding.link.causes, finding.link.effect}) for finding in direct]
    for first, visited in chains:
        for second in onward[first.effect]:
            span = Link(
                first.causes, second.effect, first.low + second.low, first.high + second.high, first.within
            )
            if second.effect in visited or any(map(span.resembles, seen[span[:2]])):
                continue
            if len(chains) >= len(direct) + MOST_IMPLIED:
                return
            span = next(filter(span.resembles, evidence.known), span)
            seen[span[:2]].append(span)
            chains.append((span, visited | {second.effect}))
            trial = evidence.trial(span)
            if implied := trial.steady or trial.changed:
                yield implied
