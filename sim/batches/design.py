"""The design of an experiment: its conditions, and which condition and seed each run has."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import ceil, floor, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyworlds.batches.arguments import plain
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.seeds import generator
from whyworlds.loading.scenario import Scenario, check
from whyworlds.loading.source import parse
from whyworlds.loading.sweep import MAX_CONDITIONS, MAX_RUNS, MAX_TIMES, Interval, Steps, Sweep

SWEPT = ("world", "agents", "until", "tick", "max_events", "interventions")
"""The parts of a scenario that bear on a run's scores, the seed aside."""
Cell = bool | int | float | str | None


@dataclass(frozen=True)
class Condition:
    name: str | None
    changes: Mapping[str, Any]

    def __str__(self) -> str:
        named = [] if self.name is None else [self.name]
        return ", ".join(named + [f"{path}={spelt(value)[:40]}" for path, value in self.changes.items()])


class Design:
    """Runs go round the conditions, one replication after another, so more runs only add to the end."""

    def __init__(self, scenario: Scenario, sweep: Sweep, fixed: Collection[str]) -> None:
        """`fixed` are the paths that the user has set."""
        self.scenario, self.sweep, self.seed = scenario, sweep, scenario.outline.seed
        data = {key: value for key, value in scenario.source.data.items() if key in SWEPT}
        self.base = replace(scenario.source, data=data, folder=scenario.source.folder.absolute())
        # Not the seed itself, or batches with seeds 1 and 2 would share all their runs but one.
        # At 13 digits, a spreadsheet keeps it exact.
        self.first_seed = int(generator(self.seed, "batch/seeds").integers(10**13))
        named = dict.fromkeys(path for changes in (sweep.conditions or {}).values() for path in changes)
        self.paths = sorted([*named, *sweep.grid, *sweep.sample], key=lambda path: path.count("."))
        """Outermost first, which is the order in which to set them."""
        self._check_paths(fixed)
        self.grid = {path: self._points(path, axis) for path, axis in sweep.grid.items()}
        self.conditions = list(self._conditions())
        self.times = self._times()

    @property
    def runs(self) -> int:
        return self.sweep.runs * len(self.conditions)

    def checked(self) -> Iterator[Scenario]:
        """Each condition's scenario. Raises `InputError` at the first that could not start."""
        for condition in self.conditions:
            try:
                scenario = check(Scenario.of(self.scenario.name, self.base.change(condition.changes)))
                if not scenario.agents:
                    raise InputError("there is no agent to score", "Add one.", where=self.base.label)
            except InputError as error:
                if not str(condition):
                    raise
                where = f"{self.base.label} (sweep: {condition})"
                raise InputError(error.cause, error.mend, where=where, path=error.path) from None
            yield scenario

    def _check_paths(self, fixed: Collection[str]) -> None:
        folded = [path.lower() for path in self.paths]  # as the names of columns are compared
        for path in self.paths:
            top, *rest = path.split(".")
            try:
                if top == "seed":
                    raise InputError("each replication has a seed of its own", "Ask for more with --runs.")
                require_known(top, SWEPT, "path")
                if top == "agents" and rest[1:] and not self._introduces(rest[0]):
                    require_known(rest[0], self.scenario.agents, "agent")
                if folded.count(path.lower()) > 1:
                    raise InputError("it is swept twice", "Keep it in one of conditions, grid and sample.")
                if lost := [other for other in fixed if f"{other}.".startswith(f"{path}.")]:
                    raise InputError(f"the sweep would undo --set {lost[0]}", "Leave one of them out.")
            except InputError as error:
                where = f"{self.base.label} (sweep: {path})"
                raise InputError(error.cause, error.mend, where=where) from None

    def _introduces(self, agent: str) -> bool:
        return not {"agents", f"agents.{agent}", f"agents.{agent}.kind"}.isdisjoint(self.paths)

    def _conditions(self) -> Iterator[Condition]:
        named: Mapping[Any, Mapping[str, Any]] = plain(self.sweep.conditions) or {None: {}}
        draws = self.sweep.samples if self.sweep.sample else 1
        count = len(named) * prod(map(len, self.grid.values())) * draws
        for size, most, what in (
            (count, MAX_CONDITIONS, "conditions"),
            (count * self.sweep.runs, MAX_RUNS, "runs"),
        ):
            if size > most:
                raise InputError(
                    f"the sweep has {size:,} {what}", f"Keep to {most:,}.", where=self.base.label
                )
        drawn = {path: self._draws(path, axis) for path, axis in self.sweep.sample.items()}
        for name, point, draw in product(named, product(*self.grid.values()), range(draws)):
            changes = {**named[name], **dict(zip(self.grid, point, strict=True))}
            changes |= {path: values[draw] for path, values in drawn.items()}
            yield Condition(name, {path: changes[path] for path in self.paths if path in changes})

    def _points(self, path: str, axis: list[Any] | Steps) -> list[Any]:
        if isinstance(axis, Steps):
            points = _spread(axis)
            return list(dict.fromkeys(map(round, points) if self._is_whole(path, axis) else points))
        values: list[Any] = plain(axis)
        if len({value if _is_number(value) else json.dumps(value) for value in values}) < len(values):
            where = f"{self.base.label} (sweep: {path})"
            raise InputError(
                "a value is listed twice", "List each once, and repeat with --runs.", where=where
            )
        return values

    def _draws(self, path: str, axis: list[Any] | Interval) -> list[Any]:
        quantiles = generator(self.seed, f"batch/sample/{path}").random(self.sweep.samples)
        if not isinstance(axis, Interval):
            values = plain(axis)
            return [values[int(quantile * len(values))] for quantile in quantiles]
        if not self._is_whole(path, axis):
            return _between(axis.min, axis.max, axis.log, quantiles)
        return list(map(floor, _between(ceil(axis.min), floor(axis.max) + 1, axis.log, quantiles)))

    def _is_whole(self, path: str, axis: Interval) -> bool:
        return type(value_at(self._resolved, path)) is int if axis.whole is None else axis.whole

    @cached_property
    def _resolved(self) -> dict[str, Any]:
        return self.scenario.resolved()

    def _times(self) -> list[float]:
        curves = self.sweep.curves
        times = sorted(set(_spread(curves) if isinstance(curves, Steps) else curves))
        if len(times) > MAX_TIMES or (times and times[0] < 0):
            mend = f"Give at most {MAX_TIMES:,} times, none below 0."
            raise InputError("these times will not do for curves", mend, where=self.base.label)
        return times


