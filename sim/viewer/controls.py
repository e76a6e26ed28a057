"""What each key and button does."""

from collections.abc import Callable
from functools import partial
from secrets import randbelow
from typing import NamedTuple

from whyworlds.core.events import Action
from whyworlds.viewer.player import Player
from whyworlds.viewer.sliders import Slider, sliders
from whyworlds.viewer.view import View
from whyworlds.viewer.worker import Worker

SLOWEST, FASTEST = 1 / 64, 65536


class Command(NamedTuple):
    name: str
    keys: str
    """As pygame names them, with spaces between."""
    label: str
    help: str


COMMANDS = (
    Command("play", "space", "Space", "Play or pause"),
    Command("step", "right", "→", "Step to the next event"),
    Command("back", "left", "←", "Back to the event before"),
    Command("faster", "up + = [+]", "↑", "Twice as fast"),
    Command("slower", "down - [-]", "↓", "Half as fast"),
    Command("restart", "r home", "R", "Restart, with your interventions"),
    Command("finish", "end", "End", "Go to the end"),
    Command("reseed", "n", "N", "New seed, without interventions"),
    Command("undo", "u backspace", "U", "Undo the last intervention"),
    Command("screenshot", "s", "S", "Save a screenshot"),
    Command("close", "escape q", "Esc", "Close"),
    Command("beliefs", "b", "B", "Show or hide the beliefs"),
    Command("truth", "t", "T", "Reveal the truth"),
    Command("agent", "tab a", "Tab", "Next agent"),
    Command("compare", "c", "C", "Two agents side by side"),
    Command("bayes", "p", "P", "Prior, likelihood and posterior"),
    Command("graph", "g", "G", "The believed causal graph alone"),
    Command("sliders", "k", "K", "Sliders for the agent's parameters"),
    Command("timeline", "l", "L", "A taller timeline"),
    Command("parts", "w", "W", "Hide waves, trails and labels"),
    Command("fullscreen", "f f11", "F", "Full screen"),
    Command("help", "h / ? f1", "H", "This help"),
)
TOGGLES = ("beliefs", "truth", "compare", "bayes", "graph", "sliders", "timeline", "help")
BY_KEY = {key: command.name for command in COMMANDS for key in command.keys.split()}
TIPS = {command.name: f"{command.help} ({command.label})" for command in COMMANDS}


class Controls:
    def __init__(self, player: Player, view: View) -> None:
        self.player, self.view, self.worker = player, view, Worker(player)
        self.agents = list(player.session.minds)
        self.asked: list[str] = []
        """Commands that are for the window itself to carry out."""
        self._first = player.session.simulation.agents
        self._sliders: dict[str, list[Slider]] = {}
        self._told = 0

    @property
    def agent(self) -> str | None:
        return self.agents[self.view.agent] if self.agents else None

    @property
    def shown(self) -> list[str]:
        """The chosen agent and, if two are compared, the next."""
        return (self.agents * 2)[self.view.agent :][: 2 if self.view.compare and len(self.agents) > 1 else 1]

    def sliders(self, agent: str) -> list[Slider]:
        """Their ranges follow the values at the start, so that they do not shift under the mouse."""
        if agent not in self._sliders:
            self._sliders[agent] = sliders(self._first[agent])
        return self._sliders[agent]

    def press(self, name: str) -> None:
        player, view = self.player, self.view
        orders: dict[str, Callable[[], object]] = {
            "step": partial(player.step, self.agent),
            "back": partial(player.step_back, self.agent),
            "restart": player.restart,
            "finish": player.finish,
            "undo": player.undo,
            "reseed": lambda: player.restart(
                player.session.take._replace(seed=randbelow(10**6), interventions=())
            ),
        }
        if name in orders:
            self.worker.order(orders[name], name if name in ("restart", "reseed") else "")
        elif name == "compare" and len(self.agents) < 2:
            view.notice = "There is no second agent to compare with."
        elif name in TOGGLES:
            setattr(view, name, not getattr(view, name))
        elif name == "close" and view.help:
            view.help = False
        elif name == "play" and self.worker.still and player.ended:
            self.worker.order(player.restart)
        elif name == "play":
            player.playing = not player.playing
        elif name in ("faster", "slower"):
            player.speed = min(max(player.speed * (2 if name == "faster" else 0.5), SLOWEST), FASTEST)
        elif name == "agent":
            view.agent = (view.agent + 1) % max(len(self.agents), 1)
        elif name == "parts":
            view.hide = set() if view.hide else set(player.session.scenes[0].drawing.parts)
        else:
            self.asked.append(name)

    def intervene(self, action: Action) -> None:
        self.worker.order(partial(self.player.intervene, action))

    def scrub(self, share: float) -> None:
        player = self.player
        tick = player.start + round(min(max(share, 0), 1) * (player.extent - player.start))
        player.playing = False
        self.worker.order(partial(player.seek, tick), "seek")

    def turn(self, path: str, value: float) -> None:
        if self.view.dials.get(path) != value:
            self.view.dials[path] = value
            self.worker.order(partial(self.player.tune, {path: value}), path)

    def follow_captions(self) -> None:
        """Show and hide what the captions ask for, whenever the playhead comes to another."""
        told = self.player.told
        if len(told) != self._told:
            for caption in told[self._told if self._told < len(told) else 0 :]:
                self.view.beliefs = self.view.beliefs if caption.beliefs is None else caption.beliefs
                self.view.truth = self.view.truth if caption.truth is None else caption.truth
            self._told = len(told)
