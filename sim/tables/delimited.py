"""The layout of a CSV or TSV file: its separator, its header, and what stands around its rows.

DuckDB reads the rows, but its own guesses are not used: they can take ragged rows for titles, and skip them.
"""

import csv
import gzip
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from whyworlds.core.errors import InputError
from whyworlds.tables.table import folded

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
MAX_LINE = 2_000_000
_SAMPLE = 200
"""The lines in which the header is looked for."""

Row = tuple[int, int, list[str]]
"""Its first line, its last line, and its cells."""


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def text_lines(path: Path, label: str) -> Iterator[str]:
    opener = gzip.open if is_gzip(path) else open
    file: TextIO
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if "\0" in line or not (line.isascii() or not re.search("[\udc80-\udcff]", line)):
                mend = "Save it as CSV, TSV or JSON Lines in UTF-8, or as Parquet."
                raise InputError("this is not UTF-8 text", mend, where=f"{label}:{number}")
            if len(line) == MAX_LINE:
                cause = f"this line has over {MAX_LINE:,} characters"
                raise InputError(cause, "Put each row on a line of its own.", where=f"{label}:{number}")
            yield line


@dataclass(frozen=True)
class Layout:
    path: Path
    label: str
    separator: str
    names: list[str]
    titles: int
    """How many rows that are not empty stand above the header."""
    skip: int
    """The lines before the first row."""
    padded: bool
    """Whether runs of separators line the columns up for the eye, so that each run counts as one."""

    @classmethod
    def of(cls, path: Path, label: str, expected: Collection[str]) -> "Layout":
        sample = list(islice(text_lines(path, label), _SAMPLE))
        wanted = {folded(name) for name in expected}
        candidates = []
        for separator in SEPARATORS:
            rows: list[Row] = []
            with suppress(InputError):  # the sample may end inside quotes
                rows.extend(row for row in _rows(sample, separator, label) if _filled(row[2]))
            if rows:
                candidates.append((*_header([cells for *_, cells in rows], wanted), separator, rows))
        if not candidates:
            list(_rows(sample, ",", label))
            raise InputError("the file is empty", "Give it a header, and a line for each row.", where=label)
        _, titles, separator, rows = max(candidates, key=lambda candidate: candidate[0])
        (_, skip, names), *body = rows[titles:]
        if body and all(re.fullmatch(r"[-=:+ ]{2,}", cell) for cell in _filled(body[0][2])):
            skip = body.pop(0)[1]
        names = [name.strip() for name in names]
        while not names[-1]:
            names.pop()
        spilt = [cells for *_, cells in body if _filled(cells[len(names) :])]
        padded = separator == "\t" and (bool(spilt) or not all(names[1:]))
        padded = padded and all(len(_filled(cells)) <= len(_filled(names)) for *_, cells in body)
        return cls(path, label, separator, _filled(names) if padded else names, titles, skip, padded)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and its cells, as many as there are names."""
        width = len(self.names)
        body = islice(text_lines(self.path, self.label), self.skip, None)
        for line, _, cells in _rows(body, self.separator, self.label, self.skip):
            if not cells:
                continue
            if self.padded and len(cells := _filled(cells)) not in (0, width):
                raise InputError(
                    f"the header and the rows have different numbers of tabs, and this row has {len(cells)} "
                    f"values for {width} columns",
                    "Put exactly one tab between columns.",
                    where=f"{self.label}:{line}",
                )
            if len(cells) > width and _filled(cells[width:]):
                raise InputError(
                    f"this row has more {SEPARATORS[self.separator]} than the header",
                    "Head every column, and put quotes around a value that has the separator in it.",
                    where=f"{self.label}:{line}",
                )
            yield line, cells[:width] + [""] * (width - len(cells))

    def notes(self) -> list[str]:
        form = f"Columns are separated by {'runs of ' * self.padded}{SEPARATORS[self.separator]}."
        return [form, *[f"Title lines above the header, skipped: {self.titles}."] * bool(self.titles)]


def _header(rows: list[list[str]], wanted: set[str]) -> tuple[tuple[float, ...], int]:
    """How much the rows look like a table, and which of them is its header."""
    widths = [len(_filled(cells)) for cells in rows]
    known = [len(wanted & {*map(folded, cells)}) * (len(_filled(cells)) > 1) for cells in rows]
    usual = sorted(widths)[len(rows) // 2]
    at = (
        known.index(max(known)) if any(known) else next(i for i, width in enumerate(widths) if width >= usual)
    )
    regular = sum(len(cells) == len(rows[at]) for cells in rows[at:]) / len(rows[at:])
    return (known[at], widths[at] > 1, regular, widths[at]), at


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _rows(lines: Iterable[str], separator: str, label: str, skipped: int = 0) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last = skipped
    try:
        for cells in reader:
            first, last = last + 1, skipped + reader.line_num
            yield first, last, cells
    except csv.Error as error:
        mend = 'Close each quote just before the separator, and write a quote inside quotes as "".'
        raise InputError(f"this row is malformed ({error})", mend, where=f"{label}:{last + 1}") from None
