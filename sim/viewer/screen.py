"""One frame of the window. Each card is redrawn only when what it shows has changed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from math import inf

import pygame

from whyworlds.core.beliefs import Beliefs
from whyworlds.viewer import chrome
from whyworlds.viewer.canvas import CENTRE, LEADING, RIGHT, Canvas, Spot
from whyworlds.viewer.controls import TIPS, Controls
from whyworlds.viewer.drawing import Moment
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.layout import lay_out, scale_for
from whyworlds.viewer.lettering import figure
from whyworlds.viewer.mind import Mind
from whyworlds.viewer.palette import BELIEF, INK, MUTED, PAPER, RULE, TRUTH, WHITE, tint
from whyworlds.viewer.panels.truth import draw_truth
from whyworlds.viewer.sliders import draw_sliders
from whyworlds.viewer.timeline import Timeline
from whyworlds.viewer.widgets import chip, heading, placeholder

CAPTION = 15
LEAST = 230, 200
"""A card that has less room than this draws everything smaller."""
LOW = ("timeline", "sliders", "truth")
"""The cards that make do with little height."""


@dataclass
class Card:
    canvas: Canvas
    origin: Point = (0, 0)
    """In the window's pixels."""
    stamp: Hashable = None

    @property
    def frame(self) -> pygame.Surface:
        return self.canvas.surface.get_abs_parent()

    def local(self, pixel: Point) -> Point:
        scale = self.canvas.scale
        return (pixel[0] - self.origin[0]) / scale, (pixel[1] - self.origin[1]) / scale


