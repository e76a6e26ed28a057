"""What participants saw, held as events so that any model can be shown the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from whyworlds.core.clock import Clock
from whyworlds.core.conditions import holds
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Event, Value
from whyworlds.core.world import Description
from whyworlds.loading.scenario import Scenario, load
from whyworlds.loading.source import Source
from whyworlds.runs.stage import Stage
from whyworlds.studies.study import Recorded, Staging, Study
from whyworlds.tables import number, open_table

Ticks = list[Sequence[Event]]


@dataclass(frozen=True)
class Stimulus:
    facts: Mapping[str, str]
    """The columns by which judgements can name it."""
    group: str | None
    description: Description
    clock: Clock
    ticks: Ticks
    end: int


def stimuli(study: Study, source: Source) -> list[Stimulus]:
    if study.recorded:
        with source.blame("recorded"):
            return list(_recorded(study.recorded, source))
    return [_staged(name, staging, source) for name, staging in study.stimuli.items()]


def _staged(name: str, staging: Staging, source: Source) -> Stimulus:
    given = staging.scenario
    try:
        if isinstance(given, str):
            own = source.folder / given
            scenario = load(own if own.exists() else given, set=staging.set)
        else:
            scenario = Scenario.of(name, Source(given, "", source.folder).change(staging.set))
        stage, ticks = _play(scenario)
    except InputError as error:
        if isinstance(given, str) and "--set" not in error.where and error.where != given:
            raise
        dotted = ".".join(map(str, error.path))
        changed = [("set", key) for key in staging.set if f"{dotted}.".startswith(f"{key}.")]
        path = changed[0] if changed else ("scenario", *error.path)
        raise source.locate(InputError(error.cause, error.mend, path=path), "stimuli", name) from None
    facts = {"stimulus": name}
    return Stimulus(facts, staging.group, stage.world.describe(), stage.kernel.clock, ticks, stage.now)


def _play(scenario: Scenario) -> tuple[Stage, Ticks]:
    stage, ticks = Stage(scenario.build_world(scenario.outline.seed), {}), Ticks()
    for intervention in scenario.outline.interventions:
        stage.intervene(intervention.action, stage.kernel.clock.ticks(intervention.at))
    stage.kernel.subscribe(ticks.append)
    stage.advance()
    return stage, ticks


def _recorded(recorded: Recorded, source: Source) -> Iterator[Stimulus]:
    try:
        stage, ticks = _play(
            Scenario.of("log", Source({"world": {**recorded.log, "kind": "log"}}, "", source.folder))
        )
    except InputError as error:
        raise InputError(error.cause, error.mend, where=error.where, path=("log", *error.path[1:])) from None
    clock, column = stage.kernel.clock, str(recorded.log.get("stream", "stream"))
    streams: dict[str, list[Event]] = defaultdict(list)
    for event in (event for events in ticks for event in events):
        streams[event.stream].append(event._replace(stream=""))
    rows = (
        _rows(source.folder / recorded.table, column)
        if recorded.table
        else [{column: (s, s)} for s in streams]
    )
    tests = [recorded.where, *(instruction.when for instruction in recorded.instructions)]
    named = [name for context in tests for clause in context for name in clause]
    for name in (*named, recorded.until, recorded.group):
        if isinstance(name, str) and rows:
            require_known(name, rows[0], "column of the table")
    # A row with no stream is a trial in which nothing happened, unless a stream has no row either.
    listed = [row[column][0] for row in rows]
    if (silent := [name for name in listed if name not in streams]) and (unlisted := {*streams} - {*listed}):
        cause = (
            f"{column} '{silent[0]}' is not in the log, and the log's '{min(unlisted)}' is not in the table"
        )
        raise InputError(cause, "Spell them alike in both, and check `log.stream`.", path=("table",))
    for row in rows:
        facts, values = (
            {key: cell[0] for key, cell in row.items()},
            {key: cell[1] for key, cell in row.items()},
        )
        if not holds(recorded.where, values):
            continue
        events = streams[facts[column]]
        until = values[recorded.until] if isinstance(recorded.until, str) else recorded.until
        if isinstance(until, str):
            raise InputError(f"{column} {facts[column]} ends at '{until}'", "Give a number.", path=("until",))
        end = max((event.tick for event in events), default=0) if until is None else clock.ticks(until)
        description = stage.world.describe()
        for instruction in recorded.instructions:
            if holds(instruction.when, values):
                description = replace(description, laws={**description.laws, **instruction.laws})
        shown: Ticks = [list(tick) for at, tick in groupby(events, lambda event: event.tick) if at <= end]
        yield Stimulus(
            facts, facts[recorded.group] if recorded.group else None, description, clock, shown, end
        )


def _rows(path: Path, column: str) -> list[dict[str, tuple[str, Value]]]:
    """Each cell as it is written, and as a value to test."""
    with open_table(path, [column]) as table:
        names = [column if index == table.require(column) else name for index, name in enumerate(table.names)]
        texts = table.select(*(f"c{index}" for index in range(len(names))))
        numbers = table.select(*(number(table, index) for index in range(len(names))))
    return [
        {
            name: (text or "", text or "" if value is None else value)
            for name, text, value in zip(names, *row, strict=True)
        }
        for row in zip(texts, numbers, strict=True)
        if any(row[0])
    ]
