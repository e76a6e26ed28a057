"""Opens each format as the same view of text."""

import csv
import glob
import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from whyworlds.core.errors import InputError
from whyworlds.tables.delimited import MAX_LINE, Layout, is_gzip, text_lines
from whyworlds.tables.table import MAX_COLUMNS, Table, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pandas import DataFrame

_JSON = {".json", ".jsonl", ".ndjson"}
_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "1GB",
}


@contextmanager
def open_table(source: "Path | DataFrame", expected: Collection[str] = ()) -> Iterator[Table]:
    """Open a file or a data frame. Headings that are `expected` tell the header from the titles above it."""
    import duckdb

    label = str(source) if isinstance(source, Path) else "the data frame"
    with TemporaryDirectory() as scratch:
        settings: dict[str, Any] = {**_SETTINGS, "temp_directory": scratch}
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            try:
                if isinstance(source, Path):
                    yield _file(connection, source, label, expected, Path(scratch))
                else:
                    yield _frame(connection, source, label)
            except (duckdb.Error, UnicodeError, OSError, EOFError, zlib.error) as error:
                # DuckDB can cut a letter in half as it quotes a line, and so fail to decode its own message.
                cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
                mend = "Check the path, and that it is a whole CSV, TSV, JSON Lines or Parquet file."
                raise InputError(f"cannot read it ({cause})", mend, where=label) from None


def _file(
    connection: "DuckDBPyConnection", path: Path, label: str, expected: Collection[str], scratch: Path
) -> Table:
    if path.exists() and not path.is_file():
        raise InputError("this is not a file", "Save the table to a file, and name that.", where=label)
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            return _typed(
                connection, f"read_parquet({_named(path)}, hive_partitioning = false)", label, "Parquet"
            )
    start = next((line.strip() for line in text_lines(path, label) if line.strip()), "")
    if start.startswith(("{", "[{")) or (start and _JSON & {suffix.lower() for suffix in path.suffixes[-2:]}):
        return _json_lines(connection, path, label, scratch)
    return _delimited(connection, Layout.of(path, label, expected), scratch)


def _named(path: Path) -> str:
    """A file's name for DuckDB, which would take it for a URL or a pattern if it could."""
    return literal(glob.escape(str(path.resolve())))


def _view(connection: "DuckDBPyConnection", cells: Sequence[str], source: str, label: str) -> None:
    if not 0 < len(cells) <= MAX_COLUMNS:
        raise InputError(f"it has {len(cells):,} columns", f"Keep from 1 to {MAX_COLUMNS:,}.", where=label)
    texts = ", ".join(f"{cell} AS t{index}" for index, cell in enumerate(cells))
    columns = ", ".join(f"{_trimmed(f't{index}')} AS c{index}" for index in range(len(cells)))
    connection.execute(
        f"CREATE OR REPLACE VIEW cells AS SELECT {columns} FROM (SELECT {texts} FROM {source})"
    )


def _trimmed(text: str) -> str:
    # Trimming every cell would take longer than reading the file.
    tidy = f"{text} BETWEEN '!' AND '~' AND NOT ends_with({text}, ' ') AND NOT ends_with({text}, chr(160))"
    return f"CASE WHEN {tidy} THEN {text} ELSE nullif(trim({text}), '') END"


def _read_csv(path: Path, width: int, separator: str, quote: str = '"', skip: int = 0) -> str:
    columns = ", ".join(f"raw{index}: 'VARCHAR'" for index in range(width))
    return (
        f"read_csv({_named(path)}, auto_detect = false, header = false, hive_partitioning = false, "
        f"columns = {{{columns}}}, delim = '{separator}', quote = '{quote}', escape = '{quote}', "
        f"compression = '{'gzip' if is_gzip(path) else 'none'}', max_line_size = {MAX_LINE}, "
        f"skip = {skip}, buffer_size = {4 * MAX_LINE})"
    )


