"""What an acting agent will do next, and why."""

from collections.abc import Sequence

from whyworlds.core.beliefs.plan import Plan, chunks
from whyworlds.viewer.canvas import CENTRE, LEADING, RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import figure
from whyworlds.viewer.palette import BELIEF, INK, MUTED, tint
from whyworlds.viewer.panels.panel import Panel
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import SMALL, arrows, heading, summary

ROW, LINE = 25, 12 * LEADING


class PlanPanel(Panel[Plan]):
    @property
    def height(self) -> float:
        return 20 + ROW * len(self._rows) + LINE * min(6, len(self._notes) * 1.5 + 0.5)

    @property
    def _rows(self) -> dict[str, Sequence[str]]:
        rows = {"next": self.belief.actions, "gait": self.belief.gait}
        return {label: actions for label, actions in rows.items() if actions}

    @property
    def _notes(self) -> list[str]:
        return ["The goal is unreachable."] * self.belief.unreachable + [*self.belief.notes]

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        tallies = [f"{name.replace('_', ' ')} {figure(count)}" for name, count in self.belief.tallies.items()]
        summary(canvas, box.cut_left(44)[1]._replace(h=16), tallies, RIGHT)
        box = heading(canvas, box, "Plan")
        if not (self._rows or self._notes):
            canvas.text("None yet.", (box.x, box.y + 4), 12, MUTED)
        for label, actions in self._rows.items():
            row, box = box.cut_top(ROW)
            canvas.text(label, (row.x, row.y + 10), SMALL, MUTED)
            _draw_actions(canvas, row.cut_left(36)[1]._replace(h=20), actions)
        lines = [line for note in self._notes for line in canvas.wrap(arrows(note), box.w, 12)]
        for row_number, index in enumerate(
            view.scroll(self.key, canvas, box, len(lines), int(box.h / LINE + 0.1))
        ):
            canvas.text(lines[index], (box.x, box.y + (row_number + 0.5) * LINE), 12, room=box.w)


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
