"""Loads each format into the same table of text."""

import csv
import glob
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from whyworlds.core.errors import InputError
from whyworlds.tables.database import connect
from whyworlds.tables.delimited import Layout
from whyworlds.tables.table import MAX_COLUMNS, MAX_ROWS, Table, literal
from whyworlds.tables.text import MAX_LINE, UTF8, Text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pandas import DataFrame

_JSON = {".json", ".jsonl", ".ndjson"}


@contextmanager
def open_table(
    source: "Path | DataFrame", expected: Collection[str] = (), encoding: str = UTF8
) -> Iterator[Table]:
    """Open a file or a data frame. Headings that are `expected` tell the header from the titles above it."""
    import duckdb

    label = str(source) if isinstance(source, Path) else "the data frame"
    with TemporaryDirectory() as scratch, connect() as connection:
        loader = _Loader(connection, label, Path(scratch))
        try:
            if isinstance(source, Path):
                yield loader.file(Text(source, encoding), expected)
            else:
                yield loader.frame(source)
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 12, 0) : error.end + 12]
            raise InputError(
                f"this is not {error.encoding.upper()} text, at {str(near)[1:]}",
                "Save it as CSV in UTF-8, or give a log's encoding, as in --set world.encoding=cp1252.",
                where=label,
            ) from None
        except (duckdb.Error, UnicodeError, OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            mend = "Check the path, and that it is a whole CSV, TSV, JSON Lines or Parquet file."
            raise InputError(f"cannot read it ({cause})", mend, where=label) from None


class _Loader:
    def __init__(self, connection: "DuckDBPyConnection", label: str, scratch: Path) -> None:
        self._connection, self._label, self._scratch = connection, label, scratch

    def file(self, text: Text, expected: Collection[str]) -> Table:
        path = text.path
        if path.exists() and not path.is_file():
            raise InputError(
                "this is not a file", "Save the table to a file, and name that.", where=str(path)
            )
        with path.open("rb") as raw:
            if raw.read(4) == b"PAR1":
                return self._typed(f"read_parquet({_named(path)}, hive_partitioning = false)", "Parquet")
        text.check_size()
        with text.open() as file:
            start = file.read(4096).lstrip()
        if start.startswith(("{", "[{")) or (start and _JSON & {each.lower() for each in path.suffixes[-2:]}):
            return self._json_lines(text, expected)
        layout = Layout.of(text, expected)
        self._check_width(width := len(layout.names))
        self._load([f"raw{index}" for index in range(width)], self._staged(layout.rows(), width), "line")
        return Table(self._connection, self._label, layout.names, layout.notes(), layout.separator)

    def frame(self, frame: "DataFrame") -> Table:
        if frame.index.dtype.kind == "M" and frame.index.name is None and "time" not in frame:
            frame = frame.rename_axis("time")
        if any(name is not None and name not in frame for name in frame.index.names):
            frame = frame.reset_index()
        self._check_width(frame.shape[1])
        numbered = frame.set_axis([f"raw{index}" for index in range(frame.shape[1])], axis=1)
        self._connection.register("frame", numbered)
        return self._typed("frame", "a data frame", [str(name) for name in frame.columns])

    def _json_lines(self, text: Text, expected: Collection[str]) -> Table:
        with text.open() as file:
            source = self._staged(((at, row) for at, line in enumerate(file, 1) if (row := line.strip())), 1)
        keys = "CASE WHEN json_valid(raw0) AND raw0 ^@ '{' THEN json_keys(raw0) ELSE [NULL] END"
        listed = f"SELECT line, unnest({keys}) AS name FROM {source}"
        firsts = dict(self._query(f"SELECT name, min(line) FROM ({listed}) GROUP BY name ORDER BY 2, 1"))
        if None in firsts:
            mend = 'Write one object on each line, as in {"time": 1, "event": "press"}.'
            raise InputError("this line is not a JSON object", mend, where=f"{self._label}:{firsts[None]}")
        paths = {name: [name] for name in firsts}
        nested = (name for name in expected if name not in firsts and name.partition(".")[0] in firsts)
        paths |= {name: name.split(".") for name in nested}
        self._check_width(len(names := list(paths)))
        pointers = ", ".join(map(_pointer, paths.values()))
        found = f"(SELECT line, json_extract_string(raw0, [{pointers}]) AS found FROM {source})"
        self._load([f"found[{index + 1}]" for index in range(len(names))], found, "line")
        return Table(self._connection, self._label, names, ["It is JSON Lines."])

    def _typed(self, source: str, form: str, names: Sequence[str] = ()) -> Table:
        described = self._query(f"DESCRIBE SELECT * FROM {source}")
        self._check_width(len(described))
        if self._query(f"SELECT count(*) FROM {source}")[0][0] > MAX_ROWS:
            raise InputError(f"it has over {MAX_ROWS:,} rows", "Split it.", where=self._label)
        self._load(
            [_as_text(f"#{at}", kind) for at, (_, kind, *_) in enumerate(described, 1)], source, "NULL"
        )
        names = names or [name for name, *_ in described]
        return Table(self._connection, self._label, names, [f"It is {form}."])

    def _staged(self, rows: Iterable[Iterable[object]], width: int) -> str:
        """SQL for rows that each have a line's number, then so many cells."""
        with (path := self._scratch / "rows.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        columns = "".join(f", raw{index}: 'VARCHAR'" for index in range(width))
        return (
            f"read_csv({_named(path)}, auto_detect = false, header = false, hive_partitioning = false, "
            f"columns = {{line: 'INTEGER'{columns}}}, quote = '\"', escape = '\"', new_line = '\\r\\n', "
            f"max_line_size = {4 * MAX_LINE}, buffer_size = {4 * MAX_LINE})"
        )

    def _load(self, cells: Sequence[str], source: str, line: str) -> None:
        texts = ", ".join(f"{cell} AS t{index}" for index, cell in enumerate(cells))
        columns = ", ".join(f"{_tidied(f't{index}')} AS c{index}" for index in range(len(cells)))
        inner = f"SELECT {texts}, {line}::INTEGER AS line FROM {source}"
        self._query("SET disabled_optimizers = 'common_subexpressions'")  # quadratic in the columns
        self._query(f"CREATE TEMP TABLE cells AS SELECT {columns}, line FROM ({inner})")
        self._query("RESET disabled_optimizers")

    def _check_width(self, width: int) -> None:
        if not 0 < width <= MAX_COLUMNS:
            raise InputError(
                f"it has {width:,} columns", f"Keep from 1 to {MAX_COLUMNS:,}.", where=self._label
            )

    def _query(self, sql: str) -> list[Any]:
        return self._connection.execute(sql).fetchall()


def _named(path: Path) -> str:
    """A file's name for DuckDB, which would take it for a URL or a pattern if it could."""
    return literal(glob.escape(str(path.resolve())))


def _pointer(keys: Iterable[str]) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _as_text(column: str, kind: str) -> str:
    text = f"({column}::VARCHAR)"
    if kind in ("FLOAT", "DOUBLE"):  # one gap turns a column of whole ids into floats
        return f"CASE WHEN ends_with({text}, '.0') THEN {text}[:-3] WHEN NOT isnan({column}) THEN {text} END"
    return f"(epoch_us({column}) / 1e6)::VARCHAR" if kind == "INTERVAL" else text


def _tidied(text: str) -> str:
    """Trimmed, and with one spelling of each accent: macOS writes é as two characters."""
    # Trimming every cell would take longer than reading the file.
    bare = f"{text} BETWEEN '!' AND '~' AND NOT ends_with({text}, ' ') AND NOT ends_with({text}, chr(160))"
    return f"nfc_normalize(CASE WHEN {bare} THEN {text} ELSE nullif(trim({text}), '') END)"
