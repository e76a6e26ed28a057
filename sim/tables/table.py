"""An open table, and the few queries that its readers need."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.errors import InputError, suggest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_ROWS = 100_000_000
MAX_COLUMNS = 2_000
MAX_DISTINCT = 1_000_000
"""The most different texts in a column of names."""
_HEADING = 200
"""Any cell near the top may be a heading, so a long one is judged by this much."""


def literal(text: str) -> str:
    """Text as SQL. Nothing from a file or a user enters a query in any other way."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


@lru_cache(4096)
def folded(name: str) -> str:
    """A name without its case and punctuation, so that `Start time` is `start_time`."""
    return re.sub(r"[\W_]+", "", normalize("NFC", name).casefold()) or name.strip()


def gist(heading: str) -> str:
    """A heading folded, and without its unit: `Time (s)` is `time`."""
    return folded(re.sub(r"(?<=\w) ?[(\[][^()\[\]]{1,12}[)\]]$", "", heading.strip()[:_HEADING]))


class Coded(NamedTuple):
    """A column of few different texts: each row's index into `texts`, of which the first is the empty one."""

    codes: NDArray[np.int32]
    texts: Sequence[str]

    def map(self, convert: Callable[[str], Any], dtype: type) -> NDArray[Any]:
        return np.array([convert(text) for text in self.texts], dtype)[self.codes]


@dataclass
class Table:
    """Columns go by index. In SQL they are `c0`, `c1`... of `cells`: trimmed text, NULL if empty."""

    connection: "DuckDBPyConnection"
    label: str
    names: Sequence[str]
    notes: list[str]
    """How the file was read, in sentences."""
    separator: str = ""
    rows: int = field(init=False)
    has_comma: list[bool | None] = field(init=False)
    """For each column. Those without need no search for a decimal comma."""

    def __post_init__(self) -> None:
        commas = (f"bool_or(contains(c{index}, ','))" for index in range(len(self.names)))
        self.rows, *self.has_comma = self.aggregate("count(*)", *commas)

    def find(self, *names: str) -> int | None:
        """The column that has the first of these headings, whatever its case, punctuation and unit."""
        for name in names:
            for spell, wanted in ((str, name), (folded, folded(name)), (gist, folded(name))):
                found = [index for index, own in enumerate(self.names) if spell(own) == wanted]
                if len(found) > 1:
                    cause = f"{len(found)} columns are headed '{name}'"
                    raise InputError(cause, "Rename one.", where=self.label)
                if found:
                    return found[0]
        return None

    def require(self, name: str) -> int:
        if (index := self.find(name)) is None:
            raise InputError(f"there is no column '{name}'", suggest(name, self.names), where=self.label)
        return index

    def where(self, row: int) -> str:
        """A row's place: the line on which it starts, if the format has lines."""
        line = self.connection.execute(f"SELECT line FROM cells WHERE rowid = {row}").fetchall()[0][0]
        return f"{self.label}:{line}" if line else f"{self.label}, row {row + 1}"

    def refuse(self, condition: str, cell: str, cause: str, mend: str) -> None:
        """Raise `InputError` at the first row that meets an SQL condition. `{}` in `cause` is its `cell`."""
        query = f"SELECT rowid, {cell} FROM cells WHERE {condition} LIMIT 1"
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
        run(f"CREATE OR REPLACE TEMP TABLE vocabulary AS SELECT {', '.join([*lists, 'count(*)'])} FROM cells")
        for key, sql in texts.items():
            if (run(f'SELECT len("{key}") FROM vocabulary').fetchall()[0][0] or 0) > MAX_DISTINCT:
                cause = f"it has over {MAX_DISTINCT:,} different texts for '{key}'"
                raise InputError(cause, "Name a column whose texts repeat.", where=self.label)
            known = f"""SELECT unnest("{key}") FROM vocabulary UNION SELECT '' ORDER BY 1"""
            run(f'CREATE OR REPLACE TEMP TYPE "{key} code" AS ENUM ({known})')
            vocabularies[key] = run(f'SELECT enum_range(NULL::"{key} code")').fetchall()[0][0]
            selected[key] = f"""enum_code(coalesce({sql}, '')::"{key} code")::INTEGER"""
        columns = ", ".join(f'{sql} AS "{key}"' for key, sql in selected.items())
        arrays: dict[str, Any] = run(f"SELECT {columns} FROM cells").fetchnumpy()
        coded = {key: Coded(arrays.pop(key), known) for key, known in vocabularies.items()}
        return arrays, coded
