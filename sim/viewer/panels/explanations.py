"""How likely each kind of explanation is, and how that has changed."""

from collections.abc import Iterator

from whyworlds.core.beliefs.explanations import Explanations
from whyworlds.viewer.canvas import RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.palette import INK, TRUTH, series
from whyworlds.viewer.panels.history import History
from whyworlds.viewer.panels.panel import LIKELY, Link, Panel, Reading
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import bar, heading, percent, tag

ROW = 30


class ExplanationsPanel(Panel[Explanations]):
    lasting = False

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.history = History()

    def height(self, canvas: Canvas, width: float) -> float:
        return (20 + ROW * len(self.belief.answer)) * bool(self.belief.answer)

    def note(self, belief: Explanations, reading: Reading) -> None:
        super().note(belief, reading)
        self.history.add(reading.time, belief.answer, reading.skipped)

    def links(self) -> Iterator[Link]:
        for effect, causes in self.belief.causes.items():
            yield from (Link(cause, effect) for cause, p in causes.items() if p > LIKELY)

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        probabilities = self.belief.answer
        colours = {name: series(index) for index, name in enumerate(probabilities)}
        bars, chart = box.cut_left(max(185, box.w * 0.45), 12)
        self.history.draw(canvas, heading(canvas, chart, "History"), colours, span)
        rows = heading(canvas, bars, "Explanations").grid(1, len(probabilities))
        for (name, probability), row in zip(probabilities.items(), rows, strict=True):
            y = row.y + 7
            used = canvas.text(name, (row.x, y), 12, room=row.w - 56)
            if view.truth and name == self.reading.truth.explanation:
                tag(canvas, "true", (row.x + used + 39, y), TRUTH)
            canvas.text(percent(probability), (row.right, y), 12, INK, RIGHT, bold=True)
            bar(canvas, Box(row.x, y + 10, row.w, 7), probability, colours[name])
