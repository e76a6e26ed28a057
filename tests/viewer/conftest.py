import pygame
import pytest

from whyworlds.loading.scenario import load
from whyworlds.viewer.canvas import Canvas, _inlay
from whyworlds.viewer.controls import Controls
from whyworlds.viewer.player import Player
from whyworlds.viewer.session import Take
from whyworlds.viewer.view import View
from whyworlds.viewer.window import Viewer


class User:
    """Works an offscreen window through the events that a keyboard and a mouse would send."""

    def __init__(self, scenario, size=(1024, 640), playing=False, **view):
        pygame.display.init()
        self.player = Player(Take(load(scenario)))
        self.player.playing &= playing
        self.view = View(**view)
        self.controls = Controls(self.player, self.view)
        self.viewer, self.surface = Viewer(self.controls), pygame.Surface(size)
        self.settle()

    @property
    def simulation(self):
        return self.player.session.simulation

    def wait(self, seconds, frames=1):
        for _ in range(frames):
            self.viewer.frame(self.surface, seconds / frames)
            self.finish_job()

    def finish_job(self):
        """Leaves any error for the next frame to find."""
        if job := self.controls.worker._job:
            job.exception(timeout=20)

    def settle(self):
        """Let every order and the beliefs catch up, without letting time pass."""
        for _ in range(4):
            self.wait(0)
        self.player.session.think(eagerly=True)
        self.wait(0)

    def send(self, kind, **attributes):
        self.viewer.handle(pygame.Event(kind, **attributes))

    def press(self, *keys):
        for key in keys:
            self.send(pygame.KEYDOWN, key=pygame.key.key_code(key))
            self.settle()

    def place(self, wanted, across=0.5, down=0.5):
        """The pixel of the first spot with this tip or action, or of the first that passes this test."""
        test = (
            wanted if callable(wanted) else lambda spot: wanted in (spot.tip, getattr(spot.click, "name", 0))
        )
        for card in self.viewer.screen.layers:
            for x, y in (spot.box.at(across, down) for spot in card.canvas.spots if test(spot)):
                return card.origin[0] + x * card.canvas.scale, card.origin[1] + y * card.canvas.scale
        raise AssertionError(f"nothing on the screen answers to {wanted}")

    def click(self, wanted, across=0.5, down=0.5):
        place = self.place(wanted, across, down)
        self.send(pygame.MOUSEBUTTONDOWN, button=1, pos=place)
        self.send(pygame.MOUSEBUTTONUP, button=1, pos=place)
        self.settle()

    def scrub(self, share):
        self.click(lambda spot: spot.drags and not spot.tip, share)

    def lettering(self):
        """Each text of a frame drawn afresh, with its surface and its rectangle there."""
        found, draw = [], Canvas.text

        def text(canvas, text, at, size=13, colour=(0, 0, 0), align=0, **options):
            width = draw(canvas, text, at, size, colour, align, **options)
            box = canvas.box._make((at[0] - width * align, at[1] - size * 0.45, width, size * 0.9))
            found.append((text, canvas.surface, canvas.pixels(box)))
            return width

        self.viewer.screen.changes += 1
        _inlay.cache_clear()
        for scene in self.player.session.scenes:
            scene.drawing._plan = None  # a board keeps its tiles' pictures
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Canvas, "text", text)
            self.wait(0)
        return found

    def texts(self):
        return [text for text, *_ in self.lettering()]


@pytest.fixture
def watching():
    users = []

    def start(scenario, **options):
        users.append(User(scenario, **options))
        return users[-1]

    yield start
    for user in users:
        user.controls.worker.close()
