"""The bundled scenarios, each with a picture of its world."""

import math

import numpy as np
import pygame

from whyworlds.loading.bundled import bundled
from whyworlds.loading.scenario import load
from whyworlds.loading.source import Source
from whyworlds.runs.simulation import Simulation
from whyworlds.viewer.canvas import CENTRE, Canvas, Spot
from whyworlds.viewer.drawing import Moment
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.layout import scale_for
from whyworlds.viewer.palette import BELIEF, INK, MUTED, PAPER, RULE, WHITE
from whyworlds.viewer.session import Scene
from whyworlds.viewer.view import View
from whyworlds.viewer.window import key_name

CARD = 235, 165
PICTURE = 400, 210
"""The canvas on which a world is drawn for a card, in its own units."""
GLIMPSES = 8
"""How many ticks are looked at for a picture."""


class Gallery:
    def __init__(self) -> None:
        self.entries = [(name, Source.read(path).data) for name, path in bundled().items()]
        self.entries.sort(key=lambda entry: "sweep" in entry[1])  # those are meant for `batch`
        self.closed = False
        self.chosen: str | None = None
        self._view, self._selected, self._columns, self._scale = View(), 0, 1, 1.0
        self._spots: list[Spot] = []
        self._cells: dict[int, Box] = {}
        self._pictures: dict[tuple[str, tuple[int, int]], pygame.Surface] = {}
        self._follow = False

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            point: Point = event.pos[0] / self._scale, event.pos[1] / self._scale
            for index in (index for index, cell in self._cells.items() if cell.holds(point)):
                self._selected = index
                if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                    self.chosen, self.closed = self.entries[index][0], True
        elif event.type == pygame.MOUSEWHEEL:
            for spot in self._spots:
                if spot.wheel:
                    spot.wheel(event.y)
        elif event.type == pygame.KEYDOWN:
            key = key_name(event)
            if key in ("return", "enter", "space", "escape", "q"):
                self.chosen = None if key in ("escape", "q") else self.entries[self._selected][0]
                self.closed = True
            move = {"left": -1, "right": 1, "up": -self._columns, "down": self._columns}.get(key, 0)
            self._selected, self._follow = min(max(self._selected + move, 0), len(self.entries) - 1), True

    def frame(self, surface: pygame.Surface, seconds: float) -> None:
        self._scale = scale_for(surface.get_size())
        canvas = Canvas(surface, self._scale)
        surface.fill(PAPER)
        header, box = canvas.box.inset(20, 6).cut_top(44)
        used = canvas.text("whyworlds", header.at(0, 0.5), 20, bold=True)
        advice = (
            f"{len(self.entries)} scenarios. Click one, or use the arrows and Enter; Esc comes back here."
        )
        canvas.text(advice, (header.x + used + 16, header.centre[1] + 2), 13, MUTED)
        footer, box = box.cut_bottom(56, 8)
        canvas.paragraph(str(self.entries[self._selected][1].get("description", "")), footer, 13, INK, CENTRE)
        self._columns, fitting = max(1, int(box.w // CARD[0])), max(1, int(box.h // CARD[1]))
        if self._follow:
            row, first = self._selected // self._columns, self._view.scrolls.get("gallery", 0)
            self._view.scrolls["gallery"], self._follow = min(max(first, row - fitting + 1), row), False
        rows = self._view.scroll(
            "gallery", canvas, box, math.ceil(len(self.entries) / self._columns), fitting
        )
        indices = range(rows.start * self._columns, len(self.entries))
        self._cells = dict(zip(indices, box.grid(self._columns, fitting, 10), strict=False))
        may_paint = True
        for index, cell in self._cells.items():
            may_paint &= not self._draw_card(canvas, cell, index, may_paint)
        self._spots = canvas.spots

    def _draw_card(self, canvas: Canvas, cell: Box, index: int, may_paint: bool) -> bool:
        """Whether a new picture was painted. One a frame keeps the page lively."""
        name, data = self.entries[index]
        canvas.rect(cell, WHITE, 10, BELIEF if index == self._selected else RULE)
        words, picture = cell.inset(10, 7).cut_bottom(48, 4)
        canvas.paragraph(str(data.get("title", name)), words._replace(h=33), 12)
        canvas.text(
            name, (words.x, words.bottom - 7), 10, BELIEF if index == self._selected else MUTED, room=words.w
        )
        rect = canvas.pixels(picture)
        if painting := may_paint and (name, rect.size) not in self._pictures:
            self._pictures = {key: kept for key, kept in self._pictures.items() if key[0] != name}
            self._pictures[name, rect.size] = _picture(name, rect.size)
        if painted := self._pictures.get((name, rect.size)):
            canvas.surface.blit(painted, rect)
        return painting


def _picture(name: str, size: tuple[int, int]) -> pygame.Surface:
    """The most colourful of the first moments."""
    simulation = Simulation(load(name, set={"agents": {}, "expect": {}}))
    drawing, glimpses = Scene(simulation.stages[0]).drawing, list[pygame.Surface]()
    pace = drawing.pace or 1
    while not glimpses or (len(glimpses) < GLIMPSES and simulation.step()):
        glimpses.append(surface := pygame.Surface(size))
        surface.fill(WHITE)
        canvas = Canvas(surface, min(size[0] / PICTURE[0], size[1] / PICTURE[1]))
        drawing.draw(canvas, Moment(simulation.time + 0.2 * pace, pace))
    return max(glimpses, key=lambda each: int(np.ptp(pygame.surfarray.array3d(each)[::3, ::3], axis=2).sum()))
