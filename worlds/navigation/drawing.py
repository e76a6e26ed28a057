"""The navigator from above: its goal, walls, trail, the directions that it has tried, and its plan."""

import math
from collections import deque
from collections.abc import Sequence

from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.events import TRIAL, Action, Event
from whyworlds.core.goals import GOAL, SUCCESSOR
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box, Map, Point, between, ease, towards
from whyworlds.viewer.palette import (
    BELIEF,
    FAINT,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    PURPLE,
    RULE,
    WHITE,
    mix,
    tint,
)
from whyworlds.worlds.navigation.world import Navigation, X, Y

KNOWN_WALL = mix(BELIEF, INK, 0.3)
MOST_POINTS = 300
"""Of the trail, of the plan, and of the places tried."""


class NavigationDrawing(Drawing[Navigation], kind="navigation"):
    parts = ("trail", "labels")
    hint = "Click anywhere to move the goal."

    def __init__(self, world: Navigation) -> None:
        super().__init__(world)
        self.pace = 5 if world.setting.acted else 1
        self.tried: deque[list[Point]] = deque(maxlen=MOST_POINTS)
        """For each node expanded in this episode, where each force would lead."""
        self._moved = -math.inf

    def observe(self, events: Sequence[Event]) -> None:
        if any(event.name == TRIAL for event in events):
            self.tried.clear()
        if any(event.name == "F" for event in events):
            self._moved = events[0].time
        leads = [event.args for event in events if event.name == SUCCESSOR and event.args]
        if leads:
            self.tried.append([(float(args[X]), float(args[Y])) for args in leads])

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        world, size, box = self.world, self.world.params.size, canvas.box.inset(8)
        labels = "labels" not in moment.hide
        if labels and 180 < box.h < box.w - 110:
            self._draw_key(canvas, box.cut_right(104)[0])
            box = box.cut_right(104, 6)[1]
        place = Map([(0, 0), (size, size)], box, 0.5)
        ground = self._cells(place, 0, 0, size, size)
        canvas.rect(ground, PAPER, 4, RULE)
        for line in range(0, size + 1, max(1, 10 ** int(math.log10(size * 0.6))))[1:]:
            x, y = place((line, line))
            if line < size:
                canvas.rect(Box(x, ground.y, 1, ground.h), mix(PAPER, RULE, 0.6))
                canvas.rect(Box(ground.x, y, ground.w, 1), mix(PAPER, RULE, 0.6))
        for wall in world.walls:
            canvas.rect(self._cells(place, *wall), MUTED)
        for name, spot in world.bystanders.items():
            canvas.rect(marker := Box.around(place(spot), 7, 7), FAINT, 2)
            canvas.button(marker, None, f"{name}, a bystander")
        canvas.disc(
            goal := place(world.goal), max(7, world.params.radius * place.unit), tint(GREEN, 0.3), GREEN
        )
        canvas.disc(goal, 2.5, GREEN)
        if plan := moment.beliefs.find(Plan):
            for x, y in plan.blocked[-2 * MOST_POINTS :]:
                if ground.holds(place((x, y))):
                    canvas.rect(self._cells(place, x, y, x, y), KNOWN_WALL)
            for x, y in plan.route[:MOST_POINTS]:
                canvas.disc(place((x, y)), 1.6, BELIEF)
        trail = [place(point) for point in world.trail[-MOST_POINTS:]]
        if len(trail) > 1:
            trail[-1] = between(trail[-2], trail[-1], ease((moment.time - self._moved + 0.1) / 0.9))
        if "trail" not in moment.hide:
            self._draw_tried(canvas, place)
            canvas.line(trail, ORANGE, 2)
            canvas.disc(place(world.trail[0]), 3.5, WHITE, ORANGE)
        canvas.disc(trail[-1], max(5.5, place.unit * 0.45), INK, WHITE)

        def move_goal(point: Point) -> Action:
            x, y = (round(min(max(each, 0), size), 1) for each in place.back(point))
            return Action(GOAL, {"x": x, "y": y})

        canvas.button(ground, move_goal)

    def _draw_tried(self, canvas: Canvas, place: Map) -> None:
        """The latest few as stars of arrows, larger than life where a step is too small to see."""
        for age, leads in enumerate(reversed(self.tried)):
            xs, ys = zip(*map(place, leads), strict=True)
            centre = sum(xs) / len(xs), sum(ys) / len(ys)
            if age >= 2:
                canvas.disc(centre, 1.6, PURPLE)
                continue
            for lead in zip(xs, ys, strict=True):
                if math.dist(centre, lead) > place.unit / 2:
                    canvas.arrow([centre, towards(centre, lead, max(24, place.unit))], PURPLE)

    def _draw_key(self, canvas: Canvas, box: Box) -> None:
        world, y = self.world, box.y + 12
        episode = world.episodes[-1]
        canvas.text(f"episode {len(world.episodes):,}", (box.x, y), 12, INK, bold=True, room=box.w)
        canvas.text(episode.outcome or f"step {episode.steps:,}", (box.x, y + 18), 12, MUTED, room=box.w)
        entries = {"body": INK, "goal": GREEN, "trail": ORANGE, "tried": PURPLE, "plan": BELIEF}
        walls = {"wall": MUTED, "known wall": KNOWN_WALL} if world.walls else {}
        entries |= walls
        for index, (word, colour) in enumerate(entries.items()):
            y = box.bottom - 18 * (len(entries) - index) + 6
            canvas.rect(Box.around((box.x + 5, y), 8, 8), colour, 0 if word in walls else 4)
            canvas.text(word, (box.x + 16, y), 11, MUTED)

    @staticmethod
    def _cells(place: Map, x0: float, y0: float, x1: float, y1: float) -> Box:
        left, top = place((min(x0, x1) - 0.5, max(y0, y1) + 0.5))
        return Box(left, top, (abs(x1 - x0) + 1) * place.unit, (abs(y1 - y0) + 1) * place.unit)
