"""A session played again with no window, at a fixed frame rate, into a file."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from time import perf_counter

import pygame

from whyworlds.core.errors import InputError
from whyworlds.core.events import Event
from whyworlds.runs.output import new_file
from whyworlds.runs.progress import progress
from whyworlds.runs.simulation import Simulation
from whyworlds.runs.spreadsheet import write_csv
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.controls import Controls
from whyworlds.viewer.encoders import ffmpeg, write_gif, write_mp4, write_png
from whyworlds.viewer.layout import SMALLEST, USUAL
from whyworlds.viewer.palette import WHITE
from whyworlds.viewer.player import LINGER, Player
from whyworlds.viewer.screen import Screen
from whyworlds.viewer.session import Take
from whyworlds.viewer.view import View

FORMATS = (".gif", ".mp4", ".png")
GIF_RATES = (1, 2, 4, 5, 10, 20, 25, 50)
"""A GIF counts in hundredths of a second, and players slow down a frame that lasts only one."""
LONGEST = 15
"""The seconds into which a film of the whole window is hurried, unless a speed is given."""
HOLD = 3
"""The seconds for which it stays on the end, so that the outcome can be read."""
MOST_FRAMES = 200_000
STIMULUS = 800, 500
STAGE = 560, 350
"""The least room, in a canvas's units, that a world gets in a stimulus."""
PATIENCE = 4
"""The seconds that may go on reading beliefs for every frame. After that, reading takes no longer than the
film that it serves."""
ONSET = "frame", "seconds", "time", "event", "value", "stream", "forced"


@dataclass
class Film:
    path: Path
    stimulus: bool = False
    fps: int | None = None
    size: tuple[int, int] | None = None
    speed: float | None = None

    def __post_init__(self) -> None:
        self.format = self.path.suffix.lower()
        self.onsets = (
            self.path.with_suffix(".onsets.csv") if self.stimulus and self.format != ".png" else None
        )
        if self.format not in FORMATS:
            raise InputError(
                "cannot record in this format", "Name a .gif, .mp4 or .png file.", where=str(self.path)
            )
        self.rate = self.fps or (25 if self.stimulus or self.format == ".mp4" else 20)
        if self.format == ".gif" and self.rate not in GIF_RATES:
            mend = f"Use {', '.join(map(str, GIF_RATES))}, or record an MP4."
            raise InputError(f"a GIF cannot keep exactly {self.rate} frames a second", mend)
        if self.format == ".mp4":
            ffmpeg()
            if self.size and (self.size[0] % 2 or self.size[1] % 2):
                raise InputError("an MP4 needs an even width and height", "Change --size by a pixel.")

    def reserve(self, files: ExitStack) -> None:
        """Claim the files before anything runs. They appear when `files` closes, if all has gone well."""
        self._draft = files.enter_context(new_file(self.path))
        self._table = self.onsets and files.enter_context(new_file(self.onsets))

    def shoot(self, take: Take, view: View, finished: Simulation) -> None:
        """`finished` is the same take run to its end. The film ends when the agents in it do."""
        player = Player(take)
        screen = Screen(Controls(player, replace(view, help=False, notice="")), buttons=False)
        shown = screen.controls.shown[: 1 if self.stimulus else 2]
        end = max((finished.stage(name).now for name in shown), default=finished.stages[0].now)
        player.end, player.playing, player.session.followed = end, True, [] if self.stimulus else shown
        usual = STIMULUS if self.stimulus else SMALLEST if self.format == ".gif" else USUAL
        surface = pygame.Surface(self.size or usual)
        if self.format == ".png":
            player.seek(end)
            player.tick += player.clock.ticks(LINGER * player.pace)
            player.session.think(eagerly=True)
            write_png(self._draft, self._paint(screen, surface))
            return
        length = player.clock.time(end - player.start)
        if self.stimulus:
            player.pace = self.speed or 1
        else:
            player.pace = player.pace * self.speed if self.speed else max(player.pace, length / LONGEST)
        count = ceil((length / player.pace + (LINGER if self.stimulus else HOLD)) * self.rate) + 1
        if count > MOST_FRAMES:
            mend = "Raise --speed, lower --fps or shorten the run."
            raise InputError(f"the film would have {count:,} frames, and {MOST_FRAMES:,} is the most", mend)
        ticks = [player.start + player.clock.ticks(frame * player.pace / self.rate) for frame in range(count)]
        write = write_gif if self.format == ".gif" else write_mp4
        with closing(self._frames(screen, surface, ticks, end)) as frames:
            write(self._draft, frames, self.rate)
        if self._table:
            write_csv(self._table, ONSET, self._onsets(take, screen.controls.agent, ticks))

    def _frames(
        self, screen: Screen, surface: pygame.Surface, ticks: Sequence[int], end: int
    ) -> Generator[pygame.Surface, None, None]:
        player, spent, due = screen.player, 0.0, 0.0
        with progress("Recording", len(ticks)) as done:
            for frame, tick in enumerate(ticks):
                player.go(min(tick, end))
                player.tick, began = tick, perf_counter()
                if spent < PATIENCE or tick >= end or frame >= due:
                    player.session.think(eagerly=True)
                    cost = perf_counter() - began
                    spent, due = spent + cost, frame + cost * self.rate
                yield self._paint(screen, surface)
                done()

    def _onsets(self, take: Take, agent: str | None, ticks: Sequence[int]) -> Iterator[tuple[object, ...]]:
        """Frame n shows `ticks[n]`, so an event starts in the first frame that is not before it."""
        simulation, events = take.simulation(), list[Event]()
        simulation.subscribe(events.extend, agent=agent)
        for frame, tick in enumerate(ticks):
            simulation.stage(agent).advance(tick)
            for e in (event for event in events if not event.given):
                yield frame, frame / self.rate, e.time, e.name, e.value, e.stream, str(e.forced).lower()
            events.clear()

    def _paint(self, screen: Screen, surface: pygame.Surface) -> pygame.Surface:
        if self.stimulus:
            surface.fill(WHITE)
            scale = min(surface.get_width() / STAGE[0], surface.get_height() / STAGE[1])
            screen.draw_world(Canvas(surface, scale), screen.controls.agent)
        else:
            screen.player.session.collect()
            screen.draw(surface)
        return surface
