"""Objects that appear at places, move and vanish, above a board of any other events and states."""

import math
from collections.abc import Sequence
from itertools import chain

from whyworlds.core.events import Action, Event
from whyworlds.viewer import palette
from whyworlds.viewer.board import Board
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.drawing import Moment
from whyworlds.viewer.geometry import Box, between, ease, polar
from whyworlds.viewer.palette import FORCED, INK, MUTED, PAPER, RULE, Colour
from whyworlds.worlds.objects.vocabulary import NOWHERE, event_of
from whyworlds.worlds.objects.world import Objects

CHANGE = 0.25
"""The seconds that appearing, moving or vanishing takes."""
DARK = palette.BLUE, palette.GREEN, palette.RED
Berth = tuple[str, str]
"""A place, and an object that can be there."""


class ObjectsDrawing(Board, kind="objects"):
    parts = ("labels",)

    def __init__(self, world: Objects) -> None:
        super().__init__(world)
        self.stream = world.streams[0]
        self.berths: dict[str, list[str]] = {}
        """The objects that each place can hold."""
        self.where: dict[str, tuple[str, str, Event]] = {}
        """Each object's place before its latest event, its place now, and that event."""
        for event in map(event_of, list(self.actions)):
            if event.variable:
                self.tiles.pop(event.name, None)
                thing, *places = _arguments(event.name)
                for place in places:
                    self._allow(place, thing)
        self.things = list(dict.fromkeys(sorted(chain(*self.berths.values()))))
        if self.things:
            self.hint = "Click an object, or its outline, to toggle it."

    def observe(self, events: Sequence[Event]) -> None:
        others = []
        for event in (event for event in events if event.stream == self.stream):
            state = event.state or ""
            if state.startswith("At(") and (thing := state[3:-1]) in self.things:
                self.where[thing] = self.where.get(thing, (NOWHERE, NOWHERE))[1], str(event.value), event
                if event.value != NOWHERE:
                    self._allow(str(event.value), thing)
            else:
                others.append(event)
        super().observe(others)

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        box = canvas.box.inset(12)
        if not self.things:
            self.draw_tiles(canvas, box, moment)
            return
        if self.tiles:
            strip, box = box.cut_bottom(min(box.h * 0.45, 66 * math.ceil(len(self.tiles) / 4)), 8)
            self.draw_tiles(canvas, strip, moment)
        places, spots = sorted(self.berths, key=lambda place: (len(place), place)), {}
        for place, cell in zip(places, box.tiles(len(places), (150, 150), 10), strict=True):
            canvas.rect(cell, PAPER, 10, RULE)
            if cell.h > 50 and "labels" not in moment.hide:
                name, cell = cell.cut_bottom(22)
                canvas.text(place, name.at(0.5, 0.4), 12, MUTED, CENTRE, room=name.w - 8)
            held = self.berths[place]
            for thing, spot in zip(held, cell.inset(4).tiles(len(held), (96, 96)), strict=True):
                spots[place, thing] = Box.around(spot.centre, *[min(spot.w, spot.h) * 0.85] * 2)
        for (place, thing), spot in spots.items():
            here = thing in self.where and self.where[thing][1] == place
            if moment.buttons:  # in a stimulus, an outline would give away what is to come
                canvas.sprite(_shape, spot, self.things.index(thing), RULE, True)
            action = f"{'Disapp' if here else 'App'}({thing}, {place})"
            canvas.button(spot, Action(action), action)
        for thing in self.where:
            self._draw_thing(canvas, thing, spots, moment)

    def _allow(self, place: str, thing: str) -> None:
        if thing not in (held := self.berths.setdefault(place, [])):
            held.append(thing)

    def _draw_thing(self, canvas: Canvas, thing: str, spots: dict[Berth, Box], moment: Moment) -> None:
        before, now, event = self.where[thing]
        share = 1 if event.given else ease((moment.since(event.time) + 0.06) / CHANGE)
        start, end = spots.get((before, thing)), spots.get((now, thing))
        if not (spot := end or start):
            return
        centre = between((start or spot).centre, spot.centre, share)
        size = spot.w * (1 if start and end else share if end else 1 - share)
        if size > 2:
            index = self.things.index(thing)
            canvas.sprite(_shape, Box.around(centre, size, size), index, palette.series(index), False)
            if size > spot.w * 0.8 > 20 and "labels" not in moment.hide:
                ink = palette.WHITE if palette.series(index) in DARK else INK
                canvas.text(thing, centre, min(15, size / 3.5), ink, CENTRE, bold=True, room=size * 0.72)
        if event.forced and moment.since(event.time) < 2 * CHANGE:
            canvas.ring(centre, spot.w * 0.6, FORCED, 2)


def _arguments(name: str) -> list[str]:
    return name[name.index("(") + 1 : -1].split(", ")


def _shape(canvas: Canvas, index: int, colour: Colour, hollow: bool) -> None:
    """Each object has a shape of its own as well as a colour."""
    sides = (40, 4, 6, 5, 8)[index % 5]
    for radius, fill in [(50, colour), *[(46, PAPER)] * hollow]:
        turn = math.pi / 4 if sides == 4 else math.pi / 2
        reach = radius * (1.2 if sides == 4 else 0.99)
        canvas.polygon(
            [polar((50, 50), reach, turn + math.tau * corner / sides) for corner in range(sides)], fill
        )
