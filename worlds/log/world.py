"""A world that replays a recording, or a user's log."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from whyworlds.core.errors import InputError
from whyworlds.core.events import Action
from whyworlds.core.replay import Replay
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.log.columns import Reading
from whyworlds.worlds.log.reader import read_log


class Log(World, kind="log"):
    """Replays the events of a CSV, TSV, JSON Lines or Parquet file, or of a recorded run."""

    class Params(Reading, World.Params):
        path: Path | None = Field(
            default=None, description="The log or the recording's folder, relative to the scenario."
        )
        frame: SkipJsonSchema[Any] = Field(
            default=None, exclude=True, description="From Python, a pandas data frame in place of `path`."
        )

    params: Params
    kernel: Replay

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        if params.path is None and params.frame is None:
            raise InputError("there is no log to replay", "Add `path`, as in path: events.csv.")
        source = params.frame if params.path is None else setting.folder / params.path
        events, notes, origin = read_log(source, params, setting)
        self._description = Description(laws={"origin": origin} if origin else {})
        self._truth = Truth(notes=notes)
        self.kernel = Replay(events)
        self.setting = replace(setting, clock=events.clock)

    def start(self) -> None:
        pass

    def describe(self) -> Description:
        return self._description

    def truth(self) -> Truth:
        return self._truth

    def check(self, action: Action) -> None:
        raise InputError("a log cannot be intervened on", "Run the scenario that `learn --out` writes.")
