"""A scenario: a world, its agents, and what to do and expect, all checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import ConfigDict, Field, model_validator

from whyworlds.core.agent import AGENTS, Agent, Briefing
from whyworlds.core.clock import DEFAULT_TICK, LAST_TICK, Clock
from whyworlds.core.conditions import StateValue
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action
from whyworlds.core.params import Count, Name, NonNegative, Params, Positive
from whyworlds.core.registry import Registry
from whyworlds.core.world import WORLDS, Setting, World
from whyworlds.loading.bundled import find
from whyworlds.loading.captions import Caption
from whyworlds.loading.expect import Expected
from whyworlds.loading.plugins import Plugins, plug_in
from whyworlds.loading.source import Changes, Source
from whyworlds.loading.sweep import Sweep

FORMAT = 1
"""The version of scenarios, reports and recordings."""


class OfKind(Params):
    """A `kind`, beside that kind's parameters."""

    model_config = ConfigDict(extra="allow")
    kind: Name

    @model_validator(mode="before")
    @classmethod
    def _is_mapping(cls, data: Any) -> Any:
        if isinstance(data, str):
            raise InputError(f"expected a mapping, but found '{data}'", f"Write {{kind: {data}}}.")
        return data


class Intervention(Params):
    at: NonNegative = Field(description="When.")
    do: Name = Field(description="One of the world's actions.")
    args: dict[str, StateValue] | None = Field(
        default=None, description="The action's arguments, if it has any."
    )
    live: bool = Field(default=False, description="Recorded during a run, so the world must not plan for it.")

    @property
    def action(self) -> Action:
        return Action(self.do, self.args)


class Versioned(Params):
    """The top level of a file that users keep."""

    format: Annotated[Count, Field(ge=1)] = Field(default=FORMAT, description="The file format's version.")

    @model_validator(mode="before")
    @classmethod
    def _as_saved(cls, data: dict[str, Any]) -> dict[str, Any]:
        if isinstance(version := data.get("format"), int) and version > FORMAT:
            raise InputError("this file is from a newer whyworlds", "Upgrade to open it.", path=("format",))
        # A section whose lines are all commented out is as good as absent.
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}


class Outline(Versioned):
    """The top level of a scenario file."""

    name: Name | None = Field(default=None, description="What reports call it. By default, the file's name.")
    title: str = Field(default="", description="One line.")
    description: str = Field(default="", description="What it shows, and why.")
    seed: Count = Field(default=0, description="With the rest of the file, it decides the whole run.")
    until: NonNegative | None = Field(
        default=None, description="The last moment. Without it, the world runs to its end."
    )
    tick: Annotated[Positive, Field(ge=1e-18)] = Field(
        default=DEFAULT_TICK, description="The smallest step of time."
    )
    max_events: Count | None = Field(
        default=None,
        description="The run stops as endless after this many: a million, or 100 million with `until`.",
    )
    world: OfKind = Field(description="The world's `kind` and parameters.")
    agents: dict[Name, OfKind] = Field(default={}, description="Each agent's `kind` and parameters, by name.")
    interventions: list[Intervention] = Field(default=[], description="Timed actions on the live world.")
    expect: dict[str, Expected] = Field(default={}, description="Checks on the report, by dotted path.")
    captions: list[Caption] = Field(default=[], description="Text and pauses for `watch`.")
    sweep: Sweep | None = Field(default=None, description="The conditions for `batch`.")


K = TypeVar("K", World, Agent)


@dataclass(frozen=True)
class Spec(Generic[K]):
    cls: type[K]
    params: Any

    def resolved(self, folder: Path) -> dict[str, Any]:
        files = {key: str(folder / value) for key, value in self.params if isinstance(value, Path)}
        return {"kind": self.cls.kind, **_plain(self.params), **files}


