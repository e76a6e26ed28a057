"""A hypothesis as the papers draw it: visible things in a row, hidden causes above them."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from whyworlds.core.events import is_hidden
from whyworlds.core.world import Edge
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.geometry import Box, Point, arc, towards
from whyworlds.viewer.palette import INK, MUTED, WHITE, Colour, tint

MOST_NODES = 16


def sketch(canvas: Canvas, nodes: Sequence[str], edges: Sequence[Edge], colour: Colour) -> None:
    box = canvas.box.inset(0, 4)
    if not 0 < len(nodes) <= MOST_NODES:
        canvas.text(
            f"{len(edges):,} links" if edges else "no links", box.centre, 11, MUTED, CENTRE, room=box.w
        )
        return
    step = box.w / max(len(nodes), 1)
    radius = min(8.5, step * 0.36)
    base = box.bottom - radius
    places = {name: (box.x + (index + 0.5) * step, base) for index, name in enumerate(nodes)}
    hidden = _hidden_places(edges, places, box, min(radius, 6.5))
    if not hidden:
        places = {name: (x, box.centre[1]) for name, (x, _) in places.items()}
    everywhere = places | hidden
    for cause, effect in edges:
        start, end = everywhere[cause], everywhere[effect]
        bend = 0.0
        if cause in places and (abs(end[0] - start[0]) > 1.5 * step or step - 2 * radius < 9):
            across = end[0] - start[0]
            bend = min(radius + 1 + abs(across) / 9, box.h / 2)  # arcs to the left go below, if there is room
            bend = math.copysign(bend + 4 * (across < 0), across) if hidden else bend
        elif (effect, cause) in edges:
            bend = 6
        curve = arc(start, end, bend)
        inner = [point for point in curve if min(math.dist(point, start), math.dist(point, end)) > radius + 1]
        tip = towards(end, inner[-1] if inner else start, radius + 1)
        canvas.arrow([start, *inner, tip], INK, 0.7 if radius > 6 else 0.1)
    for place in hidden.values():
        canvas.disc(place, min(radius, 6.5), WHITE, MUTED)
        if radius > 6:
            canvas.text("?", place, 8, MUTED, CENTRE, bold=True)
    for label, place in zip(_initials(nodes), places.values(), strict=True):
        canvas.disc(place, radius, tint(colour, 0.25), colour)
        if radius > 6:
            canvas.text(label, place, 10 if len(label) == 1 else 8, INK, CENTRE)
    canvas.button(box, None, ", ".join(f"{cause} → {effect}" for cause, effect in edges) or "no links")


def _hidden_places(
    edges: Sequence[Edge], places: dict[str, Point], box: Box, radius: float
) -> dict[str, Point]:
    """Each hidden cause stands above the middle of its effects, unless another is there."""
    below: dict[str, list[float]] = defaultdict(list)
    for edge in edges:
        for name, other in (edge, edge[::-1]):
            if is_hidden(name):
                below[name].append(places.get(other, box.centre)[0])
    wanted = sorted((sum(xs) / len(xs), name) for name, xs in below.items())
    found, free = {}, box.x + radius
    for index, (x, name) in enumerate(wanted):
        x = min(max(x, free), box.right - radius - (len(wanted) - index - 1) * 2.2 * radius)
        found[name], free = (x, box.y + radius), x + 2.2 * radius
    return found


def _initials(names: Sequence[str]) -> list[str]:
    """One or two characters that tell the names apart, or else their places in the row."""
    for short in (
        [name if len(name) <= 2 else re.sub(r"\D", "", name)[-2:] or name[0] for name in names],
        [name[:2] for name in names],
        [name.split()[-1][:2] if name.strip() else "" for name in names],
    ):
        if len(set(short)) == len(names):
            return short
    return [str(index + 1) for index in range(len(names))]
