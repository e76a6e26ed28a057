"""The window itself: it turns keys and the mouse into commands, sixty times a second."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Protocol

import pygame

from whyworlds.core.errors import InputError, RunError
from whyworlds.core.events import Action
from whyworlds.runs.output import file_name, new_file
from whyworlds.viewer.canvas import Spot
from whyworlds.viewer.controls import BY_KEY, Controls
from whyworlds.viewer.encoders import write_png
from whyworlds.viewer.geometry import Point
from whyworlds.viewer.layout import SMALLEST
from whyworlds.viewer.screen import Card, Screen

FRAME_RATE = 60
NOTICE, DWELL = 3.5, 0.45
"""The seconds for which a notice shows, and for which the mouse must rest to get a tip."""
LONGEST_FRAME = 0.1
"""After a stall, the run goes on from where it was."""
REPEATING = (pygame.K_LEFT, pygame.K_RIGHT)
"""The keys that go on working while they are held."""
DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
UNSEEN_DRIVERS = ("dummy", "offscreen")


class Page(Protocol):
    """What a window can show."""

    closed: bool

    def handle(self, event: pygame.Event) -> None: ...

    def frame(self, surface: pygame.Surface, seconds: float) -> None: ...


@contextmanager
def opened(size: tuple[int, int]) -> Iterator[pygame.Window]:
    try:
        if sys.platform == "linux" and not any(map(os.getenv, DISPLAYS)):
            raise pygame.error  # before SDL looks for one, which prints complaints of its own
        pygame.display.init()
        if pygame.display.get_driver() in UNSEEN_DRIVERS:  # SDL falls back on these without a word
            raise pygame.error
        desktop = pygame.display.get_desktop_sizes()[0]
        w, h = (max(least, min(*pair)) for least, *pair in zip(SMALLEST, size, desktop, strict=True))
        window = pygame.Window("whyworlds", (w, h), resizable=True, allow_high_dpi=True)
    except pygame.error:
        pygame.display.quit()
        mend = "Add --headless to run without one, and --record FILE.gif to get a film."
        raise InputError("there is no display to open a window on", mend) from None
    window.minimum_size = SMALLEST
    pygame.key.set_repeat(350, 70)
    try:
        with sharing():
            yield window
    finally:
        window.destroy()
        pygame.display.quit()


@contextmanager
def sharing() -> Iterator[None]:
    """Make threads take short turns. A thinking agent would hold up a frame for 5 ms at a time."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def show(window: pygame.Window, page: Page) -> bool:
    """Until the page closes. False if the whole window was closed instead."""
    clock, fullscreen, held = pygame.Clock(), False, set[int]()
    while not page.closed:
        seconds = min(clock.tick(FRAME_RATE) / 1000, LONGEST_FRAME)
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                return False
            if event.type == pygame.KEYUP:
                held.discard(event.key)
            elif event.type == pygame.KEYDOWN:
                if event.key in held and event.key not in REPEATING:
                    continue
                held.add(event.key)
                if BY_KEY.get(key_name(event)) == "fullscreen":
                    window.set_windowed() if fullscreen else window.set_fullscreen(desktop=True)
                    fullscreen = not fullscreen
            elif hasattr(event, "pos"):  # on a dense display, the mouse counts in coarser steps than pixels
                density = window.get_surface().get_width() / window.size[0]
                event.dict["pos"] = event.pos[0] * density, event.pos[1] * density
            page.handle(event)
        page.frame(window.get_surface(), seconds)
        window.flip()
    return True


def key_name(event: pygame.Event) -> str:
    """The character that was typed if it is a command, so that + and ? work on any keyboard."""
    typed = str(getattr(event, "unicode", ""))
    return typed if typed in BY_KEY else pygame.key.name(event.key)


class Viewer:
    """The page that shows one scenario."""

    def __init__(self, controls: Controls) -> None:
        self.controls, self.view, self.screen = controls, controls.view, Screen(controls)
        self.closed = False
        self._pointer: Point = -1, -1
        self._moved = self._noticed = 0.0
        self._dragged: tuple[Spot, Card] | None = None

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self._pointer, self._moved = event.pos, perf_counter()
            if self._dragged:
                self._click(*self._dragged)
        elif event.type == pygame.WINDOWLEAVE:
            self._pointer = -1, -1
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._pointer, self._moved = event.pos, perf_counter() + NOTICE
            if found := self.screen.spot(event.pos, lambda spot: spot.click):
                self._dragged = found if found[0].drags else None
                self._click(*found)
        elif event.type == pygame.MOUSEWHEEL:
            if (found := self.screen.spot(self._pointer, lambda spot: spot.wheel)) and found[0].wheel:
                found[0].wheel(event.y)
                self.screen.changes += 1
        elif event.type == pygame.KEYDOWN and (name := BY_KEY.get(key_name(event))):
            self.controls.press(name)
            self.screen.changes += 1

    def frame(self, surface: pygame.Surface, seconds: float) -> None:
        try:
            self.controls.worker.collect()
        except InputError as error:
            self.view.notice = f"{error.cause[:1].upper()}{error.cause[1:].rstrip('.')}. {error.mend}"
            self.view.dials = dict(self.controls.player.tuned)
        self._noticed = self._noticed + seconds if self.view.notice else 0
        if self._noticed > NOTICE:
            self.view.notice = ""
        resting = perf_counter() - self._moved > DWELL and not self._dragged
        self.screen.draw(surface, self._pointer if resting else None)
        asked, self.controls.asked = self.controls.asked, []
        if "screenshot" in asked:
            self.view.notice = ""
            self.screen.draw(surface)
            self.view.notice, self._noticed = self._save(surface), 0
        self.closed |= "close" in asked
        # The job runs while the loop sleeps, and is mostly done by the next frame.
        self.controls.worker.drive(seconds)

    def _click(self, spot: Spot, card: Card) -> None:
        action = spot.click(card.local(self._pointer)) if callable(spot.click) else spot.click
        if isinstance(action, Action):
            self.controls.intervene(action)
        self.screen.changes += 1

    def _save(self, surface: pygame.Surface) -> str:
        name = file_name(self.controls.player.session.simulation.scenario.name)
        path = next(path for number in count(1) if not (path := Path(f"{name}-{number}.png")).exists())
        try:
            with new_file(path) as draft:
                write_png(draft, surface)
        except (InputError, RunError) as error:
            return f"Could not save {path}: {error}"
        return f"Saved {path.resolve()}"
