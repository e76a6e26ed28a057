"""How some probabilities have changed over a run."""

from collections.abc import Mapping
from typing import NamedTuple

from whyworlds.viewer.canvas import RIGHT, Canvas
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.palette import MUTED, PAPER, RULE, Colour

MOST_SAMPLES = 240


class Sample(NamedTuple):
    time: float
    probabilities: Mapping[str, float]
    skipped: bool
    """If so, there is no saying when the change from the sample before came about."""


class History:
    def __init__(self) -> None:
        self.samples: list[Sample] = []

    def add(self, time: float, probabilities: Mapping[str, float], skipped: bool = False) -> None:
        samples = self.samples
        if len(samples) > 1 and samples[-2].probabilities == samples[-1].probabilities == probabilities:
            samples.pop()  # a level stretch needs only its ends
        samples.append(Sample(time, probabilities, skipped))
        if len(samples) > MOST_SAMPLES:
            step = (time - samples[0].time) / (MOST_SAMPLES / 2) or 1
            thinned = {(sample.time - samples[0].time) // step: sample for sample in samples[1:]}
            samples[1:] = thinned.values()

    def draw(
        self, canvas: Canvas, box: Box, colours: Mapping[str, Colour], span: tuple[float, float]
    ) -> None:
        plot = Box(box.x + 34, box.y + 5, box.w - 38, box.h - 10)
        for level, label in ((0, "0"), (0.5, "50%"), (1, "100%")):
            y = plot.at(0, 1 - level)[1]
            canvas.rect(Box(plot.x, y, plot.w, 1), PAPER if level else RULE)
            if level != 0.5 or plot.h > 44:
                canvas.text(label, (plot.x - 6, y), 9, MUTED, RIGHT)
        start, length = span[0], max(span[1], self.samples[-1].time) - span[0] or 1
        for name, colour in reversed(list(colours.items())):
            points: list[Point] = []
            for time, probabilities, skipped in self.samples:
                x, y = plot.at(max(0, time - start) / length, 1 - probabilities.get(name, 0))
                if len(points) > 1 and abs(points[-2][1] - y) + abs(points[-1][1] - y) < 0.2:
                    points.pop()
                elif (
                    points and not skipped and abs(points[-1][1] - y) > (0.2 if x - points[-1][0] > 5 else 4)
                ):
                    points.append((x, points[-1][1]))  # a belief holds until the event that changes it
                points.append((x, y))
            canvas.line(points, colour, 2)
            canvas.disc(points[-1], 3, colour)
