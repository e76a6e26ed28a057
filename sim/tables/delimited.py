"""The rows of a CSV or TSV file, under the header that its reader expects.

DuckDB's sniffer cannot be told what to expect. It takes the rows above a longer one for titles and skips
them, and splits a TSV file at its decimal commas.
"""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from whyworlds.core.errors import InputError
from whyworlds.tables.table import gist
from whyworlds.tables.text import Text

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE = 200
"""The lines in which the header is looked for."""

Row = tuple[int, list[str]]
"""The line on which it starts, and its cells."""


@dataclass(frozen=True)
class Layout:
    text: Text
    separator: str
    names: list[str]
    titles: int
    """How many rows that are not empty stand above the header."""
    skip: int
    """The lines before the first row."""
    padded: bool
    """Whether runs of separators line the columns up for the eye, so that each run counts as one."""

    @classmethod
    def of(cls, text: Text, expected: Collection[str]) -> "Layout":
        with text.open() as file:
            sample = list(islice(file, _SAMPLE))
        wanted = {gist(name) for name in expected}
        # Line by line, so that a stray quote in a title cannot hide the header.
        split = {mark: [_cells(line, mark) for line in sample] for mark in SEPARATORS}
        if not (candidates := {mark: found for mark in split if (found := _header(split[mark], wanted))}):
            cause = "the file is empty" if len(sample) < _SAMPLE else f"its first {_SAMPLE} lines are empty"
            raise InputError(cause, "Give it a header, and a line for each row.", where=str(text.path))
        separator = max(candidates, key=lambda mark: candidates[mark][0])
        at = candidates[separator][1]
        titles = sum(bool(_filled(cells)) for cells in split[separator][:at])
        with text.open() as file:
            rows = _rows(islice(file, at, None), separator, text, at)
            (_, names), *body = islice((row for row in rows if _filled(row[1])), _SAMPLE)
        skip = at + 1 + "".join(names).count("\n")
        if body and all(re.fullmatch(r"[-=:+ ]{2,}", cell) for cell in _filled(body[0][1])):
            skip = body.pop(0)[0]
        names = [name.strip() for name in names]
        while not names[-1]:
            names.pop()
        spilt = any(_filled(cells[len(names) :]) for _, cells in body)
        padded = separator == "\t" and (spilt or not all(names[1:]))
        padded = padded and all(len(_filled(cells)) <= len(_filled(names)) for _, cells in body)
        return cls(text, separator, _filled(names) if padded else names, titles, skip, padded)

    def rows(self) -> Iterator[tuple[int | str, ...]]:
        """Each row's line, then a cell for each name."""
        width = len(self.names)
        with self.text.open() as file:
            for line, cells in _rows(islice(file, self.skip, None), self.separator, self.text, self.skip):
                if len(cells) == width and not self.padded:
                    yield line, *cells
                elif cells:
                    yield line, *self._evened(cells, f"{self.text.path}:{line}")

    def notes(self) -> list[str]:
        form = f"Columns are separated by {'runs of ' * self.padded}{SEPARATORS[self.separator]}."
        return [form, *[f"Title lines above the header, skipped: {self.titles}."] * bool(self.titles)]

    def _evened(self, cells: list[str], where: str) -> list[str]:
        width = len(self.names)
        if self.padded and len(cells := _filled(cells)) not in (0, width):
            raise InputError(
                f"the header and the rows have different numbers of tabs, and this row has {len(cells)} "
                f"values for {width} columns",
                "Put exactly one tab between columns.",
                where=where,
            )
        if _filled(cells[width:]):
            raise InputError(
                f"this row has more {SEPARATORS[self.separator]} than the header",
                "Head every column, and put quotes around a value that has the separator in it.",
                where=where,
            )
        return cells[:width] + [""] * (width - len(cells))


def _header(rows: list[list[str]], wanted: set[str]) -> tuple[tuple[float, ...], int] | None:
    """How much the rows look like a table, and which of them is its header."""
    widths = {at: width for at, cells in enumerate(rows) if (width := len(_filled(cells)))}
    if not widths:
        return None
    known = {at: len(wanted & {*map(gist, rows[at])}) * (width > 1) for at, width in widths.items()}
    usual = sorted(widths.values())[len(widths) // 2]
    at = max(widths, key=lambda at: (known[at], widths[at] >= usual))
    regular = [len(rows[later]) == len(rows[at]) for later in widths if later >= at]
    return (known[at], widths[at] > 1, sum(regular) / len(regular), widths[at]), at


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):  # too long for one cell, so this is not its separator
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [line]


def _rows(lines: Iterable[str], separator: str, text: Text, skipped: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        mend = 'Close each quote just before the separator, and write a quote inside quotes as "".'
        raise InputError(f"this row is malformed ({error})", mend, where=f"{text.path}:{line}") from None
