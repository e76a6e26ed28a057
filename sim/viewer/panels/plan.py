"""What an acting agent will do next, and why."""

from collections.abc import Sequence

from whyworlds.core.beliefs.plan import Plan, chunks
from whyworlds.viewer.canvas import CENTRE, LEADING, RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import typeset
from whyworlds.viewer.palette import BELIEF, INK, MUTED, tint
from whyworlds.viewer.panels.panel import Panel
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, heading, summary, tallies

ROW, LINE = 25, 12 * LEADING


class PlanPanel(Panel[Plan]):
    def height(self, canvas: Canvas, width: float) -> float:
        return 20 + ROW * len(self._rows) + LINE * max(len(self._lines(canvas, width)), not self._rows)

    @property
    def _rows(self) -> dict[str, Sequence[str]]:
        rows = {"next": self.belief.actions, "gait": self.belief.gait}
        return {label: actions for label, actions in rows.items() if actions}

    def _lines(self, canvas: Canvas, width: float) -> list[str]:
        notes = ["The goal is unreachable."] * self.belief.unreachable + [*self.belief.notes]
        return [line for note in notes for line in canvas.wrap(typeset(note), width, 12)]

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        summary(canvas, box.cut_left(44)[1]._replace(h=16), tallies(self.belief.tallies), RIGHT)
        box = heading(canvas, box, "Plan")
        lines = self._lines(canvas, box.w)
        if not (self._rows or lines):
            canvas.text("None at present.", (box.x, box.y + LINE / 2), 12, MUTED)
        for label, actions in self._rows.items():
            row, box = box.cut_top(ROW)
            canvas.text(label, (row.x, row.y + 10), SMALL, MUTED)
            _draw_actions(canvas, row.cut_left(36)[1]._replace(h=20), actions)
        shown = view.scroll(self.key, canvas, box, len(lines), int(box.h / LINE + 0.1))
        for place, index in enumerate(shown):
            canvas.text(lines[index], (box.x, box.y + (place + 0.5) * LINE), 12, room=box.w)


def _draw_actions(canvas: Canvas, row: Box, actions: Sequence[str]) -> None:
    words = [action if times == 1 else f"{action} ×{times}" for action, times in chunks(actions)]
    for index, word in enumerate(words):
        width = canvas.measure(word, SMALL) + 12
        if width > row.w - 28 * (index < len(words) - 1):
            canvas.text(f"+{len(words) - index}", row.at(0, 0.5), SMALL, MUTED, room=row.w)
            canvas.button(row, None, ", ".join(words[index : index + 40]))
            return
        cell, row = row.cut_left(width, 3)
        canvas.rect(cell, tint(BELIEF), 5)
        canvas.text(word, cell.centre, SMALL, INK, CENTRE)
