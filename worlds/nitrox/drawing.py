"""Cans on a table, seen from above, with their explosions and pressure waves."""

import math

import numpy as np

from whyworlds.core.events import Action
from whyworlds.core.nitrox import Position, distances
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box, Map, Point, ease, polar
from whyworlds.viewer.palette import (
    BLUE,
    FORCED,
    HIDDEN,
    INK,
    MUTED,
    ORANGE,
    RED,
    WHITE,
    WOOD,
    YELLOW,
    mix,
    tint,
)
from whyworlds.worlds.nitrox.world import NitroX

TABLE = tint(WOOD, 0.5)
BURST = 0.55
"""The seconds that an explosion lasts."""
MOST_WAVES = 24
"""Only the latest are drawn, since more would be a blur."""


class NitroXDrawing(Drawing[NitroX], kind="nitrox"):
    pace = 1
    parts = ("waves", "labels")
    hint = "Click a can to tap it."

    def __init__(self, world: NitroX) -> None:
        super().__init__(world)
        self._cans: dict[str, Position] = {}
        self._spacing = 1.0

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        world, table = self.world, canvas.box.inset(8)
        if world.cans is not self._cans:
            gaps = np.where((apart := distances(world.cans)) > 0, apart, np.inf).min(axis=1)
            self._cans, self._spacing = world.cans, float(np.median(gaps)) if gaps.min() < np.inf else 1.0
        place = Map(world.cans.values(), table.inset(14, 22), self._spacing * 0.6, 130 / self._spacing)
        step = place.unit * self._spacing
        size = min(max(step * 0.5, 3), 58)
        labels = "labels" not in moment.hide
        canvas.rect(table, TABLE, 10)
        if "waves" not in moment.hide:
            self._draw_waves(canvas, table, place, moment)
        if labels and len(world.trials) > 1:
            canvas.text(
                f"trial {world.trial + 1} of {len(world.trials):,}", (table.x + 12, table.y + 16), 12, MUTED
            )
        for name in world.reached if moment.truth else ():
            canvas.disc(
                place(world.cans[name]), size * 0.8, tint(HIDDEN, 0.45 if world.fired is not None else 0.2)
            )
        bursts: list[tuple[Point, float, bool]] = []
        for name, position in world.cans.items():
            centre, blast = place(position), world.explosions.get(name)
            spot = Box.around(centre, size, size * 1.2)
            canvas.sprite(_scorch if blast else _can, spot, blast.tapped if blast else size > 24)
            if blast and (age := moment.since(blast.time)) < BURST:
                bursts.append((centre, age / BURST, blast.tapped))
            elif labels and step > 34:
                canvas.text(name, (centre[0], spot.bottom + 10), 12, INK, CENTRE, room=step - 4)
            canvas.button(spot, None if blast else Action(name), name)
        for centre, share, tapped in bursts:
            reach = round(max(size, 7) * (1.3 + 0.55 * ease(share * 2)) * (1 - share**4))
            canvas.sprite(_burst, Box.around(centre, reach, reach))
            if tapped:
                canvas.arrow([polar(centre, size * away, 1.1) for away in (1.75, 1.05)], FORCED, 3)

    def _draw_waves(self, canvas: Canvas, table: Box, place: Map, moment: Moment) -> None:
        laws, clip = self.world.params, canvas.surface.get_clip()
        reach = math.hypot(table.w, table.h) / place.unit
        reach = reach if laws.wave_range is None else min(reach, laws.wave_range)
        canvas.surface.set_clip(canvas.pixels(table.inset(3)).clip(clip))
        for position, time in self.world.waves[-MOST_WAVES:]:
            if 0 < (radius := (moment.time - time) * laws.speed) <= reach:
                colour = mix(BLUE, TABLE, 0.25 + 0.7 * (radius / reach) ** 0.7)
                canvas.ring(place(position), radius * place.unit, colour, 2)
        canvas.surface.set_clip(clip)


def _can(canvas: Canvas, lettered: bool) -> None:
    steel = mix(MUTED, WHITE, 0.35)
    canvas.rect(Box(12, 8, 76, 108), steel, 14)
    canvas.rect(Box(12, 34, 76, 58), RED)
    canvas.rect(Box(72, 34, 16, 58), mix(RED, INK, 0.2))
    canvas.rect(Box(8, 4, 84, 16), MUTED, 8)
    canvas.rect(Box(8, 106, 84, 12), MUTED, 6)
    if lettered:
        canvas.text("X", (48, 63), 44, WHITE, CENTRE, bold=True)


def _scorch(canvas: Canvas, tapped: bool) -> None:
    canvas.polygon(_star((50, 62), 46, 9, 0.62), mix(TABLE, INK, 0.22))
    canvas.disc((50, 62), 14, FORCED if tapped else mix(TABLE, INK, 0.5))


def _burst(canvas: Canvas) -> None:
    for radius, colour in ((50, RED), (39, ORANGE), (24, YELLOW)):
        canvas.polygon(_star((50, 50), radius, 11, 0.6), colour)


def _star(centre: Point, radius: float, rays: int, notch: float) -> list[Point]:
    lengths = [notch if index % 2 else 1 - 0.08 * (index * 7 % 3) for index in range(2 * rays)]
    return [polar(centre, radius * length, math.pi * index / rays) for index, length in enumerate(lengths)]
