"""Finds what causes what in a log."""

from os import PathLike
from typing import Any

from whyworlds.loading.scenario import Scenario
from whyworlds.loading.source import Changes, Source
from whyworlds.runs.report import Report
from whyworlds.runs.run import run


def learn(
    log: str | PathLike[str],
    agent: str = "statistical",
    *,
    set: Changes = (),
    out: Any = None,
    **columns: Any,
) -> Report:
    """Replay a log to an agent, and report what it came to believe."""
    world = {"kind": "log", "path": str(log), **{role: name for role, name in columns.items() if name}}
    data = {"world": world, "agents": {agent: {"kind": agent}}}
    return run(Scenario.of(str(log), Source(data, "learn").change(set)), out=out)
