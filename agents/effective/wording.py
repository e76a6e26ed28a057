"""Puts findings into the rule language."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from whyworlds.agents.effective.findings import Finding, Lags
from whyworlds.agents.effective.instances import Clauses
from whyworlds.agents.effective.review import Review, involved
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Delay
from whyworlds.core.rules import Rule


def rules(review: Review, sets: Mapping[str, str], clock: Clock) -> list[Rule]:
    """The best supported first. `sets` names the state that each event sets."""
    firm = [finding for finding in review.direct if not finding.spare]
    parents: dict[str, set[str]] = defaultdict(set)
    for finding in (*firm, *review.implied):
        parents[finding.link.effect].update(finding.link.causes)

    def linked(a: str, b: str) -> bool:
        return not ({a} | parents[a]).isdisjoint({b} | parents[b])

    def causes(finding: Finding) -> frozenset[str]:
        """Its own, and the events that always came with them, short of any that has worked alone."""
        own = finding.link.causes
        rivals = (rival for rival in firm if rival.link.effect == finding.link.effect)
        alone = {x for rival in rivals if rival.company.isdisjoint(own) for x in rival.link.causes}
        company = finding.company - alone if finding.spare else finding.company
        return frozenset(own).union(x for x in company if not any(linked(x, y) for y in own))

    def stands(spare: Finding) -> bool:
        """A cause that another brought about is a bystander, unless nothing tells it from that other."""
        cause = spare.link.causes[0]
        rivals = [finding for finding in firm if finding.link.effect == spare.link.effect]
        if any(cause in causes(rival) for rival in rivals):
            return False
        return not parents[cause] or any(cause in rival.company for rival in rivals)

    # A state that is some rule's doing, or another cause's context, is no evidence by merely being there.
    made = involved(firm, sets)
    needed_by: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for finding in firm:
        for name in finding.verdict.names:
            needed_by[name].add(finding.link.causes)
    written: dict[object, Rule] = {}
    direct = [finding for finding in review.direct if not finding.spare or stands(finding)]
    # An effect that never fails to herald another may be the middle of a chain, as well as its sibling.
    certain = {finding.link.effect for finding in firm if not finding.verdict.needed}
    heralds = [x for x in review.direct if x.spare and x.link.effect not in certain and not stands(x)]
    for index, finding in enumerate([*direct, *review.implied, *heralds]):
        link = finding.link
        others = {name for name, users in needed_by.items() if link.causes not in users}
        own = {sets.get(cause) for cause in link.causes}
        rule = Rule(
            cause=sorted(causes(finding)),
            effect=link.effect,
            delay=_delay(finding.lags, clock),
            within=clock.time(link.within) or None,
            when=_context(finding, (made | others) - own),
            support=finding.lags.support,
            implied=index >= len(direct),
        )
        written.setdefault((*rule.cause, rule.effect, rule.delay.mean), rule)
    return sorted(
        written.values(), key=lambda rule: (rule.implied, -(rule.support or 0), rule.cause, rule.effect)
    )


def _context(finding: Finding, accounted_for: Collection[str]) -> Clauses:
    presumed = {name: value for name, value in finding.verdict.presumed.items() if name not in accounted_for}
    clauses = [dict(sorted({**presumed, **clause}.items())) for clause in finding.verdict.needed or [{}]]
    return clauses if any(clauses) else []


def _delay(lags: Lags, clock: Clock) -> Delay:
    mean = lags.total / lags.support
    if lags.longest - lags.shortest <= 2 and lags.shortest >= 20:  # the clock's own rounding
        return Delay.fixed(clock.time(round(mean)))
    return Delay(min=clock.time(lags.shortest), mean=clock.time(mean), max=clock.time(lags.longest))
