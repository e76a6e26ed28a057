"""Components in a ring that light up. The truth shows the wires, and the activations on their way."""

import math
from itertools import islice

from whyworlds.core.events import Action
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box, Map, Point, between, polar, towards
from whyworlds.viewer.palette import FAINT, FORCED, INK, ORANGE, PAPER, TRUTH, WHITE, YELLOW, mix, tint
from whyworlds.worlds.devices.world import Devices

GLOW = 0.5
"""The seconds for which a component stays lit."""
MOST_SIGNALS = 300


class DevicesDrawing(Drawing[Devices], kind="devices"):
    pace = 1
    parts = ("labels",)
    hint = "Click a component to activate it."

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        world, count = self.world, len(self.world.components)
        first = math.pi if count == 2 else math.pi / 2 + math.pi / count * (count % 2 == 0)
        angles = [first - math.tau * index / count for index in range(count)]
        ring = [(math.cos(angle), math.sin(angle)) for angle in angles]
        size = min(0.36, 0.62 * math.sin(math.pi / max(count, 2)))
        place = Map(ring, canvas.box.inset(16, 22), size * 1.3, 130)
        places, radius = dict(zip(world.components, map(place, ring), strict=True)), size * place.unit
        for name, centre in places.items():
            time, forced = world.activations.get(name, (-math.inf, False))
            glow = round(8 * max(0, 1 - (moment.since(time) / GLOW) ** 2)) / 8
            if glow:
                canvas.disc(centre, radius * 1.28, tint(FORCED if forced else ORANGE, 0.4 * glow))
            canvas.disc(centre, radius, mix(FAINT, FORCED if forced else ORANGE, glow))
            canvas.disc(centre, radius * 0.9, mix(PAPER, YELLOW, glow))
            if glow and forced:
                badge = polar(centre, radius, 0.8)
                canvas.disc(badge, radius * 0.3, FORCED)
                canvas.text("+", badge, radius * 0.45, WHITE, CENTRE, bold=True)
            if "labels" not in moment.hide and radius > 7:
                if canvas.measure(name, large := min(18, radius * 0.8), True) < radius * 1.5:
                    canvas.text(name, centre, large, INK, CENTRE, bold=True)
                else:
                    y = centre[1] + math.copysign(radius * 1.28 + 8, centre[1] - place((0, 0))[1] + 1)
                    room = min(radius * 3.6, 2 * centre[0] - 16, 2 * (canvas.box.w - centre[0]) - 16)
                    canvas.text(name, (centre[0], y), 12, INK, CENTRE, room=room)
            canvas.button(Box.around(centre, 2 * radius, 2 * radius), Action(name), name)
        if moment.truth:
            self._draw_wires(canvas, places, radius, moment)

    def _draw_wires(self, canvas: Canvas, places: dict[str, Point], radius: float, moment: Moment) -> None:
        wires, edges = {}, set(self.world.edges)
        for cause, effect in self.world.edges:
            start, end = places[cause], places[effect]
            aside = math.atan2(start[1] - end[1], end[0] - start[0]) + math.pi / 2
            start, end = (polar(point, 6 * ((effect, cause) in edges), aside) for point in (start, end))
            wires[cause, effect] = towards(start, end, radius + 3), towards(end, start, radius + 3)
            canvas.arrow(wires[cause, effect], TRUTH, 2)
        for cause, effect, sent, arrives in islice(self.world.signals.values(), MOST_SIGNALS):
            if (share := (moment.time - sent) / (arrives - sent)) < 1:
                canvas.disc(between(*wires[cause, effect], share), 5, YELLOW, INK)
