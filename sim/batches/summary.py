"""The mean of each score, with its confidence interval, for each condition and agent."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import Any, NamedTuple

from scipy.special import stdtrit

from whyworlds.batches.experiment import Experiment
from whyworlds.batches.table import Table, name

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    condition: int
    where: dict[str, Any]
    """The condition's columns, `agent` and, on a curve, `time`."""
    score: str
    n: int
    mean: float
    sd: float | None
    margin: float | None
    """Half the width of Student's interval. One run gives none."""

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        return (None, None) if self.margin is None else (self.mean - self.margin, self.mean + self.margin)


def estimates(table: Table, experiment: Experiment) -> list[Estimate]:
    """Each is over the runs that have a finite value of its score."""
    scores = table.scores()
    if not scores:
        return []
    times = ["time"] if "time" in table.keys else []
    moments = [
        f"{moment}(CASE WHEN isfinite({name(score)}) THEN {name(score)} END)"
        for score in scores
        for moment in ("count", "favg", "stddev_samp")
    ]
    groups = ", ".join([f"run % {len(experiment.design.conditions)}", "agent", *times])
    query = f"SELECT {groups}, {', '.join(moments)} FROM {table.source()} GROUP BY {groups} ORDER BY {groups}"
    rows = sorted(table.db.sql(query).fetchall(), key=lambda row: (row[0], experiment.agents.index(row[1])))
    found = []
    for condition, agent, *rest in rows:
        where = {column: cells[condition] for column, cells in experiment.columns.items()}
        where |= {"agent": agent} | {time: rest.pop(0) for time in times}
        for score, n, mean, sd in zip(scores, rest[::3], rest[1::3], rest[2::3], strict=True):
            if n:
                margin = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2)) * sd / sqrt(n) if n > 1 else None
                found.append(Estimate(condition, where, score, n, mean, sd, margin))
    return found


def tabulated(summary: Sequence[Estimate], keys: Sequence[str]) -> tuple[list[str], Iterator[list[Any]]]:
    """Columns and rows, for a CSV file or a data frame."""
    rows = ([*map(e.where.get, keys), e.score, e.n, e.mean, e.sd, *e.interval] for e in summary)
    return [*keys, "score", "n", "mean", "sd", "low", "high"], rows
