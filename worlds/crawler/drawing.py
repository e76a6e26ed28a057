"""The robot from the side. The view follows it, and the marks on the floor show how far it has come."""

import math
from collections.abc import Sequence

from whyworlds.core.events import Action, Event
from whyworlds.core.goals import GOAL
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box, Map, Point, between, ease
from whyworlds.viewer.palette import BLUE, INK, MUTED, ORANGE, PAPER, RED, RULE, WHITE, WOOD, mix, tint
from whyworlds.worlds.crawler.body import MOVES
from whyworlds.worlds.crawler.world import Crawler


class CrawlerDrawing(Drawing[Crawler], kind="crawler"):
    parts = ("labels",)
    hint = "The buttons drive the joints, and turn the goal round."

    def __init__(self, world: Crawler) -> None:
        super().__init__(world)
        self.pace = 6 if world.setting.acted else 2
        self._before = self._now = world.x, world.pose
        self._moved = -math.inf

    def observe(self, events: Sequence[Event]) -> None:
        if (state := (self.world.x, self.world.pose)) != self._now:
            self._before, self._now, self._moved = self._now, state, events[0].time

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        body, box, labels = self.world.body, canvas.box.inset(8), "labels" not in moment.hide
        share = ease((moment.time - self._moved + 0.05) / 0.8)
        x = self._before[0] + (self._now[0] - self._before[0]) * share
        pose = between(self._before[1], self._now[1], share)
        if moment.buttons:
            buttons, box = box.cut_bottom(24, 6)
            self._draw_buttons(canvas, buttons)
        floor, air = box.cut_bottom(min(max(30, box.h * 0.2), box.h / 2))
        reach = body.upper_arm + body.forearm
        corners = [(-0.15 * body.length, 0), (body.length + reach, body.height + body.upper_arm * 1.15)]
        unit = Map(corners, air.inset(8, air.h * 0.04)).unit
        rear = air.centre[0] - unit * (body.length + reach * 0.75) / 2
        self._draw_floor(canvas, floor, rear - x * unit, unit)
        tilt = body.tilt(pose)

        def placed(point: Point) -> Point:
            across = point[0] * math.cos(tilt) - point[1] * math.sin(tilt)
            return rear + unit * across, floor.y - unit * (
                point[0] * math.sin(tilt) + point[1] * math.cos(tilt)
            )

        hull = [(0, 0), (body.length, 0), (body.length, body.height), (0, body.height)]
        outline = [placed(corner) for corner in hull]
        canvas.polygon(outline, BLUE)
        canvas.line([*outline, outline[0]], mix(BLUE, INK, 0.4), 2)
        eye = placed((body.length * 0.82, body.height * 0.6))
        canvas.disc(eye, (size := unit * min(body.height, body.length) * 0.17), WHITE)
        canvas.disc(
            (eye[0] + size * (0.3 if self.world.direction == "forward" else -0.3), eye[1]), size / 2, INK
        )
        shoulder, elbow, tip = map(placed, body.arm(pose))
        thick = min(max(unit * reach * 0.04, 3), 9)
        tip = tip[0], min(tip[1], floor.y - thick * 0.6)
        canvas.line([shoulder, elbow, tip], ORANGE, thick)
        for joint in (shoulder, elbow):
            canvas.disc(joint, thick * 0.95, WHITE, INK)
        touching = not body.clearance(pose)
        canvas.disc(tip, thick * 0.75, RED if touching else WHITE, RED)
        if labels:
            alpha, beta = self._now[1]
            canvas.text(
                f"α {alpha:.4g}°   β {beta:.4g}°" + "   touching" * touching,
                (air.x + 4, air.y + 8),
                12,
                MUTED,
            )
            canvas.text(
                f"{x:,.1f}", placed((body.length * 0.38, body.height / 2)), 13, WHITE, CENTRE, bold=True
            )

    def _draw_floor(self, canvas: Canvas, floor: Box, origin: float, unit: float) -> None:
        canvas.rect(floor, tint(WOOD, 0.55))
        canvas.rect(floor._replace(h=2), mix(WOOD, INK, 0.4))
        step = 10 ** math.ceil(math.log10(14 / unit))
        every = 1 if step * unit > 44 else 5
        first, last = ((edge - origin) / unit / step for edge in (floor.x, floor.right - 1))
        for mark in range(math.ceil(first), math.floor(last) + 1):
            x = origin + mark * step * unit
            canvas.rect(Box(x, floor.y, 1.5, 6 if mark % every else 11), mix(WOOD, INK, 0.5))
            if not mark % every and floor.x + 16 < x < floor.right - 16:
                canvas.text(f"{mark * step:,.6g}", (x, floor.y + 20), 10, MUTED, CENTRE)

    def _draw_buttons(self, canvas: Canvas, row: Box) -> None:
        forward = self.world.direction == "forward"
        turn = Action(GOAL, {"direction": "backward" if forward else "forward"})
        buttons = {name: Action(name) for name in MOVES} | {"goal →" if forward else "← goal": turn}
        cells = Box.around(row.centre, min(row.w, 400), row.h).grid(len(buttons), gap=6)
        for (label, action), cell in zip(buttons.items(), cells, strict=True):
            canvas.rect(cell, PAPER, 6, RULE)
            canvas.text(label, cell.centre, 12, INK, CENTRE, room=cell.w - 4)
            canvas.button(cell, action)
