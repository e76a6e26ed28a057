"""What a worker is told once, and what it sends back for each chunk of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds import __version__
from whyworlds.batches.kinds import Kinds
from whyworlds.loading.source import Source


@dataclass(frozen=True)
class Job:
    kinds: Kinds
    base: Source
    changes: Sequence[Mapping[str, Any]]
    """For each condition."""
    agents: Sequence[str]
    """Those of any condition."""
    first_seed: int
    times: Sequence[float]
    timeout: float
    version: str = __version__
    token: str = field(default_factory=token_hex)
    """Tells this batch from the others on a cluster."""


class Request(NamedTuple):
    runs: range
    seconds: float
    """Start no further run after this long."""
    failed: Mapping[int, str]
    """Runs that no worker survives, to be recorded with these errors."""
    announce: bool
    """Send each run's number as it starts, so that a death can be laid to it."""


class Overrun(NamedTuple):
    """A worker's last words."""

    run: int


Entry = tuple[int, int, float, Mapping[str, float]]
"""A run, an agent by its place in `Job.agents`, a time, and the scores then."""


class Rows(NamedTuple):
    """Entries as columns. NaN stands for a score that an entry lacks."""

    run: NDArray[np.int64]
    agent: NDArray[np.int64]
    time: NDArray[np.float64]
    scores: dict[str, NDArray[np.float64]]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Rows":
        run, agent, time, scores = zip(*entries, strict=True) if entries else ((),) * 4
        names = {name for each in scores for name in each}
        columns = {name: np.array([each.get(name) for each in scores], np.float64) for name in names}
        return cls(np.array(run, np.int64), np.array(agent, np.int64), np.array(time, np.float64), columns)

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        run, agent, time = (np.concatenate([part[index] for part in parts]) for index in range(3))
        scores = {
            name: np.concatenate([part.scores.get(name, np.full(len(part.run), np.nan)) for part in parts])
            for name in sorted({name for part in parts for name in part.scores})
        }
        return cls(run, agent, time, scores)


class Chunk(NamedTuple):
    """The outcome of the first so many runs of a request."""

    runs: range
    seconds: float
    results: Rows
    curves: Rows
    errors: dict[int, str]
