"""One agent's beliefs, each in the panel for its type."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from whyworlds.core.beliefs import Belief
from whyworlds.viewer.canvas import RIGHT, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import figure
from whyworlds.viewer.panels import panel_for
from whyworlds.viewer.panels.panel import Link, Panel, Reading
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import footnote, heading, placeholder, tallies

GAP, SCORE = 10, 18


class Mind:
    def __init__(self, name: str, kind: str) -> None:
        self.name, self.kind = name, kind
        self.reading: Reading | None = None
        self.readings = 0
        self._panels: dict[tuple[int, type[Belief]], Panel[Any]] = {}
        self._links: Mapping[str, Sequence[Link]] | None = None

    @property
    def panels(self) -> list[Panel[Any]]:
        beliefs = self.reading.beliefs if self.reading else ()
        return [self._panels[index, type(belief)] for index, belief in enumerate(beliefs)]

    @property
    def lasting(self) -> bool:
        return all(panel.lasting for panel in self.panels)

    @property
    def links(self) -> Mapping[str, Sequence[Link]]:
        """The causes that the agent believes in, by effect."""
        if self._links is None:
            self._links = found = defaultdict[str, list[Link]](list)
            for panel in self.panels:
                for link in panel.links():
                    found[link.effect].append(link)
        return self._links

    def note(self, reading: Reading) -> None:
        self.reading, self._links = reading, None
        self.readings += 1
        for index, belief in enumerate(reading.beliefs):
            key = index, type(belief)
            if key not in self._panels:
                self._panels[key] = panel_for(belief)(f"{self.name}/{index}")
            self._panels[key].note(belief, reading)

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        """Panels that know their height go on top, and the others share the rest."""
        scores = self.reading.scores if self.reading else {}
        heights = {panel: panel.height(canvas, box.w) for panel in self.panels}
        panels = sorted((each for each in heights if heights[each] != 0), key=lambda each: not heights[each])
        spare = box.h - sum(box.h if heights[each] is None else (heights[each] or 0) + GAP for each in panels)
        if scores and spare > 20 + SCORE * len(scores):
            table, box = box.cut_bottom(spare if panels else 20 + SCORE * len(scores))
            _draw_scores(canvas, table, scores)
        elif scores:
            box = footnote(canvas, box, tallies(scores))
        if not panels:
            placeholder(canvas, box, "This agent has no beliefs to show." if self.reading else "Thinking…")
        for index, panel in enumerate(panels):
            left = len(panels) - index
            share = box.h if left == 1 else min(heights[panel] or inf, (box.h + GAP) / left - GAP)
            part, box = box.cut_top(share, GAP)
            panel.draw(canvas, part, view, span)


def _draw_scores(canvas: Canvas, box: Box, scores: Mapping[str, float]) -> None:
    box = heading(canvas, box._replace(w=min(box.w, 260)), "Scores")
    for name, score in scores.items():
        row, box = box.cut_top(SCORE)
        used = canvas.text(figure(score), row.at(1, 0.5), 12, align=RIGHT, bold=True)
        canvas.text(name.replace("_", " "), row.at(0, 0.5), 12, room=row.w - used - 8)
