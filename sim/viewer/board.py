"""The drawing of a world that has none: a tile for each event and state, which lights up as it happens."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest

from whyworlds.core.events import TRIAL, Action, Event, Value, is_hidden
from whyworlds.core.world import World
from whyworlds.viewer.canvas import CENTRE, Canvas, Spot
from whyworlds.viewer.drawing import Drawing, Moment
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import ABSENT, figure, natural
from whyworlds.viewer.palette import FORCED, HIDDEN, INK, MUTED, ORANGE, PAPER, RULE, SKY, WHITE, mix, tint
from whyworlds.viewer.widgets import placeholder

MOST_TILES = 600
MOST_CALLOUTS = 6
GLOW = 0.7
"""The seconds for which a tile stays lit."""


@dataclass(slots=True)
class Tile:
    count: int = 0
    last: Event | None = None
    value: Value | None = None


class Board(Drawing[World]):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.actions: dict[str, list[str]] = {}
        """The actions that each tile stands for: its event, or the settings of its state."""
        for action in world.describe().actions:
            self.actions.setdefault(action.partition("=")[0], []).append(action)
        self.tiles = {name: Tile() for name in list(self.actions)[:MOST_TILES]}
        self.hint = "Click a tile to force it." if self.actions else ""
        self._stream: str | None = None
        self._several = self._overflowed = False
        # Tiles are kept on a sheet, and only those that events have stirred are drawn again.
        self._plan: Hashable = None
        self._sheet: Canvas
        self._cells: dict[str, Box] = {}
        self._spots: dict[str, Spot] = {}
        self._stirred: set[str] = set()

    def observe(self, events: Sequence[Event]) -> None:
        for event in events:
            name = event.state or event.name
            self._several |= self._stream not in (None, event.stream)
            self._stream = event.stream
            if name == TRIAL and event.given:
                continue
            if name not in self.tiles:
                if len(self.tiles) == MOST_TILES:
                    self._overflowed = True
                    continue
                self.tiles[name] = Tile()
            tile = self.tiles[name]
            tile.value = event.value
            self._stirred.add(name)
            if not event.given:
                tile.count, tile.last = tile.count + 1, event

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        self.draw_tiles(canvas, canvas.box.inset(12), moment)

    def draw_tiles(self, canvas: Canvas, box: Box, moment: Moment) -> None:
        remarks = ["all streams together"] * self._several + [f"the first {MOST_TILES}"] * self._overflowed
        if remarks:
            line, box = box.cut_bottom(12, 4)
            canvas.text(", ".join(remarks), line.centre, 10, MUTED, CENTRE)
        plan = box, canvas.scale, moment.truth, len(self.tiles)
        if plan != self._plan:
            self._plan, self._sheet = plan, Canvas(canvas.surface.copy(), canvas.scale)
            self._cells = self._lay_out(box, moment.truth)
            self._spots, self._stirred = {}, set(self._cells)
        if not self._cells:
            placeholder(canvas, box, "Nothing has happened yet.")
            return
        lit = {name for name in self._stirred & self._cells.keys() if self._draw_tile(name, moment)}
        self._stirred = lit
        canvas.surface.blit(self._sheet.surface, rect := canvas.pixels(box), rect)
        canvas.spots += self._spots.values()
        small = (name for name in lit if self._cells[name].h < 12 or self._cells[name].w < 40)
        self._draw_callouts(canvas, box, small)

    def _lay_out(self, box: Box, hidden: bool) -> dict[str, Box]:
        names = sorted((name for name in self.tiles if hidden or not is_hidden(name)), key=natural)
        wanted = min(190, max(map(self._sheet.measure, names), default=0) + 30)
        size, gap = ((max(wanted, 140), 92), 8) if len(names) <= 30 else ((wanted, 34), 3)
        return dict(zip(names, box.tiles(len(names), size, gap), strict=True))

    def _draw_callouts(self, canvas: Canvas, box: Box, names: Iterable[str]) -> None:
        """Tiles too small for their names are named while they are lit, as far as there is room."""
        lit = [(last.time, name) for name in names if (last := self.tiles[name].last)]
        taken: list[Box] = []
        for _, name in nlargest(MOST_CALLOUTS, lit):
            width, (x, y) = min(canvas.measure(name, 11) + 12, box.w), self._cells[name].at(0.5, 0)
            place = Box(min(max(x - width / 2, box.x), box.right - width), max(y - 18, 0), width, 17)
            if not any(map(place.touches, taken)):
                taken.append(place)
                canvas.rect(place, INK, 4)
                canvas.text(name, place.centre, 11, WHITE, CENTRE, room=width)

    def _draw_tile(self, name: str, moment: Moment) -> bool:
        """Whether it is still lit."""
        canvas, cell, tile = self._sheet, self._cells[name], self.tiles[name]
        canvas.rect(cell, WHITE)
        glow = max(0, 1 - moment.since(tile.last.time) / GLOW) if tile.last else 0
        hue = HIDDEN if is_hidden(name) else FORCED if tile.last and tile.last.forced else ORANGE
        stated = tile.value is not None
        rest = WHITE if is_hidden(name) else tint(SKY, 0.25) if stated and tile.value not in ABSENT else PAPER
        glow = round(glow * 16) / 16
        outline = mix(HIDDEN if is_hidden(name) else RULE, hue, glow)
        if cell.h < 30:
            canvas.rect(cell, mix(rest, tint(hue, 0.7), glow))
        else:
            canvas.rect(cell, mix(rest, tint(hue, 0.5), glow), 8, outline)
        status = f"{tile.count:,}×" if tile.value is None else figure(tile.value)
        if cell.h >= 34:
            size, room = 16 if cell.h > 70 else 13 if cell.h > 44 else 11, cell.w - 10
            if canvas.measure(name, size) > room:
                size = 11
            canvas.text(name, cell.at(0.5, 0.35), size, INK, CENTRE, room=room)
            canvas.text(
                status, cell.at(0.5, 0.68), size - 1, INK if stated else MUTED, CENTRE, bold=stated, room=room
            )
        elif cell.h >= 12 and cell.w >= 40:
            canvas.text(name, cell.centre, min(11, cell.h - 3), INK, CENTRE, room=cell.w - 2)
        canvas.spots.clear()
        self._spots[name] = Spot(cell, f"{name}: {status}", self._action(name))
        return glow > 0

    def _action(self, name: str) -> Action | None:
        """A click on a state moves it on to its next setting."""
        if not (options := self.actions.get(name)):
            return None
        current = f"{name}={self.tiles[name].value}"
        return Action(options[(options.index(current) + 1) % len(options) if current in options else 0])
