"""A design whose every condition has been checked, and what tells it from any other experiment."""

import json
from collections.abc import Iterator
from functools import cache
from hashlib import file_digest, sha256
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

from whyworlds import __version__
from whyworlds.batches.arguments import plain
from whyworlds.batches.design import SWEPT, Cell, Design, cells, value_at
from whyworlds.batches.job import Job
from whyworlds.batches.kinds import Kinds, classes_in
from whyworlds.loading.scenario import FORMAT, Scenario


class Experiment:
    def __init__(self, design: Design, plugins: list[Path]) -> None:
        self.design = design
        self._digest, file_hash = sha256(), cache(_file_hash)
        agents: dict[str, None] = {}
        classes: set[type] = set()
        settings = []
        for condition, scenario in zip(design.conditions, design.checked(), strict=True):
            resolved = scenario.resolved()
            unchanged = {path: value_at(resolved, path) for path in design.paths}
            settings.append({p: v for p, v in unchanged.items() if v is not None} | {**condition.changes})
            for part, key, file in _files(scenario, resolved):
                part[key] = file_hash(file)  # a log counts by what it holds, wherever it is
            self._digest.update(json.dumps([resolved.get(key) for key in SWEPT]).encode())
            agents |= dict.fromkeys(scenario.agents)
            classes.update(classes_in(scenario))
        self.agents = list(agents)
        self.columns: dict[str, list[Cell]] = {path: cells(settings, path) for path in design.paths}
        """The columns that describe a condition, with each condition's value."""
        if design.sweep.conditions:
            self.columns = {"condition": [each.name for each in design.conditions], **self.columns}
        self.job = Job(
            kinds=Kinds(plugins, classes),
            base=design.base,
            changes=[condition.changes for condition in design.conditions],
            agents=self.agents,
            first_seed=design.first_seed,
            times=design.times,
            timeout=design.sweep.timeout,
        )

    def manifest(self) -> dict[str, Any]:
        """Two batches may share a folder if they agree on all of `identity`."""
        design = self.design
        return {
            "format": FORMAT,
            "name": design.scenario.name,
            "seed": design.seed,
            "runs": design.sweep.runs,
            "conditions": len(design.conditions),
            "versions": {"whyworlds": __version__, "python": python_version()}
            | {name: version(name) for name in ("numpy", "scipy", "simpy", "duckdb")},
            "plugins": list(self.job.kinds.plugins),
            "scenario": design.scenario.resolved() | self._arguments(),
            "identity": {
                "version of whyworlds": __version__,
                "seed": design.seed,
                "sweep": _hash(self.columns),
                "scenario": self._digest.hexdigest(),
                "choice of curves": _hash(design.times),
                "plugin": _hash(self.job.kinds.code),
            },
        }

    def scenario(self) -> dict[str, Any]:
        """As written, with this batch's arguments in it. Defaults stay out, as they may follow the sweep."""
        data: dict[str, Any] = plain({**self.design.scenario.source.data, **self._arguments()})
        for part, key, file in _files(self.design.scenario, data):
            part[key] = str(file.absolute())
        return data

    def _arguments(self) -> dict[str, Any]:
        sweep = self.design.sweep.model_dump(mode="json", exclude_defaults=True)
        return {"name": self.design.scenario.name, "seed": self.design.seed, "sweep": sweep}


def _files(scenario: Scenario, data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str, Path]]:
    """Each file that the scenario names, after the mapping in its `data` and the key that name it."""
    parts = [(data["world"], scenario.world.params)]
    parts += [(data["agents"][name], spec.params) for name, spec in scenario.agents.items()]
    for part, params in parts:
        for key, value in params:
            if isinstance(value, Path):
                yield part, key, scenario.source.folder / value


def _file_hash(path: Path) -> str:
    if not path.is_file():
        return path.name
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _hash(data: object) -> str:
    return sha256(repr(data).encode()).hexdigest()
