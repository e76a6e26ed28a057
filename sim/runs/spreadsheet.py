"""CSV files in which a user's text cannot become a spreadsheet formula."""

import csv
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(path: Path, columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows as they come. Numbers stay numbers, and None is an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(_inert, row) for row in chain([columns], rows))


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_SIGNS) else cell
