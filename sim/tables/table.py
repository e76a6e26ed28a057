"""An open table, and the few queries that its readers need."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.errors import InputError, suggest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_ROWS = 100_000_000
MAX_COLUMNS = 2_000
MAX_DISTINCT = 1_000_000
"""The most different texts in a column of names."""
_COUNTED_LINES = 2_000_000


def literal(text: str) -> str:
    """Text as SQL. Nothing from a file or a user enters a query in any other way."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def folded(name: str) -> str:
    """A heading without its case and punctuation, so that `Start time` is `start_time`."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


class Coded(NamedTuple):
    """A column of few different texts: each row's index into `texts`, of which the first is the empty one."""

    codes: NDArray[np.int32]
    texts: Sequence[str]

    def map(self, convert: Callable[[str], Any], dtype: type) -> NDArray[Any]:
        return np.array([convert(text) for text in self.texts], dtype)[self.codes]


@dataclass
class Table:
    """Columns go by index. In SQL they are `c0`, `c1`... of the view `cells`: trimmed text, NULL if empty."""

    connection: "DuckDBPyConnection"
    label: str
    names: Sequence[str]
    notes: list[str]
    """How the file was read, in sentences."""
    lines: Callable[[], Iterator[int]] | None = None
    """The line on which each row starts, where rows have lines."""
    separator: str = ""
    rows: int = field(init=False)
    has_comma: list[bool | None] = field(init=False)
    """For each column. Those without need no search for a decimal comma."""

    def __post_init__(self) -> None:
        # Reading every cell now brings a malformed row to light before anything is made of the others.
        commas = (f"bool_or(contains(c{index}, ','))" for index in range(len(self.names)))
        self.rows, *self.has_comma = self.aggregate("count(*)", *commas)
        if self.rows > MAX_ROWS:
            raise InputError(f"it has over {MAX_ROWS:,} rows", "Split it.", where=self.label)

    def find(self, *names: str) -> int | None:
        """The column that has the first of these headings, whatever its case and punctuation."""
        for name in names:
            exact = [index for index, own in enumerate(self.names) if own == name]
            found = exact or [index for index, own in enumerate(self.names) if folded(own) == folded(name)]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are headed '{name}'", "Rename one.", where=self.label)
            if found:
                return found[0]
        return None

    def require(self, name: str) -> int:
        if (index := self.find(name)) is None:
            raise InputError(f"there is no column '{name}'", suggest(name, self.names), where=self.label)
        return index

    def where(self, row: int) -> str:
        """A row's place. Finding its line means reading the file again, so a late row goes by its count."""
        if self.lines is not None and row < _COUNTED_LINES:
            for index, line in enumerate(self.lines()):
                if index == row:
                    return f"{self.label}:{line}"
        return f"{self.label}, row {row + 1}"

    def refuse(self, condition: str, cell: str, cause: str, mend: str) -> None:
        """Raise `InputError` at the first row that meets an SQL condition. `{}` in `cause` is its `cell`."""
        numbered = "SELECT *, row_number() OVER () - 1 AS place FROM cells"
        query = f"SELECT place, {cell} FROM ({numbered}) WHERE {condition} LIMIT 1"
        if found := self.connection.execute(query).fetchone():
            raise InputError(cause.replace("{}", repr(str(found[1])[:80])), mend, where=self.where(found[0]))

    def aggregate(self, *expressions: str) -> tuple[Any, ...]:
        return self.connection.execute(f"SELECT {', '.join(expressions)} FROM cells").fetchall()[0]

    def select(self, *expressions: str) -> list[tuple[Any, ...]]:
        """Every row as Python values, for a small table."""
        return self.connection.execute(f"SELECT {', '.join(expressions)} FROM cells").fetchall()

    def fetch(
        self, numbers: Mapping[str, str], texts: Mapping[str, str]
    ) -> tuple[dict[str, NDArray[Any]], dict[str, Coded]]:
        """SQL expressions as arrays, in the rows' order. Those of `numbers` must never be NULL."""
        run, selected, vocabularies = self.connection.execute, dict(numbers), {}
        lists = (f"""list(DISTINCT coalesce({sql}, '')) AS "{key}" """ for key, sql in texts.items())
        run(f"CREATE OR REPLACE TABLE vocabulary AS SELECT {', '.join([*lists, 'count(*)'])} FROM cells")
        for key, sql in texts.items():
            if (run(f'SELECT len("{key}") FROM vocabulary').fetchall()[0][0] or 0) > MAX_DISTINCT:
                cause = f"it has over {MAX_DISTINCT:,} different texts for '{key}'"
                raise InputError(cause, "Name a column whose texts repeat.", where=self.label)
            known = f"""SELECT unnest("{key}") FROM vocabulary UNION SELECT '' ORDER BY 1"""
            run(f'CREATE OR REPLACE TYPE "{key} code" AS ENUM ({known})')
            vocabularies[key] = run(f'SELECT enum_range(NULL::"{key} code")').fetchall()[0][0]
            selected[key] = f"""enum_code(coalesce({sql}, '')::"{key} code")::INTEGER"""
        columns = ", ".join(f'{sql} AS "{key}"' for key, sql in selected.items())
        arrays: dict[str, Any] = run(f"SELECT {columns} FROM cells").fetchnumpy()
        coded = {key: Coded(arrays.pop(key), known) for key, known in vocabularies.items()}
        return arrays, coded
