"""A world that replays a recording, or a user's log."""

from dataclasses import replace
from math import inf, nextafter
from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from whyworlds.core.clock import LAST_TICK, Clock
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action
from whyworlds.core.manifest import MANIFEST, Manifest
from whyworlds.core.replay import Replay
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.log.columns import Reading
from whyworlds.worlds.log.reader import read_log
from whyworlds.worlds.log.recorded import read_recorded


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
    ends_by_itself = True

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        path = None if params.path is None else setting.folder / params.path
        if path is None and not hasattr(params.frame, "columns"):
            raise InputError("there is no log to replay", "Add `path`, as in path: events.csv.")
        end = period = None
        if path and (manifest := Manifest.of(path)):
            end, period = manifest.worlds[0].end, manifest.worlds[0].period
            self._open_recording(path if path.is_dir() else path.parent, manifest)
        elif path and path.is_dir():
            mend = "Name a log's file, or a folder that --out wrote."
            raise InputError(f"this folder has no {MANIFEST}", mend, where=str(path))
        else:
            events, notes, origin = read_log(path or params.frame, params, setting)
            self.kernel = Replay(events)
            self._description = Description(laws={"origin": origin} if origin else {})
            self._truth = Truth(notes=notes)
        until = self._end(end) if setting.until is None else setting.until
        if until is not None and abs(until) * self.kernel.clock.rate >= LAST_TICK - 2**10:
            raise InputError(f"the end, {until:g}, is too far away for this log's clock", "Lower `until`.")
        self.setting = replace(setting, clock=self.kernel.clock, until=until)
        # An acting agent takes the turns that were recorded, to no effect. In any other log it only watches.
        self.period = period or self.kernel.clock.time(LAST_TICK - 2**10)

    def start(self) -> None:
        pass

    def describe(self) -> Description:
        return self._description

    def truth(self) -> Truth:
        return self._truth

    def check(self, action: Action) -> None:
        raise InputError("a log cannot be intervened on", "Run the learned.yaml that `learn --out` writes.")

    def _open_recording(self, folder: Path, manifest: Manifest) -> None:
        recorded = manifest.worlds[0]
        events, hidden = read_recorded(folder / recorded.events, Clock(manifest.tick))
        notes = [f"Read {len(events):,} events from the recording {folder / recorded.events}."]
        if hidden:
            notes.append(f"Hidden events, which no agent sees: {hidden:,}.")
        options = Reading.model_fields.keys() - {"duplicates"}  # `learn` sets that one unasked
        if any(getattr(self.params, name) != Reading.model_fields[name].default for name in options):
            notes.append("A recording is replayed as it was, so the options for reading a log had no effect.")
        self.kernel = Replay(events)
        self._description, self._truth = recorded.description, recorded.truth.truth(notes)

    def _end(self, recorded: float | None) -> float | None:
        """None lets the run end with its last event, which no float need then hold exactly."""
        clock, ticks = self.kernel.clock, self.kernel.table.tick
        last = int(ticks[-1]) if len(ticks) else 0
        end = clock.time(last)
        if recorded is not None and recorded > end:
            return recorded
        if not self.setting.acted:
            return None
        return end if clock.ticks(end) >= last else nextafter(end, inf)