@dataclass(frozen=True)
class Scenario:
    name: str
    source: Source
    outline: Outline
    world: Spec[World]
    agents: Mapping[str, Spec[Agent]]

    @classmethod
    def of(cls, name: str, source: Source) -> "Scenario":
        outline = source.validate(Outline, source.data)
        times = [(("interventions", i, "at"), each.at) for i, each in enumerate(outline.interventions)]
        for path, time in [(("until",), outline.until or 0), *times]:
            if time / outline.tick > LAST_TICK:
                error = InputError(f"{time:g} is too many ticks away", "Set a longer `tick`.")
                raise source.locate(error, *path)
            if outline.until is not None and time > outline.until and not source.changed:
                raise source.locate(InputError(f"{time:g} is after the end", "Raise `until`."), *path)
        for dotted in outline.expect:
            with source.blame("expect", dotted):
                top, *rest = dotted.split(".")
                require_known(top, ("agents", "events", "time", "truth"), "part of the report")
                if top == "agents" and rest and not source.changed:
                    require_known(rest[0], outline.agents, "agent")
        agents = {key: _spec(AGENTS, each, source, "agents", key) for key, each in outline.agents.items()}
        world = _spec(WORLDS, outline.world, source, "world")
        return cls(outline.name or name, source, outline, world, agents)

    def change(self, changes: Changes) -> "Scenario":
        return Scenario.of(self.name, self.source.change(changes))

    @cached_property
    def clock(self) -> Clock:
        return Clock(self.outline.tick)

    def build_world(self, seed: int, acted: bool = False) -> World:
        actions = [each.action for each in self.outline.interventions if not each.live]
        setting = Setting(seed, self.clock, self.outline.until, acted, self.source.folder, actions)
        try:
            world = self.world.cls(self.world.params, setting)
        except InputError as error:
            raise self.source.locate(error, "world") from None
        for index, intervention in enumerate(self.outline.interventions):
            with self.source.blame("interventions", index, "do"):
                world.check(intervention.action)
        return world

    def build_agent(self, name: str, world: World) -> Agent:
        spec = self.agents[name]
        try:
            return spec.cls(
                spec.params, Briefing(name, world.describe(), world.kernel.clock, world.setting.seed)
            )
        except InputError as error:
            raise self.source.locate(error, "agents", name) from None

    def resolved(self) -> dict[str, Any]:
        """The scenario with its changes made and its defaults written out."""
        folder = self.source.folder
        bare = {"name": self.name, "world": OfKind(kind=self.world.cls.kind), "agents": {}}
        return _plain(self.outline.model_copy(update=bare)) | {
            "world": self.world.resolved(folder),
            "agents": {name: spec.resolved(folder) for name, spec in self.agents.items()},
            "expect": self.source.data.get("expect") or {},
        }


Loadable = str | PathLike[str] | Mapping[str, Any] | Scenario
"""A path, a bundled name, or a scenario's data as Python values."""


def load(scenario: Loadable, *, set: Changes = (), plugins: Plugins = ()) -> Scenario:
    plug_in(plugins)
    if isinstance(scenario, Scenario):
        return scenario.change(set) if set else scenario
    if isinstance(scenario, Mapping):
        return Scenario.of("scenario", Source(dict(scenario), "scenario").change(set))
    path = find(scenario)
    return Scenario.of(
        path.stem, Source.read(path, None if path.is_relative_to(scenario) else str(scenario)).change(set)
    )


def check(scenario: Loadable, *, set: Changes = (), plugins: Plugins = ()) -> Scenario:
    """Raise `InputError` for anything that would stop the scenario from starting."""
    loaded = load(scenario, set=set, plugins=plugins)
    acting = {name: spec.cls.acts for name, spec in loaded.agents.items()}
    for acted in {*acting.values()} or {False}:
        world = loaded.build_world(loaded.outline.seed, acted)
        for name in (name for name in acting if acting[name] == acted):
            loaded.build_agent(name, world)
    return loaded


def _spec(registry: Registry[type[K]], given: OfKind, source: Source, *path: str) -> Spec[K]:
    with source.blame(*path, "kind"):
        cls = registry.find(given.kind)
    return Spec(cls, source.validate(cls.Params, given.model_extra, *path))


def _plain(params: Params) -> dict[str, Any]:
    return params.model_dump(mode="json", by_alias=True, exclude_none=True)
