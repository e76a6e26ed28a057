"""Any belief at all, as the tables that it would print."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.world import Truth
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import typeset
from whyworlds.viewer.palette import INK, MUTED
from whyworlds.viewer.panels.panel import Panel
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL

ROW, GAP = 18, 12
MOST_ROWS = 500
STYLES = {"title": (SMALL, MUTED), "columns": (SMALL, MUTED), "row": (12, INK)}


class Line(NamedTuple):
    style: str
    cells: Sequence[str]
    widths: Sequence[float]


class SectionsPanel(Panel[Belief]):
    def height(self, canvas: Canvas, width: float) -> float:
        return ROW * len(self._lines(canvas, width, Truth()))

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        lines = self._lines(canvas, box.w, self.reading.truth if view.truth else Truth())
        for row, index in enumerate(view.scroll(self.key, canvas, box, len(lines), int(box.h / ROW + 0.1))):
            (style, cells, widths), x = lines[index], box.x
            for text, width in zip(cells, widths, strict=False):
                canvas.text(
                    text, (x, box.y + 8 + row * ROW), *STYLES[style], bold=style == "title", room=width
                )
                x += width + GAP

    def _lines(self, canvas: Canvas, width: float, truth: Truth) -> list[Line]:
        """A blank line parts the sections."""
        sections = self.belief.sections(truth)
        return [line for each in sections for line in (Line("row", (), ()), *_lines(canvas, each, width))][1:]


def _lines(canvas: Canvas, section: Section, room: float) -> Iterator[Line]:
    rows = [[typeset(cell) for cell in row] for row in section.rows[:MOST_ROWS]]
    yield Line("title", [section.title], [room])
    if section.columns:
        widths = _widths(canvas, [section.columns, *rows], room)
        yield Line("columns", section.columns, widths)
    else:
        rows, widths = [[" ".join(row)] for row in rows], [room]
    for row in rows:
        wrapped = (canvas.wrap(cell, width + 1, 12) for cell, width in zip(row, widths, strict=False))
        yield from (Line("row", cells, widths) for cells in zip_longest(*wrapped, fillvalue=""))
    if len(section.rows) > MOST_ROWS:
        yield Line("columns", [f"and {len(section.rows) - MOST_ROWS:,} more"], [room])


def _widths(canvas: Canvas, rows: Sequence[Sequence[str]], room: float) -> list[float]:
    wanted = [max(canvas.measure(cell, 12) for cell in column) for column in zip(*rows, strict=False)]
    widths, left = [0.0] * len(wanted), room - GAP * (len(wanted) - 1)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], left / (len(wanted) - done))  # the widest columns give way
        left -= widths[index]
    return widths
