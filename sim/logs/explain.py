"""Applies saved rules to a log: what caused what, what failed to happen, and what is due."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from whyworlds.core.beliefs import Section
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import is_hidden
from whyworlds.loading.scenario import FORMAT, Scenario
from whyworlds.loading.source import Changes, Source
from whyworlds.logs.account import Account
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.replaying import Columns, Log, log_world, timeline_of
from whyworlds.logs.saved import Saved, saved_rules
from whyworlds.logs.spelling import Spelling
from whyworlds.logs.wording import Wording, listing, percent
from whyworlds.runs.progress import progress
from whyworlds.runs.result import Result
from whyworlds.runs.simulation import Simulation

LISTED, SHOWN = 10_000, 15
"""Unless told otherwise: how many entries of each list are kept as data, and how many are printed."""
LIKELY = 0.45
"""Nor is a missing effect printed that had less than about an even chance."""


def explain(
    log: Log,
    rules: Saved,
    *,
    why: str | None = None,
    last: int | None = None,
    time: Columns = None,
    event: Columns = None,
    value: Columns = None,
    stream: Columns = None,
    end: Columns = None,
    categories: Columns = None,
    set: Changes = (),
) -> "Explanation":
    """Explain a log by rules. `why` keeps to one kind of event, and `last` bounds each list."""
    if last is not None and last < 1:
        raise InputError(f"`last` is {last}", "Give a whole number, one or more.")
    given = saved_rules(rules)
    options = {"time": time, "event": event, "value": value, "stream": stream, "end": end}
    name, world = log_world(log, options | {"categories": categories})
    with progress("Explaining", None):
        simulation = Simulation(Scenario.of(name, Source({"world": world}, name).change(set))).run()
        timeline, wording = timeline_of(simulation), Wording.of(simulation.world)
        as_logged = Spelling.for_scenario(timeline).inverse()
        found = Attribution([as_logged.rule(rule) for rule in given], timeline)
        named = dict.fromkeys(label for rule in found.rules for label in (*rule.cause, rule.effect))
        if why is not None:
            require_known(why, {**timeline.labels, **timeline.states, **named}, "event")
        lists, totals = Account(found, wording, why).lists(last or LISTED)
    notes = list(simulation.world.truth().notes)
    if absent := [label for label in named if not is_hidden(label) and not len(timeline.rows(label))]:
        notes.append(f"Events in the rules that this log never has: {', '.join(absent[:20])}.")
    data = {
        "format": FORMAT,
        "log": name,
        "events": simulation.world.kernel.events,
        "explained": int(np.count_nonzero(found.rule >= 0)),
        "time": wording.moment(timeline.end),
        "notes": notes,
        "rules": [rule.report() for rule in found.rules],
        "totals": totals,
        **lists,
    }
    return Explanation(data, last or SHOWN, 0 if why or last else LIKELY)


class Explanation(Result):
    def __init__(self, data: dict[str, Any], shown: int, likely: float) -> None:
        super().__init__(data)
        self._shown, self._likely = shown, likely

    def sections(self) -> Iterator[Section]:
        summary = (
            f"The rules ({len(self['rules']):,}) give a cause for {self['explained']:,} "
            f"of the {self['events']:,} events, up to {self['time']}."
        )
        yield Section("How the log was read", (), [[note] for note in [*self["notes"], summary]])
        parts = {
            "chains": ("Chains of causes", _chain),
            "missing": ("Effects that should have come and did not", _missing),
            "prevented": ("Effects that were prevented", _prevented),
            "due": ("Due next", _due),
        }
        for key, (title, line) in parts.items():
            entries, total = self[key], self["totals"][key]
            if key == "missing":
                entries = [each for each in entries if each["probability"] >= self._likely]
            entries = entries[: self._shown] if key == "due" else entries[-self._shown :]
            if len(entries) < total:
                which = {"due": "first", "missing": "last likely"}.get(key, "last")
                title += f" (the {which} {len(entries):,} of {total:,})"
            rows = [[*[f"[{each['stream']}]"] * bool(each["stream"]), line(each)] for each in entries]
            if rows or key != "prevented":
                yield Section(title, (), rows)


def _at(step: dict[str, Any]) -> str:
    own = f"{step['event']} at {step['time']}" + " (forced)" * step.get("forced", False)
    return listing([own, *map(_at, step.get("with", ()))])


def _chain(entry: dict[str, Any]) -> str:
    steps = [*map(_at, [entry, *entry["causes"]]), *["..."] * entry.get("longer", False)]
    return " <- ".join(steps) if entry["causes"] else f"{steps[0]} has no cause among the rules"


def _window(entry: dict[str, Any]) -> str:
    first, last = entry["from"], entry["to"]
    return f"at {first}" if first == last else f"from {first} to {last}"


def _missing(entry: dict[str, Any]) -> str:
    return f"{entry['event']} was due {_window(entry)}, {_after(entry)}"


def _prevented(entry: dict[str, Any]) -> str:
    return f"{entry['event']}, due {_window(entry)} after {_at(entry['cause'])}, by {_at(entry['by'])}"


def _due(entry: dict[str, Any]) -> str:
    return f"{entry['event']} {_window(entry)}, {_after(entry)}"


def _after(entry: dict[str, Any]) -> str:
    return f"after {_at(entry['cause'])} ({percent(entry['probability'])} likely)"
