"""The results and the learning curves of an experiment, kept in step with each other."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import duckdb
import numpy as np

from whyworlds.batches.experiment import Experiment
from whyworlds.batches.job import Chunk, Rows
from whyworlds.batches.table import Table, name, reading
from whyworlds.core.errors import RunError

HELD_ROWS = 50_000
SAVE_SECONDS = 1
SAVING_SHARE = 0.02
"""Saves grow rarer, so as to take no more than this share of the time."""
_SQL_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}


class Store:
    """A run is done when `results` has its rows. There is no other record that could disagree."""

    def __init__(self, experiment: Experiment, folder: Path, drafts: Path) -> None:
        self._experiment = experiment
        self.db = duckdb.connect(config={"threads": 1, "temp_directory": str(drafts / "spill")})
        self.db.execute("SET enable_progress_bar = false; SET enable_external_file_cache = false")
        keys = ["run", "seed", "agent", *experiment.columns]
        self.results = Table(self.db, folder / "results", drafts, [*keys, "error"], "run, agent")
        self.curves = Table(self.db, folder / "curves", drafts, [*keys, "time"], "run, agent, time")
        self._held: list[Chunk] = []
        self._rows = 0
        self._due = self._cost = 0.0
        columns = [f"unnest(range({len(experiment.design.conditions)})) AS _condition"]
        for column, cells in experiment.columns.items():
            sql_type = _SQL_TYPES[next(type(cell) for cell in cells if cell is not None)]
            columns.append(f"unnest(?::{sql_type}[]) AS {name(column)}")
        self.db.execute(
            f"CREATE TABLE conditions AS SELECT {', '.join(columns)}", [*experiment.columns.values()]
        )
        self.db.execute("CREATE TABLE agents AS SELECT ? AS _names", [experiment.agents])

    def recover(self, retry: bool) -> None:
        """Clear up after a batch that was killed, and forget the failed runs if they are to be retried."""
        self.results.align()
        self.curves.align()
        if retry:
            self.results.discard("error IS NOT NULL")
        saved = self.results.files() and f"run NOT IN (SELECT run FROM {self.results.source()})"
        self.curves.discard(saved or "true")

    def missing(self) -> list[range]:
        total = self._experiment.design.runs
        done = np.zeros(total + 2, bool)
        done[[0, -1]] = True
        for file in self.results.files():
            query = f"SELECT run FROM {reading([file])} WHERE run < {total}"
            done[self.db.sql(query).fetchnumpy()["run"] + 1] = True
        edges = np.flatnonzero(done[1:] != done[:-1])
        return [range(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]

    def totals(self) -> tuple[int, int]:
        """How many runs there are, and how many failed. File by file, to keep memory flat."""
        counts = "count(DISTINCT run), count(DISTINCT run) FILTER (error IS NOT NULL)"
        each = [
            self.db.sql(f"SELECT {counts} FROM {reading([f])}").fetchall()[0] for f in self.results.files()
        ]
        return sum(runs for runs, _ in each), sum(failed for _, failed in each)

    def add(self, chunk: Chunk | None) -> None:
        """Take a chunk, if there is one, and save if it is time to."""
        if chunk:
            self._held.append(chunk)
            self._rows += len(chunk.results.run) + len(chunk.curves.run)
        if self._rows >= HELD_ROWS or monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        # Let go of them first: a save that is cut short may cost runs, which are redone, but doubles none.
        chunks, self._held, self._rows, started = self._held, [], 0, monotonic()
        if chunks:
            errors = {run: error for chunk in chunks for run, error in chunk.errors.items()}
            self.db.execute(
                "CREATE OR REPLACE TABLE errors AS "
                "SELECT unnest(?::BIGINT[]) AS run, unnest(?::VARCHAR[]) AS error",
                [[*errors], [*errors.values()]],
            )
            self._append(self.curves, Rows.joined([chunk.curves for chunk in chunks]))
            self._append(self.results, Rows.joined([chunk.results for chunk in chunks]))
            # One slow save, as the first is while it loads libraries, must not put off the next.
            before, self._cost = self._cost, monotonic() - started
            self._due = monotonic() + max(SAVE_SECONDS, min(before, self._cost) / SAVING_SHARE)

    def _append(self, table: Table, rows: Rows) -> None:
        if not len(rows.run):
            return
        design = self._experiment.design
        count = len(design.conditions)
        aliases = {score: f"_score{index}" for index, score in enumerate(rows.scores)}
        arrays = {"run": rows.run, "_agent": rows.agent, "time": rows.time}
        self.db.register("fresh", arrays | {aliases[score]: values for score, values in rows.scores.items()})
        table.append(
            f"SELECT *, {design.first_seed} + run // {count} AS seed, _names[_agent + 1] AS agent "
            f"FROM fresh JOIN conditions ON _condition = run % {count} CROSS JOIN agents "
            "LEFT JOIN errors USING (run)",
            aliases,
        )
        self.db.unregister("fresh")


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    """Says in one line why the folder could not be used, and lets Ctrl-C be Ctrl-C inside a query."""
    try:
        yield
    except (OSError, duckdb.IOException, duckdb.InvalidInputException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        if number := re.search(r'"errno":"(\d+)"', cause):  # DuckDB wraps the system's error in JSON
            cause = os.strerror(int(number[1]))
        raise RunError(
            f"Could not use {folder}: {cause.rstrip('.')}. Mend that, and the same command will resume."
        ) from error
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
