"""Brings the findings up to date: an account of each effect, and what follows from chains of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from whyworlds.agents.effective.findings import Finding
from whyworlds.agents.effective.inquiry import Inquiry
from whyworlds.agents.effective.links import Link
from whyworlds.agents.effective.memory import NONE
from whyworlds.agents.effective.staging import consequences, staging
from whyworlds.agents.effective.trials import Evidence

MOST_IMPLIED = 256
"""The shortest chains are followed first."""


class Review(NamedTuple):
    direct: Sequence[Finding] = ()
    implied: Sequence[Finding] = ()
    staging: Sequence[Finding] = ()
    """Regularities in how the scene is set before a cause, which are not laws of the world."""

    def by_link(self) -> dict[Link, Finding]:
        return {finding.link: finding for part in self for finding in part}


def involved(findings: Iterable[Finding], sets: Mapping[str, str]) -> set[str]:
    """The states that the causes and effects of these findings set."""
    labels = (label for finding in findings for label in (*finding.link.causes, finding.link.effect))
    return {sets[label] for label in labels if label in sets}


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
    staged = {finding.link: finding for finding in staging(found, evidence)}
    found = _partners_unlinked([finding for finding in found if finding.link not in staged])
    # What a rule has left behind often goes with the true context, by accident of the order of events.
    sets = timeline.memory.sets
    made = {sets[effect] for effect in consequences(found, sets) if effect in sets}
    touched = involved(found, sets)

    def plainest(finding: Finding) -> Finding:
        trial = evidence.trial(finding.link)
        return trial.doing_without(trial.doing_without(finding, made), touched)

    found = list(map(plainest, found))
    direct = [finding for finding in found if not finding.spare]
    implied = list(map(plainest, _implied(direct, evidence)))
    direct, implied = _rooted(direct, implied)
    links = [finding.link for finding in (*direct, *implied)]
    spare = [each for each in found if each.spare and not any(map(each.link.resembles, links))]
    return Review([*direct, *spare], implied, [*staged.values()])


def _partners_unlinked(found: list[Finding]) -> list[Finding]:
    """Causes shown apart and later together are partners. It is not that one has come to cause the other."""
    joints = [set(finding.link.causes) for finding in found if len(finding.link.causes) > 1]
    return [
        finding
        for finding in found
        if finding.verdict.since is None
        or not any({*finding.link.causes, finding.link.effect} <= x for x in joints)
    ]


def _rooted(direct: list[Finding], implied: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Causes that a rule links are not conjoined: "a and x", where "a and b" cause x, is "a and b"."""
    swaps: dict[Link, Finding] = {}
    for joint in (finding for finding in direct if len(finding.link.causes) > 1):
        causes = set(joint.link.causes)
        sources = {
            each.link.causes
            for each in direct
            if causes.difference(each.link.causes) == {each.link.effect} and not each.doubtful
        }
        for chain in implied:
            same = chain.link.effect == joint.link.effect and chain.lags.support == joint.lags.support
            if same and chain.link.causes in sources and chain.link.delay > joint.link.delay:
                swaps.setdefault(joint.link, chain)
    promoted = {chain.link for chain in swaps.values()}
    return [swaps.get(each.link, each) for each in direct], [x for x in implied if x.link not in promoted]


def _implied(direct: Sequence[Finding], evidence: Evidence) -> Iterator[Finding]:
    """The links from end to end of each chain, where the instances bear them out."""
    onward: dict[str, list[Link]] = defaultdict(list)
    seen: dict[tuple[tuple[str, ...], str], list[Link]] = defaultdict(list)
    for finding in direct:
        seen[finding.link[:2]].append(finding.link)
        for cause in finding.link.causes:
            onward[cause].append(finding.link)
    chains = [(finding.link, {finding.link}) for finding in direct]
    for first, visited in chains:
        for second in onward[first.effect]:
            span = Link(
                first.causes, second.effect, first.low + second.low, first.high + second.high, first.within
            )
            if second in visited or second.effect in first.causes or any(map(span.resembles, seen[span[:2]])):
                continue
            if len(chains) >= len(direct) + MOST_IMPLIED:
                return
            span = next(filter(span.resembles, evidence.known), span)
            seen[span[:2]].append(span)
            chains.append((span, visited | {second}))
            trial = evidence.trial(span)
            if implied := trial.steady or trial.changed:
                yield implied