class Screen:
    def __init__(self, controls: Controls, buttons: bool = True) -> None:
        self.controls, self.player, self.view = controls, controls.player, controls.view
        self.buttons = buttons
        self._origin = self.player.session.simulation.world.describe().laws.get("origin")
        self.scale = 1.0
        self.layers: list[Card] = []
        """What is on the screen, the topmost last."""
        self.changes = 0
        """Add one after any input, since a card may depend on any part of the view."""
        self._cards: dict[str, Card] = {}

    def draw(self, surface: pygame.Surface, pointer: Point | None = None) -> None:
        self.controls.follow_captions()
        self.scale = scale_for(surface.get_size())
        canvas, view, session = Canvas(surface, self.scale), self.view, self.player.session
        self.layers = [Card(canvas)]
        surface.fill(PAPER)
        shown = self.controls.shown
        minds = [session.minds[name] for name in shown]
        shared = len({session.scene(name) for name in shown}) < 2
        worlds = [self.controls.agent] if shared else [*shown]
        layout = lay_out(canvas.box, len(worlds), len(minds), view, self._caption(canvas))
        thoughts = session, *(mind.readings for mind in minds)
        moment = *thoughts, self.player.tick
        for index, (name, box) in enumerate(zip(worlds, layout.worlds, strict=True)):
            self._card(canvas, f"world {index}", box, moment, partial(self._world, name, not shared), True)
        for index, (mind, box) in enumerate(zip(minds, layout.minds, strict=True)):
            stamp = session, mind.readings, self.player.extent, self._lag(mind)
            self._card(canvas, f"mind {index}", box, stamp, partial(self._mind, mind, len(minds) == 1))
        if layout.truth:
            self._card(canvas, "truth", layout.truth, thoughts if minds else moment, self._truth, not minds)
        if layout.sliders:
            self._card(canvas, "sliders", layout.sliders, tuple(view.dials.items()), self._sliders)
        self._card(canvas, "timeline", layout.timeline, moment, self._timeline, True)
        if layout.caption:
            self._draw_caption(canvas, layout.caption)
        chrome.draw_header(canvas, layout.header, self.controls, self.buttons)
        chrome.draw_transport(canvas, layout.transport, self.controls, self.buttons)
        self._draw_overlays(Canvas(surface, self.scale), pointer)

    def draw_world(self, canvas: Canvas, agent: str | None) -> None:
        player, view = self.player, self.view
        reading = player.session.minds[agent].reading if agent and view.beliefs else None
        beliefs = reading.beliefs if reading else Beliefs()
        moment = Moment(player.time, player.pace, view.truth, view.hide, beliefs, self.buttons)
        player.session.scene(agent).drawing.draw(canvas, moment)

    def spot(self, pixel: Point, wanted: Callable[[Spot], object]) -> tuple[Spot, Card] | None:
        """The topmost such spot under a pixel."""
        for card in reversed(self.layers):
            point = card.local(pixel)
            for spot in reversed(card.canvas.spots):
                if wanted(spot) and spot.box.holds(point):
                    return spot, card
        return None

    def _card(
        self,
        canvas: Canvas,
        name: str,
        box: Box,
        stamp: Hashable,
        paint: Callable[[Canvas], None],
        live: bool = False,
    ) -> None:
        """A `live` card reads the simulation, so it keeps its old picture while that is moving."""
        outer, inner = canvas.pixels(box), canvas.pixels(box.inset(4))
        card = self._cards.get(name)
        if card is None or card.frame.get_size() != outer.size:
            frame = Canvas(pygame.Surface(outer.size, 0, canvas.surface), self.scale)
            frame.surface.fill(PAPER)
            frame.rect(frame.box, WHITE, 10, RULE)
            scale = min(self.scale, inner.w / LEAST[0], inf if name in LOW else inner.h / LEAST[1])
            part = frame.surface.subsurface(inner.move(-outer.x, -outer.y))
            card = self._cards[name] = Card(Canvas(part, max(scale, 0.7 * self.scale)))
        stamp = stamp, self.changes, self.view.beliefs, self.view.truth
        if card.stamp != stamp and (self.controls.worker.still or not live):
            card.canvas, card.stamp = Canvas(card.canvas.surface, card.canvas.scale), stamp
            card.canvas.surface.fill(WHITE)
            paint(card.canvas)
        card.origin = inner.topleft
        canvas.surface.blit(card.frame, outer)
        self.layers.append(card)

    def _world(self, agent: str | None, named: bool, canvas: Canvas) -> None:
        hint = self.player.session.scene(agent).drawing.hint if self.buttons and not named else ""
        if hint or named:
            line, canvas.box = canvas.box.cut_bottom(20)
        whole = canvas.surface.get_clip()
        canvas.surface.set_clip(canvas.pixels(canvas.box))
        self.draw_world(canvas, agent)
        canvas.surface.set_clip(whole)
        if hint or named:
            size, colour = (13, INK) if named else (11, MUTED)
            canvas.text(hint or str(agent), line.centre, size, colour, CENTRE, bold=named, room=line.w - 16)

    def _mind(self, mind: Mind, alone: bool, canvas: Canvas) -> None:
        title, box = canvas.box.inset(11, 6).cut_top(24, 6)
        names = self.controls.agents if alone and self.buttons else [mind.name]
        widths = [min(canvas.measure(name, 12) + 22, 150) for name in names]
        if len(names) > 1 and sum(widths) + 5 * len(names) < title.w:
            for index, (name, width) in enumerate(zip(names, widths, strict=True)):
                cell, title = title.cut_left(width, 5)
                chip(canvas, cell, name, name == mind.name, partial(self._choose, index), TIPS["agent"])
        else:
            if len(names) > 1:
                cell, title = title.cut_right(72, 8)
                count = f"{self.view.agent + 1} of {len(names)}"
                chip(canvas, cell, count, False, chrome.pressing(self.controls, "agent"), TIPS["agent"])
            used = canvas.text(mind.name, title.at(0, 0.5), 14, bold=True, room=title.w)
            title = title.cut_left(used, 8)[1]
        remark = self._lag(mind) or mind.kind
        if remark != mind.name and title.w > canvas.measure(remark, 12):
            canvas.text(remark, title.at(1, 0.5), 12, MUTED, RIGHT)
        if self.view.beliefs:
            clock = self.player.clock
            mind.draw(canvas, box, self.view, (clock.time(self.player.start), clock.time(self.player.extent)))
        else:
            placeholder(canvas, box, "What do you think?" + " Press B to see the beliefs." * self.buttons)
            canvas.button(box, chrome.pressing(self.controls, "beliefs"))

    def _lag(self, mind: Mind) -> str:
        """Says so if the beliefs on show are from before the latest event, and noticeably old."""
        player, ticks = self.player, self.player.session.scene(mind.name).tape.ticks
        if not (mind.reading and ticks) or mind.reading.time >= player.clock.time(ticks[-1]):
            return ""
        old = player.time - mind.reading.time > player.pace * player.speed / 2
        return f"as of t = {figure(mind.reading.time)}" * old

    def _choose(self, index: int, _: Point) -> None:
        self.view.agent = index

    def _truth(self, canvas: Canvas) -> None:
        title, box = canvas.box.inset(11, 6).cut_top(24, 6)
        canvas.text("The truth", title.at(0, 0.5), 14, TRUTH, bold=True)
        session, agent = self.player.session, self.controls.agent
        if agent is None:
            draw_truth(canvas, box, session.simulation.world.truth(), self.view)
        elif reading := session.minds[agent].reading:
            draw_truth(canvas, box, reading.truth, self.view)

    def _sliders(self, canvas: Canvas) -> None:
        agent = str(self.controls.agent)
        box = heading(canvas, canvas.box.inset(11, 4), "Parameters", agent)
        draw_sliders(canvas, box, self.controls.sliders(agent), self.view, self.controls.turn)

    def _timeline(self, canvas: Canvas) -> None:
        player, view, agent = self.player, self.view, self.controls.agent
        scene, clock = player.session.scene(agent), player.clock
        # One agent may be done long before another.
        done = scene.stage.actor is not None and scene.stage.finished
        last = scene.stage.now if done else player.extent
        first, now = clock.time(player.start), clock.time(min(player.tick, last))
        whole = clock.time(player.extent) - first
        span = max(player.span, 2 * player.pace)
        span = (whole * 1.02 if player.end and whole <= 4 * span else span) / view.zoom
        start = max(first, now - span * 0.985)
        mind = player.session.minds[agent] if agent and view.beliefs else None
        remarks = [str(agent)] * (len(self.controls.shown) > 1)
        remarks += [f"seconds from {self._origin}"] * bool(self._origin)
        Timeline(canvas, scene.tape, start, start + span, now).draw(
            canvas.box.inset(11, 3), view, mind, remarks
        )
        canvas.spots.insert(0, Spot(canvas.box, wheel=self._zoom))

    def _zoom(self, turn: float) -> None:
        self.view.zoom = min(max(self.view.zoom * 1.25**turn, 0.02), 1000)

    def _caption(self, canvas: Canvas) -> float:
        texts = (each.text for each in self.player.captions if each.text)
        lines = max((len(canvas.wrap(text, canvas.box.w - 64, CAPTION)) for text in texts), default=0)
        return lines and min(lines, 3) * CAPTION * LEADING + 14

    def _draw_caption(self, canvas: Canvas, box: Box) -> None:
        canvas.rect(box, tint(BELIEF, 0.1), 10, tint(BELIEF, 0.25))
        if told := self.player.told:
            room = box.inset(20, 7)
            height = min(room.h, len(canvas.wrap(told[-1].text, room.w, CAPTION)) * CAPTION * LEADING)
            canvas.paragraph(told[-1].text, Box.around(room.centre, room.w, height), CAPTION, INK, CENTRE)

    def _draw_overlays(self, canvas: Canvas, pointer: Point | None) -> None:
        if self.view.help:
            canvas.surface.fill((170, 170, 170), special_flags=pygame.BLEND_RGB_MULT)
            chrome.draw_help(canvas, self.controls)
            self.layers = [Card(canvas)]
        elif pointer and (found := self.spot(pointer, lambda spot: spot.tip)):
            chrome.draw_bubble(canvas, found[0].tip, Card(canvas).local(pointer))
        if self.view.notice:
            chrome.draw_bubble(canvas, self.view.notice, (canvas.box.w / 2, 36), 13)
