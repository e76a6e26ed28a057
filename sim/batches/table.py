"""A table on disk, as Parquet files that are each replaced whole or not at all."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FILE_ROWS = 200_000
"""New rows join the last file until it has this many."""
_GROUP_ROWS = 32_768


class Table:
    """Every file has the `keys` and then the same scores, and is sorted by `order`."""

    def __init__(
        self, db: "DuckDBPyConnection", folder: Path, drafts: Path, keys: Iterable[str], order: str
    ) -> None:
        self.db, self.folder, self.keys, self.order, self._drafts = db, folder, list(keys), order, drafts

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("part-*.parquet"))

    def source(self) -> str:
        """The whole table, for the FROM of a query."""
        return reading(self.files())

    def scores(self) -> list[str]:
        files = self.files()
        return self._scores([files[-1]]) if files else []

    def rows(self) -> Iterator[tuple[Any, ...]]:
        for file in self.files():
            rows = self.db.execute(f"FROM {reading([file])}")
            while some := rows.fetchmany(2048):
                yield from some

    def append(self, query: str, scores: Mapping[str, str]) -> None:
        """Add the rows of a query that has the keys, and each score under the given alias."""
        files, known = self.files(), self.scores()
        columns, named = list(known), []
        for score, alias in scores.items():
            column = self._column(score, columns)
            columns += [column] * (column not in columns)
            named.append(f"{alias} AS {name(column)}")
        rows = f"SELECT {', '.join([*map(name, self.keys), *named])} FROM ({query})"
        changes = {file: reading([file]) for file in files} if columns != known else {}
        if files and self._count(files[-1]) < FILE_ROWS:
            changes[files[-1]] = f"(FROM {reading(files[-1:])} UNION ALL BY NAME {rows})"
        else:
            number = int(files[-1].stem.removeprefix("part-")) + 1 if files else 0
            changes[self.folder / f"part-{number:05}.parquet"] = f"({rows})"
        self._replace(changes, columns)

    def discard(self, condition: str) -> None:
        changes = {
            file: f"(FROM {reading([file])} WHERE NOT ({condition}))"
            for file in self.files()
            if self._count(file, condition)
        }
        self._replace(changes, self.scores())

    def align(self) -> None:
        """Finish giving every file a new score, if a batch was killed between two of them."""
        if files := self.files():
            scores = self._scores(files)
            self._replace({f: reading([f]) for f in files if self._scores([f]) != scores}, scores)

    def _column(self, score: str, columns: list[str]) -> str:
        """SQL cannot tell `F1` from `f1`, and a score may be called `seed`."""
        taken = {column.lower() for column in [*self.keys, *columns]}
        while not score or (score not in columns and score.lower() in taken):
            score += "_"
        return score

    def _scores(self, files: list[Path]) -> list[str]:
        return sorted({*self.db.sql(f"FROM {reading(files)}").columns} - {*self.keys})

    def _count(self, file: Path, condition: str = "true") -> int:
        return int(self.db.sql(f"SELECT count(*) FROM {reading([file])} WHERE {condition}").fetchall()[0][0])

    def _replace(self, changes: Mapping[Path, str], scores: Iterable[str]) -> None:
        """Every draft is complete before the first takes a file's place."""
        for file, source in changes.items():
            held = self.db.sql(f"FROM {source}").columns
            cells = [
                name(each) if each in held else f"NULL::DOUBLE AS {name(each)}" for each in sorted(scores)
            ]
            draft = self._drafts / file.stem
            rows = f"SELECT {', '.join([*map(name, self.keys), *cells])} FROM {source} ORDER BY {self.order}"
            self.db.execute(
                f"COPY ({rows}) TO {text(str(draft))} (FORMAT parquet, ROW_GROUP_SIZE {_GROUP_ROWS})"
            )
            sync(draft)
        for file in changes:
            self.folder.mkdir(exist_ok=True)
            (self._drafts / file.stem).replace(file)


def sync(path: Path) -> None:
    """Without this, a power cut could leave an empty file under the final name."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def reading(files: list[Path]) -> str:
    # A folder called alpha=0.3 is not a column.
    paths = ", ".join(text(glob.escape(str(file))) for file in files)
    return f"read_parquet([{paths}], union_by_name = true, hive_partitioning = false)"
