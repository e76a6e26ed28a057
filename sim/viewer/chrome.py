"""What surrounds the panels: the title, the transport bar, the help and the tips."""

from functools import partial

from whyworlds.viewer.canvas import CENTRE, LEADING, RIGHT, Canvas, Click, Spot
from whyworlds.viewer.controls import COMMANDS, TIPS, Controls
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.palette import BELIEF, FORCED, INK, MUTED, PAPER, RULE, WHITE, Colour
from whyworlds.viewer.widgets import chip

ICONS: dict[str, list[list[Point]]] = {
    "play": [[(18, 4), (96, 50), (18, 96)]],
    "pause": [[(x, 8), (x + 26, 8), (x + 26, 92), (x, 92)] for x in (14, 60)],
    "step": [[(8, 8), (72, 50), (8, 92)], [(74, 8), (90, 8), (90, 92), (74, 92)]],
    "back": [[(92, 8), (28, 50), (92, 92)], [(10, 8), (26, 8), (26, 92), (10, 92)]],
    "restart": [[(x + 50, 12), (x, 50), (x + 50, 88)] for x in (0, 49)],
    "slower": [[(12, 43), (88, 43), (88, 57), (12, 57)]],
    "faster": [[(12, 43), (88, 43), (88, 57), (12, 57)], [(43, 12), (57, 12), (57, 88), (43, 88)]],
}
SWITCHES = {"beliefs": 1, "truth": 0, "compare": 2, "sliders": 1, "help": 0}
"""The header's buttons, each with the number of agents that it needs."""


def pressing(controls: Controls, name: str) -> Click:
    return lambda _: controls.press(name)


def draw_header(canvas: Canvas, box: Box, controls: Controls, buttons: bool) -> None:
    simulation = controls.player.session.simulation
    for name in reversed(SWITCHES if buttons else {}):
        if len(controls.agents) >= SWITCHES[name]:
            cell, box = box.cut_right(canvas.measure(name.title(), 12) + 24, 6)
            on = getattr(controls.view, name)
            chip(canvas, cell.inset(0, 9), name.title(), on, pressing(controls, name), TIPS[name])
    seed = f"seed {simulation.seed}"
    used = canvas.text(seed, (box.right - 6, box.centre[1]), 12, MUTED, RIGHT, room=140)
    title = simulation.scenario.outline.title or simulation.scenario.name
    canvas.text(title, (box.x + 4, box.centre[1]), 16, bold=True, room=box.w - used - 30)


def draw_transport(canvas: Canvas, box: Box, controls: Controls, buttons: bool) -> None:
    player, y = controls.player, box.centre[1]
    ended = controls.worker.still and player.ended
    for name in ("restart", "back", "play", "step", "slower", "", "faster") if buttons else ():
        cell, box = box.cut_left(32 if name else 58)
        if not name:
            speed = f"×{player.speed:g}" if player.speed >= 1 else f"×1/{1 / player.speed:.3g}"
            canvas.text(speed, cell.centre, 12, INK, CENTRE, room=cell.w)
            continue
        if name == "play":
            canvas.disc(cell.centre, 14, INK)
        icon = "pause" if name == "play" and player.playing and not ended else name
        canvas.sprite(_icon, Box.around(cell.centre, 12, 12), icon, WHITE if name == "play" else INK)
        canvas.button(cell, pressing(controls, name), TIPS[name])
    clock, box = box.cut_right(150, 10)
    track = Box(box.x + 14, y - 2, box.w - 20, 4)

    def place(tick: float) -> Point:
        return track.at(min((tick - player.start) / (player.extent - player.start), 1), 0.5)

    now = min(player.tick, player.extent)
    canvas.rect(track, RULE, 2)
    canvas.rect(track._replace(w=place(now)[0] - track.x), INK, 2)
    marks = [(each.at, BELIEF) for each in player.captions if each.pause]
    marks += [(each.at, FORCED) for each in player.session.take.interventions]
    for time, colour in marks[-200:]:
        canvas.rect(Box.around(place(time * player.clock.rate), 2, 12), colour)
    canvas.disc(place(now), 6, WHITE, INK)
    canvas.spots.append(
        Spot(
            track.inset(-8, -14), "", lambda point: controls.scrub((point[0] - track.x) / track.w), drags=True
        )
    )
    busy = controls.worker.busy_for > 0.3
    state = "thinking…" if busy else "ended" if ended else "" if player.playing else "paused"
    digits = 2 if player.pace < 5 else 0 if player.pace > 50 else 1
    time = player.clock.time(now)
    text = f"t = {time:.4g}" if player.pace < 0.05 else f"t = {time:,.{digits}f}"
    used = canvas.text(text, (clock.x, y), 13, INK, room=clock.w)
    if used + canvas.measure(state, 11) + 12 < clock.w:
        canvas.text(state, (clock.right - 4, y), 11, MUTED, RIGHT)


def draw_help(canvas: Canvas, controls: Controls) -> None:
    scenario = controls.player.session.simulation.scenario
    lines = min(6, len(canvas.wrap(scenario.outline.description, 680))) * bool(scenario.outline.description)
    rows = (len(COMMANDS) + 1) // 2
    card = Box.around(canvas.box.centre, 736, 130 + rows * 26 + lines * 13 * LEADING)
    canvas.rect(card, WHITE, 12, MUTED)
    canvas.button(canvas.box, pressing(controls, "help"))
    title, box = card.inset(28, 20).cut_top(24, 6)
    canvas.text(scenario.outline.title or scenario.name, title.at(0, 0.5), 16, bold=True, room=title.w)
    about, box = box.cut_top(lines * 13 * LEADING, 12)
    canvas.paragraph(scenario.outline.description, about, 13, MUTED)
    keys, mouse = box.cut_top(rows * 26, 10)
    cells = [row for column in keys.grid(2, gap=20) for row in column.grid(1, rows)]
    for command, cell in zip(COMMANDS, cells, strict=False):
        key, meaning = cell.cut_left(52, 12)
        canvas.rect(key.inset(0, 3), PAPER, 5, RULE)
        canvas.text(command.label, key.centre, 11, INK, CENTRE, bold=True)
        canvas.text(command.help, meaning.at(0, 0.5), room=meaning.w)
    hint = controls.player.session.scenes[0].drawing.hint
    advice = "Drag the bar to go back in time. The wheel scrolls lists, and zooms the timeline from its axis."
    canvas.paragraph(f"{hint} {advice}", mouse, 13, MUTED)


def draw_bubble(canvas: Canvas, text: str, at: Point, size: float = 12) -> None:
    """A tip or a notice, centred below a point if there is room there."""
    lines = canvas.wrap(text, 420, size)[:8]
    w = min(420, max(map(partial(canvas.measure, size=size), lines))) + 21
    h = len(lines) * size * LEADING + 12
    y = at[1] + 20 if at[1] + 24 + h < canvas.box.h else at[1] - h - 12
    box = Box(min(max(at[0] - w / 2, 4), canvas.box.w - w - 4), y, w, h)
    canvas.rect(box, INK, 6)
    canvas.paragraph(text, box.inset(10, 6), size, WHITE)


def _icon(canvas: Canvas, name: str, colour: Colour) -> None:
    for shape in ICONS[name]:
        canvas.polygon(shape, colour)
