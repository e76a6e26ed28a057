"""Balls on sticks that rise from a box. The truth opens its back."""

from collections.abc import Sequence

from whyworlds.core.events import Action, is_hidden
from whyworlds.viewer import palette
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box, Point, arc, ease, towards
from whyworlds.viewer.palette import FORCED, HIDDEN, INK, MUTED, TRUTH, WHITE, WOOD, Colour, mix, tint
from whyworlds.worlds.stickball.world import Stickball

RISE, HOLD, FALL = 0.25, 0.6, 0.3
"""In seconds: the time to the top, the time at which the fall starts, and its length."""


class StickballDrawing(Drawing[Stickball], kind="stickball"):
    pace = 0.8
    parts = ("labels",)

    def __init__(self, world: Stickball) -> None:
        super().__init__(world)
        self.hint = "Click a ball to lift it." if world.causes else ""

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        world, labels = self.world, "labels" not in moment.hide
        room = canvas.box.inset(20, 12)
        scene = Box.around(room.centre, min(room.w, 170 + 130 * len(world.balls)), min(room.h, 400))
        case, air = scene.cut_bottom(min(max(scene.h * 0.32, 78), scene.h * 0.6))
        step = min(150, (case.w - 30) / len(world.balls))
        radius = max(1, min(step * 0.36, air.h * 0.13))
        height = self._height(moment)
        feet = {
            name: (case.centre[0] + (index - (len(world.balls) - 1) / 2) * step, case.y)
            for index, name in enumerate(world.balls)
        }
        if labels and world.shown:
            canvas.text(f"trial {world.shown:,}", (room.x, room.y + 4), 12, MUTED)
        for index, (name, foot) in enumerate(feet.items()):
            lift = height * (name in world.trial.happened)
            centre = foot[0], foot[1] - radius - air.h * (0.14 + 0.33 * lift)
            stick = Box(foot[0] - radius * 0.09, centre[1], radius * 0.18, foot[1] - centre[1])
            canvas.rect(stick, mix(WOOD, INK, 0.45))
            ball = Box.around(centre, 2 * radius, 2 * radius)
            canvas.sprite(_ball, ball, palette.series(index))
            if lift and name in world.trial.forced:
                canvas.sprite(
                    _hand, Box(ball.x - radius * 0.3, ball.y - radius * 1.5, radius * 2.6, radius * 2.6)
                )
            click = Action(name) if world.causes else None
            canvas.button(Box(foot[0] - step / 2, ball.y, step, foot[1] - ball.y), click, name)
        canvas.rect(case, WOOD, 8)
        canvas.rect(Box(case.x - 6, case.y - 2, case.w + 12, 10), mix(WOOD, INK, 0.25), 4)
        names, inside = case.inset(8).cut_top(24)
        if labels and step > 14:
            for name, (x, _) in feet.items():
                size = 15 if step > 60 and canvas.measure(name, 15, True) < step - 8 else 11
                canvas.text(name, (x, names.centre[1] + 2), size, INK, CENTRE, bold=size > 11, room=step - 4)
        if moment.truth and world.causes and step > 8:
            self._draw_works(canvas, inside, feet, list(world.causes.items()), height)

    def _height(self, moment: Moment) -> float:
        if self.world.last_tick is None:
            return 0
        age = moment.since(self.world.kernel.clock.time(self.world.last_tick))
        # The head start shows the movement in the very frame of its onset.
        return ease((age + 0.02) / RISE) * (1 - min(max((age - HOLD) / FALL, 0), 1) ** 2)

    def _draw_works(
        self,
        canvas: Canvas,
        box: Box,
        feet: dict[str, Point],
        causes: Sequence[tuple[str, str]],
        height: float,
    ) -> None:
        canvas.rect(box, tint(WOOD, 0.3), 5)
        places = {name: (x, box.y + 9) for name, (x, _) in feet.items()}
        for hidden in dict.fromkeys(cause for _, cause in causes if is_hidden(cause)):
            xs = [feet[ball][0] for ball, cause in causes if cause == hidden]
            x = sum(xs) / len(xs)
            while any(abs(x - other[0]) < 20 for name, other in places.items() if is_hidden(name)):
                x += 20
            places[hidden] = min(x, box.right - 10), box.bottom - 13
        for ball, cause in causes:
            start, end = places[cause], places[ball]
            path = arc(start, end, 0 if is_hidden(cause) else box.h * (-0.3 if end[0] > start[0] else 0.3))
            canvas.arrow([*path[:-1], towards(end, path[-2], 5)], TRUTH, 2)
        for name, place in places.items():
            moving = height > 0.3 and name in self.world.trial.happened
            if is_hidden(name):
                canvas.disc(place, 9, HIDDEN if moving else WHITE, HIDDEN)
                canvas.text("?", place, 11, WHITE if moving else HIDDEN, CENTRE, bold=True)
            else:
                canvas.disc(place, 4, INK)


def _ball(canvas: Canvas, colour: Colour) -> None:
    canvas.disc((50, 50), 50, mix(colour, INK, 0.2))
    canvas.disc((47, 46), 45, colour)
    canvas.disc((34, 31), 10, tint(colour, 0.5))


def _hand(canvas: Canvas) -> None:
    """A grip from above: the sign that someone, and not the machine, has moved this ball."""
    canvas.rect(Box(43, 0, 14, 40), FORCED, 7)
    for side in (-1, 1):
        joints = [(50, 38), (50 + 30 * side, 52), (50 + 43 * side, 80), (50 + 41 * side, 93)]
        canvas.line(joints, FORCED, 11)
        for joint in joints:
            canvas.disc(joint, 5.5, FORCED)
