"""The index of a recording: what a replay needs besides the events."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import from_json

from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError
from whyworlds.core.params import Count, Number, Params, Positive
from whyworlds.core.rules import Rule
from whyworlds.core.world import Description, Edge, Truth

MANIFEST = "recording.json"
EVENTS = "events.jsonl"
FORMAT = 1
MAX_BYTES = 100_000_000


class RecordedTruth(Params):
    """The `Truth` at the end of the run, against which a replay is scored."""

    edges: list[Edge] | None = None
    rules: list[Rule] | None = None
    domains: dict[str, list[str | int | float]] = Field(default={})
    explanation: str | None = None

    def truth(self, notes: list[str]) -> Truth:
        return Truth(self.edges, self.rules, self.domains, self.explanation, notes)


class RecordedWorld(Params):
    """One copy of the world."""

    events: str = Field(pattern=r"^events[^/\\\x00]*\.jsonl$")
    agents: dict[str, dict[str, Any]]
    """The kind and parameters of each agent that was in it."""
    end: Number
    period: Positive | None = None
    """The time between turns, if an agent took any."""
    description: Description
    truth: RecordedTruth


class Manifest(Params):
    format: Count = FORMAT
    version: str
    seed: Count
    tick: Annotated[Positive, Field(ge=1e-18)]
    worlds: list[RecordedWorld] = Field(min_length=1)

    @classmethod
    def of(cls, path: Path) -> "Manifest | None":
        """That of a recording's folder, or of one of its files of events; None for any other path."""
        file = (path if path.is_dir() else path.parent) / MANIFEST
        if not (file.is_file() and (path.is_dir() or path.match("events*.jsonl"))):
            return None
        try:
            with file.open("rb") as stream:
                data = from_json(stream.read(MAX_BYTES), allow_inf_nan=False)
            if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
                raise InputError("this recording is from a newer whyworlds", "Upgrade to open it.")
            manifest = validated(cls, data)
        except InputError as error:
            raise InputError(error.cause, error.mend, where=str(file), path=error.path) from None
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read it ({error})", "Record the run again.", where=str(file)) from None
        worlds = [world for world in manifest.worlds if path.is_dir() or world.events == path.name]
        return manifest.model_copy(update={"worlds": worlds}) if worlds else None