def _delimited(connection: "DuckDBPyConnection", layout: Layout, scratch: Path) -> Table:
    import duckdb

    width, label = len(layout.names), layout.label

    def lines() -> Iterator[int]:
        return (line for line, _ in layout.rows())

    def read(source: str) -> Table:
        _view(connection, [f"raw{index}" for index in range(width)], source, label)
        return Table(connection, label, layout.names, layout.notes(), lines, layout.separator)

    if not layout.padded and layout.skip == 1:
        with suppress(duckdb.Error, UnicodeError):
            return read(_read_csv(layout.path, width, layout.separator, skip=1))
    # DuckDB takes only regular rows. Copying the others evens them out, or names the line that is at fault.
    with (regular := scratch / "regular.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(cells for _, cells in layout.rows())
    return read(_read_csv(regular, width, ","))


def _json_lines(connection: "DuckDBPyConnection", path: Path, label: str, scratch: Path) -> Table:
    import duckdb

    def numbered() -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(text_lines(path, label), 1) if line.strip())

    def read(path: Path) -> Table:
        # A line is one cell of a CSV file to DuckDB, whose JSON reader would stop at a byte-order mark.
        source = _read_csv(path, 1, "\x01", quote="") + " WHERE raw0 IS NOT NULL"
        keys = "CASE WHEN json_type(raw0) = 'OBJECT' THEN json_keys(raw0) ELSE error('not an object') END"
        query = f"SELECT DISTINCT unnest({keys}) FROM {source} ORDER BY ALL LIMIT {MAX_COLUMNS + 1}"
        names = [name for (name,) in connection.execute(query).fetchall()]
        pointers = ", ".join(literal("/" + name.replace("~", "~0").replace("/", "~1")) for name in names)
        found = f"(SELECT json_extract_string(raw0, [{pointers}]) AS found FROM {source})"
        _view(connection, [f"found[{index + 1}]" for index in range(len(names))], found, label)
        return Table(
            connection, label, names, ["It is JSON Lines."], lambda: (line for line, _ in numbered())
        )

    with suppress(duckdb.Error, UnicodeError):
        return read(path)
    with (regular := scratch / "regular.jsonl").open("w", encoding="utf-8") as file:
        for number, line in numbered():
            with suppress(ValueError, RecursionError):
                if isinstance(json.loads(line), dict):
                    file.write(line.strip() + "\n")
                    continue
            mend = 'Write one object on each line, as in {"time": 1, "event": "press"}.'
            raise InputError("this line is not a JSON object", mend, where=f"{label}:{number}")
    return read(regular)


def _frame(connection: "DuckDBPyConnection", frame: "DataFrame", label: str) -> Table:
    if frame.index.dtype.kind == "M" and frame.index.name is None and "time" not in frame:
        frame = frame.rename_axis("time")
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    connection.register("frame", frame.set_axis([f"raw{index}" for index in range(frame.shape[1])], axis=1))
    return _typed(connection, "frame", label, "a data frame", [str(name) for name in frame.columns])


def _typed(
    connection: "DuckDBPyConnection", source: str, label: str, form: str, names: Sequence[str] = ()
) -> Table:
    described = connection.execute(f"DESCRIBE SELECT * FROM {source}").fetchall()
    cells = []
    for index, (_, kind, *_) in enumerate(described, 1):
        text = f"(#{index}::VARCHAR)"
        if kind in ("FLOAT", "DOUBLE"):  # one gap turns a column of whole ids into floats
            text = (
                f"CASE WHEN ends_with({text}, '.0') THEN {text}[:-3] WHEN NOT isnan(#{index}) THEN {text} END"
            )
        cells.append(f"(epoch_us(#{index}) / 1e6)::VARCHAR" if kind == "INTERVAL" else text)
    _view(connection, cells, source, label)
    return Table(connection, label, names or [name for name, *_ in described], [f"It is {form}."])
