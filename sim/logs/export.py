"""Learned rules as an `objects` scenario, with the background and the states that keep them busy."""

from collections.abc import Iterator, Sequence
from math import ceil, log10
from typing import Any

import numpy as np

from whyworlds.core.clock import DEFAULT_TICK
from whyworlds.core.conditions import Not, Range
from whyworlds.core.events import Value, is_hidden
from whyworlds.loading.scenario import FORMAT
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.spelling import Spelling
from whyworlds.logs.timeline import Floats, Timeline

SHORTEST, LONGEST = 5_000, 200_000
"""Bounds on the events in the run."""
_EVIDENCE = 80
"""The run outlasts the log twice at least, and until the weakest rule has this much, to be learned back."""
_QUANTILES = 50
_RUNAWAY = 5
"""It is cut off at this many times that, since rules that feed each other can multiply."""


def scenario(found: Attribution, log: str, learner: str, dated: bool) -> dict[str, Any]:
    timeline, spelling = found.timeline, Spelling.for_scenario(found.timeline)
    background = dict(_rates(found))
    initial, drifts = _states(found, background)
    happening = {*background, *drifts, *(rule.effect for rule in found.rules if not rule.prevents)}
    happening |= {f"{name}={value}" for name, drift in drifts.items() for value in drift.get("values", ())}
    actions = {cause for rule in found.rules for cause in rule.cause} - happening
    for drift in drifts.values():
        if "values" in drift:
            drift["values"] = [*map(spelling.value, drift["values"])]
    rules = [spelling.rule(rule) for rule in found.rules]
    tested = {f"{name}={value}" for name, value in _tested(found) if isinstance(value, str)}
    weakest = min((rule.evidence for rule in found.rules if rule.evidence), default=_EVIDENCE)
    lengths = max(2, _EVIDENCE / max(weakest, 8))
    events = min(max(round(lengths * len(timeline.table)), SHORTEST), LONGEST)
    until = _rounded(timeline.exposure * events / len(timeline.table))
    description = [
        "What was learned from the log, as a world of one stream. Watch it, or add `interventions`.",
        *["Time is in seconds."] * dated,
        *(f"{old} is spelt {new} here." for old, new in list(spelling.labels.items())[:10]),
    ]
    world = {
        "rules": [
            {key: value for key, value in rule.report().items() if value or key == "probability"}
            for rule in rules
        ],
        "background": {spelling.label(label): _rounded(rate) for label, rate in background.items()},
        "initial": {spelling.state(name): spelling.value(value) for name, value in initial.items()},
        "states": {spelling.state(name): drift for name, drift in drifts.items()},
        "actions": sorted(map(spelling.label, actions | (tested & {*timeline.labels}) - happening)),
        "events": _RUNAWAY * events,
    }
    return {
        "format": FORMAT,
        "title": f"The rules learned from {log}",
        "description": " ".join(description),
        "until": until,
        "tick": max(min(timeline.clock.tick, DEFAULT_TICK), float(f"1e{ceil(log10(until)) - 18}")),
        "world": {"kind": "objects", **{key: value for key, value in world.items() if value}},
        "agents": {learner: {"kind": learner}},
    }


def _rates(found: Attribution) -> Iterator[tuple[str, float]]:
    """How often each event comes by itself. Interventions count, since nobody will be there to make them."""
    timeline = found.timeline
    forced = np.bincount(timeline.table.type, minlength=len(timeline.forced)) * timeline.forced
    for label, codes in timeline.labels.items():
        if label in found.background:
            count = found.background[label] * timeline.exposure + forced[codes].sum()
        else:
            count = len(timeline.of_types(codes))
        if count >= 0.5:
            yield label, count / timeline.exposure / max(found.unsuppressed(label), 0.05)
    for cause in dict.fromkeys(name for rule in found.rules for name in rule.cause if is_hidden(name)):
        counts = [
            rule.support / rule.probability if rule.support and rule.probability else len(own)
            for rule, own in zip(found.rules, found.occasions, strict=True)
            if cause in rule.cause
        ]
        yield cause, float(np.median(counts)) / timeline.exposure


def _states(found: Attribution, background: dict[str, float]) -> tuple[dict[str, Value], dict[str, Any]]:
    """The initial states, and those that drift, whose events are taken out of `background`."""
    timeline, table = found.timeline, found.timeline.table
    effects = {rule.effect for rule in found.rules}
    initial: dict[str, Value] = {}
    drifts: dict[str, Any] = {}
    for name, codes in timeline.states.items():
        rows = timeline.of_types(codes)
        numbers = table.number[rows][~np.isnan(table.number[rows])]
        labels = {table.types[code].label: table.types[code] for code in codes if not timeline.given[code]}
        if len(numbers):
            initial[name] = float(numbers[0])
            # An effect has no number to set, so such a state needs readings of its own to stay in motion.
            rate = background.pop(name, 0) or (name in labels) * len(numbers) / timeline.exposure / 10
            bounds = [
                value for state, value in _tested(found) if state == name and not isinstance(value, str)
            ]
            drifts[name] = _readings(numbers, bounds) | {"rate": _rounded(rate)}
            continue
        initial[name] = table.types[table.type[rows[0]]].value or ""
        if len(labels) == 2 and not effects & {*labels} and _alternates(timeline, name):
            rate = sum(background.pop(label, 0) for label in labels)
            drifts[name] = {"values": [event.value for event in labels.values()], "rate": _rounded(rate)}
    for name, value in _tested(found):  # a cause's arguments, which an `objects` world has as states
        initial.setdefault(name, value)
    return initial, drifts


def _readings(numbers: Floats, bounds: Sequence[float]) -> dict[str, Any]:
    """What a measurement drifts among. One that rules test keeps its distribution, however skewed, so that
    their contexts hold as often as they did; the readings on either side of each bound keep that sharp."""
    numbers = np.sort(numbers)
    if not bounds and numbers[0] < numbers[-1]:
        return {"min": float(numbers[0]), "max": float(numbers[-1])}
    quantiles = numbers[((np.arange(_QUANTILES) + 0.5) * len(numbers) / _QUANTILES).astype(int)]
    distinct = np.unique(numbers)
    beside = np.take(distinct, np.add.outer(np.searchsorted(distinct, bounds), [-1, 0, 1]), mode="clip")
    values = np.sort(np.append(quantiles, np.setdiff1d(beside, quantiles)))
    return {"values": values.tolist() if len(distinct) > 1 else distinct.tolist()}


def _alternates(timeline: Timeline, state: str) -> bool:
    codes = timeline.table.type[timeline.of_types(timeline.states[state])]
    plain = not any(timeline.table.types[code].variable for code in timeline.states[state])
    return plain and bool((np.diff(codes) != 0).mean() > 0.9)


def _tested(found: Attribution) -> Iterator[tuple[str, Value]]:
    """Each state in a context, with each value that the context mentions."""
    for name, test in (pair for rule in found.rules for clause in rule.when for pair in clause.items()):
        if isinstance(test, Range):
            yield from ((name, bound) for _, bound in test if bound is not None)
        else:
            yield name, test.value if isinstance(test, Not) else test


def _rounded(number: float) -> float:
    return float(f"{number:.4g}")