def value_at(data: Any, path: str) -> Any:
    """None, if nothing is there."""
    for key in path.split("."):
        if isinstance(data, list):
            data = {str(index): item for index, item in enumerate(data)}
        data = data.get(key) if isinstance(data, dict) else None
    return data


def spelt(value: Any) -> str:
    """A value as `--set` reads it back."""
    is_word = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w./-]*", value)
    return value if is_word and parse(value, "")[0] == value else json.dumps(value, ensure_ascii=False)


def cells(settings: Sequence[Mapping[str, Any]], path: str) -> list[Cell]:
    """A path's column: numbers or truth values if all are, else text. None where it is not set."""
    values = [each[path] for each in settings if path in each]
    types = set(map(type, values))
    exact = all(_is_number(value) and abs(value) < 2**53 for value in values)
    convert = bool if types == {bool} else spelt if not exact else int if types == {int} else float
    return [convert(each[path]) if path in each else None for each in settings]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _spread(axis: Steps) -> list[float]:
    return _between(axis.min, axis.max, axis.log, np.linspace(0, 1, axis.steps))


def _between(low: float, high: float, log: bool, quantiles: NDArray[np.float64]) -> list[float]:
    values = low * (high / low) ** quantiles if log else low * (1 - quantiles) + high * quantiles
    return [float(f"{value:.12g}") for value in values]  # 0.3, not 0.30000000000000004
