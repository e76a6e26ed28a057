"""Any belief at all, as the tables that it would print."""

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.world import Truth
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.palette import INK, MUTED
from whyworlds.viewer.panels.panel import Panel
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, arrows, heading, placeholder

ROW = 20
MOST_ROWS = 500
Cells = list[tuple[str, float]]
"""A line's texts, each with its width."""


class SectionsPanel(Panel[Belief]):
    @property
    def height(self) -> float:
        return ROW * sum(len(section.rows) + 2 for section in self.belief.sections(Truth()))

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        lines: list[tuple[str, Cells]] = []
        for section in self.belief.sections(self.reading.truth if view.truth else Truth()):
            lines.append(("title", [(section.title, box.w)]))
            lines += _lines(canvas, section, box.w)
        if not lines:
            placeholder(canvas, box, "Nothing to show yet.")
        for row, index in enumerate(view.scroll(self.key, canvas, box, len(lines), int(box.h // ROW))):
            (role, cells), line = lines[index], Box(box.x, box.y + row * ROW, box.w, ROW)
            for text, width in cells:
                cell, line = line.cut_left(width, 12)
                if role == "title":
                    heading(canvas, cell.inset(0, 2), text)
                else:
                    size, colour = (SMALL, MUTED) if role == "columns" else (12, INK)
                    canvas.text(arrows(text), cell.at(0, 0.5), size, colour, room=width)


def _lines(canvas: Canvas, section: Section, room: float) -> list[tuple[str, Cells]]:
    rows = section.rows[:MOST_ROWS]
    more = [("columns", [(f"and {len(section.rows) - MOST_ROWS:,} more", room)])] * (
        len(section.rows) > MOST_ROWS
    )
    if not section.columns:
        wrapped = (line for row in rows for line in canvas.wrap(" ".join(row), room, 12))
        return [("row", [(line, room)]) for line in wrapped] + more
    columns = zip(section.columns, *rows, strict=False)
    wanted = [max(canvas.measure(cell, 12) for cell in column) for column in columns]
    widths, left = [0.0] * len(wanted), room - 12 * (len(wanted) - 1)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], left / (len(wanted) - done))  # the widest columns give way
        left -= widths[index]
    table = [("columns", section.columns), *(("row", row) for row in rows)]
    return [(role, list(zip(cells, widths, strict=False))) for role, cells in table] + more
