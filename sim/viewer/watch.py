"""Watch a scenario in a window, or film it without one."""

import re
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from os import PathLike
from pathlib import Path

import pygame

from whyworlds.core.errors import InputError, require_known
from whyworlds.loading.plugins import Plugins
from whyworlds.loading.scenario import Loadable, load
from whyworlds.loading.source import Changes
from whyworlds.runs import recording
from whyworlds.runs.output import new_folder
from whyworlds.runs.progress import progress
from whyworlds.runs.report import Report
from whyworlds.runs.simulation import Simulation
from whyworlds.viewer.board import Board
from whyworlds.viewer.controls import FASTEST, SLOWEST, Controls
from whyworlds.viewer.drawing import drawing_for
from whyworlds.viewer.film import Film
from whyworlds.viewer.gallery import Gallery
from whyworlds.viewer.layout import USUAL
from whyworlds.viewer.player import Player
from whyworlds.viewer.session import Take
from whyworlds.viewer.view import View
from whyworlds.viewer.window import Viewer, opened, show

SHOWABLE = ("truth", "compare", "bayes", "graph", "sliders", "timeline")
SIZES = range(160, 7681)
MOST_FPS = 240


def watch(
    scenario: Loadable | None = None,
    seed: int | None = None,
    *,
    set: Changes = (),
    record: str | PathLike[str] | None = None,
    headless: bool = False,
    out: str | PathLike[str] | None = None,
    plugins: Plugins = (),
    agent: str | None = None,
    show: Iterable[str] = (),
    hide: Iterable[str] = (),
    stimulus: bool = False,
    speed: float | None = None,
    fps: int | None = None,
    size: str | tuple[int, int] | None = None,
) -> Report | None:
    """Show a run beside its agents' beliefs, and return the report that `run` would give.

    Closing the window runs the rest unseen. With no scenario a gallery opens, and there is no report.
    """
    pixels = _size(size)
    if speed is not None and not SLOWEST <= speed <= FASTEST:
        raise InputError(f"the speed is {speed:g}", f"Give a number from {SLOWEST:g} to {FASTEST}.")
    if fps is not None and not 1 <= fps <= MOST_FPS:
        raise InputError(f"the frame rate is {fps}", f"Give a whole number from 1 to {MOST_FPS}.")
    if record is None and (stimulus or fps):
        raise InputError("--stimulus and --fps are for a recording", "Add --record FILE.mp4.")
    if scenario is None:
        if headless or record or out or set or agent or show or hide:
            raise InputError(
                "these options need a scenario", "Name one; `whyworlds list` has those that ship."
            )
        _browse(seed, speed, pixels)
        return None
    take = Take(load(scenario, set=set, plugins=plugins), seed)
    view = _view(take, agent, _listed(show), _listed(hide))
    film = None if record is None else Film(Path(record), stimulus, fps, pixels, speed)
    inside = film and out is not None and Path(out).resolve() in film.path.resolve().parents
    with ExitStack() as files:
        if film and not inside:
            film.reserve(files)
        # The session is saved before it is filmed, so that a film that fails does not take it along.
        with nullcontext() if out is None else new_folder(out) as folder:
            simulation = None
            if not headless:
                view.notice = f"{film.path.name} will be written when you close the window." if film else ""
                take, simulation = _attend(take, view, speed, pixels)
            if folder or not simulation:
                simulation = take.simulation()
            with progress("Running to the end", None):
                report = recording.record(simulation, folder) if folder else simulation.run().report()
        if film and inside:
            film.reserve(files)
        if film:
            film.shoot(take, view, simulation)
    return report


def _attend(
    take: Take, view: View, speed: float | None, size: tuple[int, int] | None
) -> tuple[Take, Simulation | None]:
    """The session as the user leaves it, and its simulation if that can simply go on."""
    player = Player(take, speed or 1)
    first = player.session.take
    with opened(size or USUAL) as window:
        _present(window, player, view)
    if (take := player.session.take) == first:
        return take, player.session.simulation
    # What was expected of the scenario says nothing about a run that the user has changed.
    return take._replace(scenario=take.scenario.change({"expect": {}})), None


def _present(window: pygame.Window, player: Player, view: View) -> bool:
    controls = Controls(player, view)
    window.title = f"{player.session.simulation.scenario.name} - whyworlds"
    try:
        return show(window, Viewer(controls))
    finally:
        controls.worker.close()


def _browse(seed: int | None, speed: float | None, size: tuple[int, int] | None) -> None:
    with opened(size or USUAL) as window:
        gallery = Gallery()
        while show(window, gallery) and gallery.chosen:
            if not _present(window, Player(Take(load(gallery.chosen), seed), speed or 1), View()):
                break
            gallery.closed, window.title = False, "whyworlds"


def _view(take: Take, agent: str | None, shown: list[str], hidden: list[str]) -> View:
    view, agents = View(), list(take.scenario.agents)
    if agent is not None:
        require_known(agent, agents, "agent")
        view.agent = agents.index(agent)
    for name in shown:
        require_known(name, SHOWABLE, "thing to show")
        setattr(view, name, True)
    for name in hidden:
        require_known(
            name, ["beliefs", *(drawing_for(take.scenario.world.cls) or Board).parts], "thing to hide"
        )
    view.beliefs, view.hide = "beliefs" not in hidden, {*hidden} - {"beliefs"}
    return view


def _listed(names: Iterable[str]) -> list[str]:
    return [
        part.strip() for name in ([names] if isinstance(names, str) else names) for part in name.split(",")
    ]


def _size(size: str | tuple[int, int] | None) -> tuple[int, int] | None:
    if size is None:
        return None
    text = size if isinstance(size, str) else "x".join(map(str, size))
    match = re.fullmatch(r"(\d{1,9})[x×](\d{1,9})", text.lower())
    if not match or any(int(side) not in SIZES for side in match.groups()):
        mend = f"Write WIDTHxHEIGHT, as in 1280x720, with sides from {SIZES[0]} to {SIZES[-1]}."
        raise InputError(f"the size is '{text}'", mend)
    return int(match[1]), int(match[2])
