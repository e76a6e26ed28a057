"""What `learn` and `explain` share: a log as a scenario's world, and as a timeline once it has run."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from whyworlds.core.errors import InputError
from whyworlds.core.replay import Replay
from whyworlds.logs.timeline import Timeline
from whyworlds.runs.simulation import Simulation

if TYPE_CHECKING:
    from pandas import DataFrame

Log: TypeAlias = "str | PathLike[str] | DataFrame"
Columns = str | Sequence[str] | None
"""One heading, or several."""


def log_world(log: Log, options: Mapping[str, Columns]) -> tuple[str, dict[str, Any]]:
    """The log's name, and the `world` of a scenario that replays it."""
    given = {key: value for key, value in options.items() if value is not None} | {"duplicates": "drop"}
    if isinstance(log, str | PathLike):
        return fspath(log), {"kind": "log", "path": fspath(log), **given}
    if not hasattr(log, "iloc"):
        raise InputError(f"a {type(log).__name__} is not a log", "Give a path or a pandas data frame.")
    return "the data frame", {"kind": "log", "frame": log, **given}


def replay_of(simulation: Simulation) -> Replay:
    return cast(Replay, simulation.world.kernel)


def timeline_of(simulation: Simulation) -> Timeline:
    """What has been replayed so far."""
    replay = replay_of(simulation)
    if not replay.row:
        raise InputError("there are no events to go by", "Check `until`.", where=simulation.scenario.name)
    return Timeline(replay.table[: replay.row], simulation.stage().now)
