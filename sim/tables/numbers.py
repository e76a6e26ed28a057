"""Numbers with a decimal point or a decimal comma, and with or without marks between the thousands."""

from typing import Literal

from whyworlds.tables.table import Table

Decimal = Literal[".", ","]

_GAP = r"[ \x{a0}\x{202f}\x{2019}'']"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
"""1,234 is about one in Berlin and about a thousand in Boston."""


def _written_with(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(({_GAP}|[{'.' if decimal == ',' else ','}])\d{{3}})+"
    return rf"[-+]?({grouped}|\d*)([{decimal}]\d+)?([eE][-+]?\d+)?"


def number(table: Table, column: int, decimal: Decimal | None = None) -> str:
    """SQL for a column's finite numbers, NULL in other cells."""
    return finite(plain(table, column, decimal))


def finite(text: str) -> str:
    # DuckDB would take 1_2 for twelve.
    value = f"try_cast({text} AS DOUBLE)"
    return f"CASE WHEN isfinite({value}) AND NOT contains({text}, '_') THEN {value} END"


def plain(table: Table, column: int, decimal: Decimal | None = None) -> str:
    """SQL for a column's text, with its numbers respelt as 1234.5."""
    cell = f"c{column}"
    if not table.has_comma[column] and decimal != ",":
        return cell
    decimal = decimal or _decimal(table, column)
    bare = f"regexp_replace({cell}, '[^-+0-9eE{decimal}]', '', 'g')"
    matches = f"regexp_full_match({cell}, '{_written_with(decimal)}')"
    return f"CASE WHEN {matches} THEN replace({bare}, ',', '.') ELSE {cell} END"


def _decimal(table: Table, column: int) -> Decimal:
    """The mark that the column's own numbers show."""
    point, comma, either = (
        f"regexp_full_match(c{column}, '{form}')" for form in (*map(_written_with, ".,"), _EITHER)
    )
    points, commas, any_comma = table.aggregate(
        f"bool_or({point} AND NOT {comma})",
        f"bool_or({comma} AND NOT {point})",
        f"bool_or(contains(c{column}, ',') AND ({point} OR {comma}))",
    )
    if not any_comma:
        return "."
    if bool(points) == bool(commas):
        if not points and table.separator == ";":
            commas = True  # spreadsheets use semicolons just where the comma is the decimal mark
        else:
            table.refuse(
                either,
                f"c{column}",
                "{} could have a decimal mark or a mark between thousands",
                "Save the numbers with decimal points alone, or set the `decimal` mark to '.' or ','.",
            )
    if commas:
        table.notes.append(f"Numbers in '{table.names[column]}' have decimal commas.")
    return "," if commas else "."
