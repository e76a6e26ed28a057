"""Tells the setting of a scene from the laws of the world.

An experimenter sets some states, then shows a cause. Each value of those states then "predicts" the cause,
at a constant delay. But as every value does so alike, none of them makes any difference to it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from whyworlds.agents.effective.chance import FOLLOWERS, SAMPLE
from whyworlds.agents.effective.findings import Evidence, Finding
from whyworlds.agents.effective.timeline import Ints, Timeline


def staging(found: Sequence[Finding], evidence: Evidence) -> list[Finding]:
    """The findings that only describe how the scene is set."""
    timeline, sets = evidence.timeline, evidence.timeline.memory.sets
    causes = {cause for finding in found for cause in finding.link.causes}
    contexts = {name for finding in found for name in finding.verdict.names}
    values = defaultdict(list)
    for label in filter(sets.__contains__, timeline.names):
        values[sets[label]].append(label)
    heralds = {
        state: shown
        for state, labels in values.items()
        if found and len(labels) > 1 and (shown := _heralded(timeline, labels, causes))
    }
    # One switch that clicks both ways is no stage, unless some rule depends on where it stands.
    if len(heralds) < 2 and contexts.isdisjoint(heralds):
        return []

    def describes(finding: Finding) -> bool:
        link = finding.link
        if any(link.effect in heralds.get(sets.get(cause, ""), ()) for cause in link.causes):
            return True
        setting = sets.get(link.effect) in heralds
        if setting and (finding.doubtful or all(sets.get(cause) in heralds for cause in link.causes)):
            return True
        staged = setting or any(link.effect in shown for shown in heralds.values())
        return staged and evidence.chance.crosses(link, evidence.trial(link).rows)

    return list(filter(describes, found))


def _heralded(timeline: Timeline, labels: Sequence[str], causes: set[str]) -> set[str]:
    """The events that come at a fixed time after every setting of a state, whichever value it took."""
    rows: Ints = np.sort(np.concatenate([timeline.rows(label) for label in labels]))
    rows = rows[timeline.tick[rows] < timeline.tick[-1]][-4 * SAMPLE :]
    for lag in np.unique(timeline.after(rows[:1], FOLLOWERS)[1]).tolist():
        slack = int(timeline.slack(lag))
        due = rows[timeline.tick[rows] + lag <= timeline.tick[-1]]
        followers = timeline.labels_at(due, lag - slack, lag + slack)
        after = defaultdict(set)
        for value, codes in zip(timeline.label[due].tolist(), followers, strict=True):
            for code in codes:
                after[timeline.names[code]].add(value)
        if all(followers) and any(
            len(after[name]) > 1 for name in causes.intersection(after).difference(labels)
        ):
            return causes.intersection(after)
    return set()
