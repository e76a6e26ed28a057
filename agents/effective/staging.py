"""Tells the setting of a scene from the laws of the world.

An experimenter sets some states, then shows a cause. Each value of those states then "predicts" the cause,
at a constant delay. But as every value does so alike, none of them makes any difference to it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from whyworlds.agents.effective.chance import FOLLOWERS, SAMPLE
from whyworlds.agents.effective.findings import Finding
from whyworlds.agents.effective.timeline import Ints, Timeline
from whyworlds.agents.effective.trials import Evidence
from whyworlds.core.events import Value


def staging(found: Sequence[Finding], evidence: Evidence) -> list[Finding]:
    """The findings that only describe how the scene is set."""
    effects = consequences(found, evidence.timeline.memory.sets)
    props, shown = _scene(found, effects, evidence.timeline)

    def describes(finding: Finding) -> bool:
        link = finding.link
        if not props.isdisjoint(link.causes) and (link.effect in shown or finding.spare):
            # One value of a state may be a true effect, and go on to make all the difference.
            return not (effects.issuperset(link.causes) and evidence.trial(link).reaches.all())
        setting = link.effect in props
        if setting and (finding.doubtful or props.issuperset(link.causes)):
            return True
        return (setting or link.effect in shown) and evidence.trial(link).crosses

    return list(filter(describes, found))


def _scene(found: Sequence[Finding], effects: set[str], timeline: Timeline) -> tuple[set[str], set[str]]:
    """The events that set the scene, and the causes that are then shown."""
    contexts = {name for finding in found for name in finding.verdict.names}
    sets = timeline.memory.sets
    settings = [label for label in timeline.names if label in sets] if found else []
    values = defaultdict(list)
    for label in settings:
        values[sets[label]].append(label)
    # A reset undoes an effect and is none itself, as when a lit lamp is turned off.
    made = {sets.get(effect) for effect in effects}
    resets = {label for label in settings if sets[label] in made and label not in effects}
    causes = {cause for finding in found for cause in finding.link.causes} - resets
    heralds = {state: shown for state in values if (shown := _heralded(timeline, values[state], causes))}
    # What follows each reading of a measurement, or each flip of one switch, may well be its effect.
    switches = [state for state in heralds if len(values[state]) > 1]
    clicks = len(switches) == 1 and _clicks(timeline, values[switches[0]], heralds[switches[0]])
    if contexts.isdisjoint(heralds) and (clicks or not switches):
        return set(), set()
    props = {label for state in heralds for label in values[state]}
    shown = set[str]().union(*heralds.values())
    cues = shown - props
    for label in resets:
        if any(all(cues & names for names in after) for _, after in _on_time(timeline, timeline.rows(label))):
            props.add(label)
    return props, shown


def _clicks(timeline: Timeline, labels: Sequence[str], followers: set[str]) -> bool:
    """Whether these settings are always changes, and one event follows them that seldom comes otherwise."""
    rows = np.concatenate([timeline.rows(label) for label in labels])
    seldom = len(followers) == 1 and len(timeline.rows(*followers)) < 1.25 * len(rows)
    flips = 2 * len(timeline.gaps(rows)) >= len(rows)
    return seldom and flips and not timeline.repeats(np.sort(rows)[-SAMPLE:])


def consequences(found: Sequence[Finding], sets: Mapping[str, str]) -> set[str]:
    """What surely follows, in one step or more, from causes that set no state."""
    links = [finding.link for finding in found if not finding.doubtful]
    effects: set[str] = set()
    while more := {x.effect for x in links if all(c in effects or c not in sets for c in x.causes)} - effects:
        effects |= more
    return effects


def _heralded(timeline: Timeline, labels: Sequence[str], causes: set[str]) -> set[str]:
    """The causes that come at a fixed time after every setting of a state, whichever value it took."""
    for rows, followers in _on_time(timeline, np.sort(np.concatenate([timeline.rows(x) for x in labels]))):
        after: dict[str, set[Value | None]] = defaultdict(set)
        for row, names in zip(rows.tolist(), followers, strict=True):
            for name in names & causes:
                after[name].add(timeline.memory.events[row].value)
        if any(len(values) > 1 for name, values in after.items() if name not in labels):
            return set(after)
    return set()


def _on_time(timeline: Timeline, rows: Ints) -> Iterator[tuple[Ints, list[set[str]]]]:
    """For each delay after which these events are always followed by something: those due, and what came."""
    rows = rows[timeline.tick[rows] < timeline.tick[-1]][-2 * SAMPLE :]
    lags, gaps = np.unique(timeline.after(rows[:1], FOLLOWERS)[1]), timeline.gaps(rows)
    # A scene that has been set again is no longer the scene of what follows.
    for lag in (lags[lags <= gaps.min()] if len(gaps) else lags).tolist():
        slack = int(timeline.slack(lag))
        due = rows[timeline.tick[rows] + lag <= timeline.tick[-1]]
        if len(due) >= max(2, len(rows) / 2) and timeline.between(due, lag - slack, lag + slack).all():
            followers = timeline.labels_at(due, lag - slack, lag + slack)
            yield due, [{timeline.names[code] for code in codes} for codes in followers]
