"""Shows sections in a terminal or a notebook, with users' text kept as text."""

import re
from collections.abc import Iterable
from html import escape
from io import StringIO
from typing import TYPE_CHECKING

from whyworlds.core.beliefs import Section

if TYPE_CHECKING:
    from rich.console import Console


def printable(text: str) -> str:
    """Control characters spelt out, since a terminal would obey them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def show(sections: Iterable[Section], console: "Console | None" = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    console = console or Console()
    if not console.is_terminal:
        console.width = 200  # a line for each row, for grep
    for index, (title, columns, rows) in enumerate(sections):
        console.print(Text("\n" * bool(index) + printable(title), style="bold"))
        if columns and rows:
            heads = (Column(Text(printable(column)), overflow="fold") for column in columns)
            table = Table(*heads, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
            for row in rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(Padding.indent(table, 2))
        else:
            for row in rows or [["none"]]:
                console.print(Text("  " + printable(" ".join(row))), soft_wrap=True)


def as_text(sections: Iterable[Section]) -> str:
    from rich.console import Console

    show(sections, Console(file=(text := StringIO()), force_terminal=False, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_html(sections: Iterable[Section]) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
            + "</tr>"
        )

    return "".join(
        f"<h4>{escape(title)}</h4><table>{line(columns, 'th')}"
        + "".join(line(row, "td") for row in rows)
        + "</table>"
        for title, columns, rows in sections
    )
