"""Events and states against time, as in Ho's temporal diagrams, with arrows for believed causes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice

from whyworlds.core.conditions import holds
from whyworlds.core.events import Event, is_hidden
from whyworlds.viewer.canvas import CENTRE, RIGHT, Canvas, Spot
from whyworlds.viewer.geometry import Box, Point, arc, towards
from whyworlds.viewer.lettering import ABSENT, figure, natural
from whyworlds.viewer.mind import Mind
from whyworlds.viewer.palette import (
    BELIEF,
    FAINT,
    FORCED,
    HIDDEN,
    INK,
    MUTED,
    PAPER,
    RULE,
    WHITE,
    Colour,
    tint,
)
from whyworlds.viewer.panels.panel import Link
from whyworlds.viewer.tape import Lane, Tape
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import heading, placeholder, summary

ROW, LEAST_ROW = 15, 12
"""Rows are squeezed only if that lets them all be seen."""
GRAIN = 5
"""Events nearer to each other than this share a mark."""
MOST_EXPLAINED = 80
"""Only the latest effects get arrows, since more would be a blur."""
CROWD = 40
"""With more rows than this, a state that has not changed lately is left out."""


class Timeline:
    """One frame of it, showing the times from `start` to `end`."""

    def __init__(self, canvas: Canvas, tape: Tape, start: float, end: float, now: float) -> None:
        self.canvas, self.tape, self.start, self.end, self.now = canvas, tape, start, end, now
        self.plot = canvas.box
        self.rows: dict[Lane, Box] = {}
        self.marks: list[tuple[Event, Point]] = []
        self.values: list[tuple[Event, Box]] = []

    def draw(self, box: Box, view: View, mind: Mind | None, remarks: Sequence[str] = ()) -> None:
        links = mind.links if mind else {}
        since = self.tape.trials[-1] if mind and not mind.lasting and self.tape.trials else -math.inf
        title, box = box, heading(self.canvas, box, "Timeline")
        legend = _draw_legend(self.canvas, (title.right, title.y + 8), view.truth)
        axis, box = box.cut_bottom(13, 2)
        guessed = any(is_hidden(link.cause) for group in links.values() for link in group)
        most = int(box.h // LEAST_ROW) - guessed
        canvas, lanes = self.canvas, self._lanes(view.truth, links, most)
        fitting = most if len(lanes) <= most else int(box.h // ROW) - guessed
        shown = view.scroll("timeline", canvas, box, len(lanes), fitting)
        if remarks := [f"{len(shown)} of {len(lanes):,} rows"] * (len(shown) < len(lanes)) + [*remarks]:
            summary(canvas, Box(title.x + 64, title.y, legend - title.x - 64, 16), remarks)
        several = len({lane.stream for lane in lanes}) > 1
        names = [f"{lanes[i].stream}: " * several + lanes[i].name for i in shown]
        widest = max((canvas.measure(name, 11) for name in names), default=0)
        gutter, plot = box.cut_left(min(max(widest, 56), box.w * 0.2), 14)
        self.plot = plot = plot._replace(w=plot.w - 8)
        self._draw_axis(axis)
        if not lanes:
            placeholder(canvas, plot, "Nothing has happened yet." if not self.tape.lanes else "All is quiet.")
        count = len(shown) + guessed
        rows = plot._replace(h=min(plot.h, 42 * count)).grid(1, count) if count else []
        guess = rows.pop(0) if guessed else None
        if guess:
            canvas.text("inferred", (gutter.right, guess.centre[1]), 11, BELIEF, RIGHT)
        for index, name, row in zip(shown, names, rows, strict=True):
            colour = HIDDEN if is_hidden(lanes[index].name) else INK
            canvas.text(name, (gutter.right, row.centre[1]), 11, colour, RIGHT, room=gutter.w)
            self.rows[lanes[index]] = row
            self._draw_lane(lanes[index], row)
        canvas.rect(Box(self._x(self.now), plot.y, 1, plot.h + 2), MUTED)
        effects = [
            (event, place)
            for event, place in self.marks
            if event.label in links and event.time >= since and not (event.forced or event.hidden)
        ]
        for event, place in nlargest(MOST_EXPLAINED, effects, key=lambda mark: mark[0].tick):
            self._draw_causes(event, place, links[event.label], guess)
        for event, band in self.values:  # after the arrows, which would strike them through
            text = figure(event.value or 0)
            canvas.rect(band._replace(w=min(band.w, canvas.measure(text, 10))), _band_colour(event))
            canvas.text(text, band.at(0, 0.5), 10, INK, room=band.w)
        for event, place in self.marks:
            self._draw_mark(event, place)

    def _lanes(self, hidden: bool, links: Mapping[str, Sequence[Link]], room: int) -> list[Lane]:
        """All, if there is room; else the states and the events in sight, those that beliefs name first."""
        lanes = [lane for lane in self.tape.lanes.values() if hidden or not lane.events[-1].hidden]
        if len(lanes) > room:
            recent = [lane for lane in lanes if lane.events[-1].time >= self.start]
            states = [lane for lane in lanes if lane.events[-1].value is not None]
            lanes = recent if len(recent) + len(states) > CROWD else list({*recent, *states})
        lanes.sort(key=lambda lane: (natural(lane.stream), natural(lane.name)))
        if len(lanes) > max(room, 0):
            labels = {
                name for group in islice(links.values(), 2 * room) for link in group for name in link[:2]
            }
            linked = {self.tape.lane(lanes[0].stream, label) for label in labels}
            lanes.sort(
                key=lambda lane: (lane not in linked, (last := lane.events[-1]).given, last.value is not None)
            )
        return lanes

    def _x(self, time: float) -> float:
        share = (time - self.start) / (self.end - self.start)
        return self.plot.x + self.plot.w * min(max(share, 0), 1)

    def _draw_axis(self, axis: Box) -> None:
        room = max(90, self.canvas.measure(f"{self.end:,.2f}", 10) + 20)
        rough = (self.end - self.start) * room / self.plot.w
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        for index in range(math.ceil(self.start / step), math.floor(self.end / step) + 1):
            x = self._x(index * step)
            self.canvas.rect(Box(x, self.plot.y, 1, self.plot.h), PAPER)
            label = f"{index * step:,.14g}"
            if x + self.canvas.measure(label, 10) / 2 < self.canvas.box.right:
                self.canvas.text(label, (x, axis.centre[1]), 10, MUTED, CENTRE)
        trials = [time for time in self.tape.trials if time >= self.start]
        for time in trials if len(trials) < self.plot.w / 8 else ():
            self.canvas.rect(Box(self._x(time), self.plot.y, 1, self.plot.h), RULE)

    def _draw_lane(self, lane: Lane, row: Box) -> None:
        canvas, events, y = self.canvas, lane.events, row.centre[1]
        index, grain = lane.index(self.start), GRAIN * (self.end - self.start) / row.w
        kept = self._x(events[0].time) if lane.forgotten else row.x
        canvas.rect(Box(kept, y, row.right - kept, 1), RULE)
        if kept - row.x > 100:
            canvas.text("no longer kept", (kept - 8, y), 10, FAINT, RIGHT)
        seen = events[max(0, index - 1) : index]
        while index < len(events):
            index = max(index + 1, lane.index(events[index].time + grain))
            seen.append(events[index - 1])
        for event, until in zip(seen, [*(each.time for each in seen[1:]), self.now], strict=False):
            left, right = self._x(event.time), self._x(until)
            if event.value is not None and event.value not in ABSENT and right - left > 2:
                band = Box.around(((left + right - 1) / 2, y + 0.5), right - left - 1, min(13, row.h - 1))
                canvas.rect(band, _band_colour(event))
                if band.w > 16 and (band.w > 70 or canvas.measure(figure(event.value), 10) < band.w - 10):
                    self.values.append((event, band.inset(0, 1)._replace(x=left + 7, w=band.w - 10)))
            if event.time >= self.start and not event.given:
                self.marks.append((event, (left, y)))

    def _draw_mark(self, event: Event, place: Point) -> None:
        spot = Box.around(place, 11, 11)
        if event.forced:
            self.canvas.sprite(_diamond, spot)
        elif event.hidden:
            self.canvas.disc(place, 4, WHITE, HIDDEN)
        else:
            self.canvas.disc(place, 3.5 if event.value is None else 2.5, INK)
        if len(self.marks) < 200:
            self.canvas.spots.append(
                Spot(spot, f"{event.label} at {event.time:.10g}" + ", forced" * event.forced)
            )

    def _draw_causes(self, effect: Event, place: Point, links: Sequence[Link], guess: Box | None) -> None:
        found = list(self._causes(effect, links))
        sources = [(self._x(cause.time), row.centre[1]) for cause, row in found if row]
        if not found and guess and any(is_hidden(link.cause) for link in links):
            sources = [(max(place[0] - 16, self.plot.x), guess.centre[1])]
            self.canvas.disc(sources[0], 4, WHITE, BELIEF)
        for source in sources:
            across, down = place[0] - source[0], place[1] - source[1]
            bend = 11 if abs(down) < 1 else -math.copysign(8, down) if across < 4 else 0
            path = arc(source, place, bend)
            inner = [point for point in path if min(math.dist(point, source), math.dist(point, place)) > 5]
            start, tip = towards(source, path[1], 4), towards(place, inner[-1] if inner else source, 4.5)
            if math.dist(source, place) > 12:
                self.canvas.arrow([start, *inner, tip], BELIEF, 1)

    def _causes(self, effect: Event, links: Sequence[Link]) -> Iterator[tuple[Event, Box | None]]:
        """For each link, the latest event that fits it, and its row if it is in sight."""
        trial = next((time for time in reversed(self.tape.trials) if time <= effect.time), -math.inf)
        for link in links:
            if is_hidden(link.cause) or not (lane := self.tape.lane(effect.stream, link.cause)):
                continue
            slack = 4 * math.ulp(effect.time) + 1e-9 * link.low
            first = lane.index(max(trial, effect.time - link.high - slack))
            for cause in reversed(lane.events[first : lane.through(effect.time - link.low + slack)]):
                if cause.label == link.cause and cause is not effect and self._in_context(link, cause):
                    yield cause, self.rows.get(lane) if cause.time >= self.start else None
                    break

    def _in_context(self, link: Link, cause: Event) -> bool:
        lanes = (self.tape.lanes.get((cause.stream, name)) for clause in link.when for name in clause)
        states = {lane.name: value for lane in lanes if lane and (value := lane.value(cause)) is not None}
        return not cause.given and holds(link.when, {**states, **(cause.args or {})})


def _draw_legend(canvas: Canvas, right: Point, hidden: bool) -> float:
    """Returns its left edge."""
    x, y = right
    for word in ["believed cause", *["hidden"] * hidden, "forced", "event"]:
        x -= canvas.text(word, (x, y), 10, MUTED, RIGHT) + 9
        if word == "forced":
            canvas.sprite(_diamond, Box.around((x, y), 11, 11))
        elif word == "believed cause":
            canvas.arrow([(x - 14, y), (x + 4, y)], BELIEF)
            x -= 10
        else:
            canvas.disc((x, y), 4, *((WHITE, HIDDEN) if word == "hidden" else (INK,)))
        x -= 16
    return x


def _band_colour(event: Event) -> Colour:
    return tint(HIDDEN if event.hidden else MUTED, 0.17)


def _diamond(canvas: Canvas) -> None:
    canvas.polygon([(50, 0), (100, 50), (50, 100), (0, 50)], FORCED)
