"""Smooth shapes and sharp text on a part of the window, in units that grow with the window."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pygame

from whyworlds.core.events import Action
from whyworlds.viewer import lettering
from whyworlds.viewer.geometry import Box, Point, polar
from whyworlds.viewer.palette import INK, WHITE, Colour

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
LEADING = 1.35
_THIN = 6
_FINE = 4
"""Sprites are painted this many times too large, and shrunk."""

Click = Action | Callable[[Point], Action | None]
"""An intervention, or a function of the place that was clicked, which may return one."""


class Spot(NamedTuple):
    """A place that answers the mouse."""

    box: Box
    tip: str = ""
    click: Click | None = None
    drags: bool = False
    wheel: Callable[[float], None] | None = None


class Canvas:
    """At the smallest window a unit is a pixel, and 13 is the size of ordinary text."""

    def __init__(self, surface: pygame.Surface, scale: float = 1) -> None:
        self.surface, self.scale = surface, scale
        self.box = Box(0, 0, surface.get_width() / scale, surface.get_height() / scale)
        self.spots: list[Spot] = []

    def button(self, box: Box, click: Click | None, tip: str = "") -> None:
        self.spots.append(Spot(box, tip, click))

    def rect(self, box: Box, fill: Colour, radius: float = 0, outline: Colour | None = None) -> None:
        pixels = self.pixels(box)
        corner = round(radius * self.scale)
        if outline:
            edge = max(1, round(self.scale))
            self._rounded(pixels, outline, corner)
            pixels, corner = pixels.inflate(-2 * edge, -2 * edge), corner - edge
        self._rounded(pixels, fill, corner)

    def disc(self, centre: Point, radius: float, fill: Colour, outline: Colour | None = None) -> None:
        size = max(1, round(radius * self.scale))
        x, y = round(centre[0] * self.scale), round(centre[1] * self.scale)
        if outline:
            self.surface.blit(_disc(size, outline), (x - size, y - size))
            size = max(1, size - round(1.4 * self.scale))
        self.surface.blit(_disc(size, fill), (x - size, y - size))

    def ring(self, centre: Point, radius: float, colour: Colour, width: float = 1) -> None:
        size, stroke = round(radius * self.scale), max(1, round(width * self.scale))
        pygame.draw.aacircle(self.surface, colour, self._scaled(centre), size, stroke)

    def line(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        stroke = max(1, round(width * self.scale))
        for start, end in pairwise(map(self._scaled, points)):
            pygame.draw.aaline(self.surface, colour, start, end, stroke)

    def polygon(self, points: Sequence[Point], fill: Colour) -> None:
        corners = [(round(x), round(y)) for x, y in map(self._scaled, points)]
        pygame.draw.polygon(self.surface, fill, corners)
        pygame.draw.aalines(self.surface, fill, True, corners)

    def arrow(self, points: Sequence[Point], colour: Colour, width: float = 1, blunt: bool = False) -> None:
        """A line with a head, or with the bar that means prevention."""
        tip, head = points[-1], 4 + 2.2 * width
        shaft = [point for point in points if math.dist(point, tip) > head] or [points[0]]
        back = math.atan2(tip[1] - shaft[-1][1], shaft[-1][0] - tip[0])
        if blunt:
            self.line([*shaft, tip], colour, width)
            self.line([polar(tip, head * 0.7, back + turn) for turn in (-1.57, 1.57)], colour, width + 1)
        else:
            self.line([*shaft, polar(tip, head * 0.7, back)], colour, width)
            self.polygon([tip, polar(tip, head, back - 0.4), polar(tip, head, back + 0.4)], colour)

    def sprite(self, paint: Callable[..., None], box: Box, *args: object) -> None:
        """Stamp what `paint(canvas, *args)` draws on a canvas 100 wide. It is painted once for each size."""
        size = max(1, round(box.w * self.scale)), max(1, round(box.h * self.scale))
        self.surface.blit(_sprite(paint, size, args), (round(box.x * self.scale), round(box.y * self.scale)))

    def inlay(self, paint: Callable[..., None], box: Box, *args: object) -> None:
        """Let `paint(canvas, *args)` fill a white box. While `args` stay equal, the picture is reused."""
        rect = self.pixels(box)
        part = _inlay(paint, rect.size, self.scale, args)
        self.surface.blit(part.surface, rect)
        for spot in part.spots:
            self.button(spot.box._replace(x=spot.box.x + box.x, y=spot.box.y + box.y), spot.click, spot.tip)

    def text(
        self,
        text: str,
        at: Point,
        size: float = 13,
        colour: Colour = INK,
        align: float = LEFT,
        *,
        bold: bool = False,
        room: float | None = None,
    ) -> float:
        """One line, centred vertically on `at`; returns its width. Past `room`, it is cut and gets a tip."""
        shown = text if room is None else self.shorten(text, room, size, bold)
        picture = lettering.picture(shown, round(size * self.scale), bold, colour)
        (w, h), (x, y) = picture.get_size(), self._scaled(at)
        self.surface.blit(picture, (round(x - w * align), round(y - h / 2)))
        width = w / self.scale
        if shown != text:
            self.spots.append(Spot(Box(at[0] - width * align, at[1] - size * 0.6, width, size * 1.2), text))
        return width

    def measure(self, text: str, size: float = 13, bold: bool = False) -> float:
        return lettering.width(text, round(size * self.scale), bold) / self.scale

    def shorten(self, text: str, room: float, size: float = 13, bold: bool = False) -> str:
        return lettering.shortened(text, round(size * self.scale), bold, math.ceil(room * self.scale))

    def wrap(self, text: str, room: float, size: float = 13) -> Sequence[str]:
        return lettering.wrapped(text, round(size * self.scale), False, int(room * self.scale))

    def paragraph(
        self, text: str, box: Box, size: float = 13, colour: Colour = INK, align: float = LEFT
    ) -> float:
        """As many lines as the box holds; returns their height."""
        lines, fitting = list(self.wrap(text, box.w, size)), max(1, int(box.h / (size * LEADING) + 0.01))
        if len(lines) > fitting:
            lines[fitting - 1 :] = [self.wrap(lines[fitting - 1], box.w - size - 2, size)[0] + "…"]
            self.button(box, None, text)
        for index, line in enumerate(lines):
            at = box.x + box.w * align, box.y + (index + 0.5) * size * LEADING
            self.text(line, at, size, colour, align, room=box.w)
        return len(lines) * size * LEADING

    def pixels(self, box: Box) -> pygame.Rect:
        x, y = round(box.x * self.scale), round(box.y * self.scale)
        # Neighbours must share an edge, but a rule or a stick must be as thick wherever it falls.
        w = round(box.w * self.scale) if box.w < _THIN else round(box.right * self.scale) - x
        h = round(box.h * self.scale) if box.h < _THIN else round(box.bottom * self.scale) - y
        return pygame.Rect(x, y, max(w, box.w > 0), max(h, box.h > 0))

    def _scaled(self, point: Point) -> Point:
        return point[0] * self.scale, point[1] * self.scale

    def _rounded(self, rect: pygame.Rect, colour: Colour, radius: int) -> None:
        if rect.w <= 0 or rect.h <= 0:
            return
        radius = max(0, min(radius, rect.w // 2, rect.h // 2))
        if radius:
            disc = _disc(radius, colour)
            for x, left in ((rect.left, 0), (rect.right - radius, radius)):
                for y, top in ((rect.top, 0), (rect.bottom - radius, radius)):
                    self.surface.blit(disc, (x, y), (left, top, radius, radius))
            for y in (rect.top, rect.bottom - radius):
                self._fill(pygame.Rect(rect.x + radius, y, rect.w - 2 * radius, radius), colour)
        self._fill(rect.inflate(0, -2 * radius), colour)

    def _fill(self, rect: pygame.Rect, colour: Colour) -> None:
        self.surface.fill(colour, rect.clip(self.surface.get_clip()))


@lru_cache(maxsize=1024)
def _disc(radius: int, colour: Colour) -> pygame.Surface:
    fine = radius * _FINE
    large = pygame.Surface((2 * fine, 2 * fine), pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, (fine, fine), fine)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


@lru_cache(maxsize=32)
def _inlay(
    paint: Callable[..., None], size: tuple[int, int], scale: float, args: tuple[object, ...]
) -> Canvas:
    canvas = Canvas(pygame.Surface((max(size[0], 1), max(size[1], 1))), scale)
    canvas.surface.fill(WHITE)
    paint(canvas, *args)
    return canvas


@lru_cache(maxsize=256)
def _sprite(paint: Callable[..., None], size: tuple[int, int], args: tuple[object, ...]) -> pygame.Surface:
    large = pygame.Surface((size[0] * _FINE, size[1] * _FINE), pygame.SRCALPHA)
    large.fill((*WHITE, 0))
    paint(Canvas(large, large.get_width() / 100), *args)
    return pygame.transform.smoothscale(large, size)
