"""A causal graph in layers, causes before effects. It shows the strongest links that stay legible."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from whyworlds.core.events import is_hidden
from whyworlds.core.world import Edge
from whyworlds.viewer.canvas import CENTRE, Canvas
from whyworlds.viewer.geometry import Box, Point, arc, between, towards
from whyworlds.viewer.lettering import natural
from whyworlds.viewer.palette import BELIEF, HIDDEN, INK, WHITE, Colour, mix, tint
from whyworlds.viewer.widgets import heading, placeholder

NODE = 20
"""The height of a node."""
ACROSS, DOWN, APART = 28, 26, 6
"""The least room for an arrow that runs across or down, and between the nodes of a layer."""
MOST_LINKS = 40
FEW = 4
"""If more links than this have the same label, it is written once."""


class Arrow(NamedTuple):
    cause: str
    effect: str
    label: str = ""
    strength: float = 1
    prevents: bool = False


def draw_graph(
    canvas: Canvas, box: Box, title: str, arrows: Sequence[Arrow], colour: Colour = BELIEF
) -> None:
    """`arrows` has the strongest first."""
    total = len({arrow[:2] for arrow in arrows})
    canvas.inlay(_paint, box, title, tuple(arrows[:MOST_LINKS]), total, colour)


def _paint(canvas: Canvas, title: str, arrows: Sequence[Arrow], total: int, colour: Colour) -> None:
    box = canvas.box
    links = {(arrow.cause, arrow.effect): arrow for arrow in reversed(arrows)}
    edges = tuple(dict.fromkeys((arrow.cause, arrow.effect) for arrow in arrows))
    height = box.h - 20
    widest = max((canvas.measure(name, 11) for edge in edges for name in edge), default=0) + 18
    width = min(64, widest)
    across = _fit(
        edges, max(2, int((box.w + ACROSS) // (width + ACROSS))), max(1, int(height // (NODE + APART)))
    )
    down = _fit(edges, int((height + DOWN) // (NODE + DOWN)), int((box.w + APART) // (width + APART)))
    # The way that shows more links wins, or else the one that leaves more room for names.
    room_down = min(widest, box.w / max(map(len, down[1]), default=1) - APART)
    room_across = min(widest, (box.w + ACROSS) / max(len(across[1]), 1) - ACROSS)
    downwards = (len(down[0]), room_down) > (len(across[0]), room_across)
    shown, layers = down if downwards else across
    if left_out := [f"{cause} → {effect}" for cause, effect in edges if (cause, effect) not in shown]:
        canvas.button(box._replace(h=16), None, f"Not drawn: {', '.join(left_out)}")
    remarks = [f"{len(shown)} of {total:,} links"] * (len(shown) < total)
    texts = {links[edge].label for edge in shown} - {""}
    alike = len(shown) > FEW and len(texts) == 1
    box = heading(canvas, box, title, " · ".join([f"all {text}" for text in texts if alike] + remarks))
    if not shown:
        placeholder(canvas, box, "No links.")
        return
    nodes = (_place_down if downwards else _place_across)(canvas, box, layers)
    labels = []
    for cause, effect in shown:
        arrow = links[cause, effect]
        path = _route(nodes, cause, effect, (effect, cause) in shown, box, downwards)
        shade = mix(tint(colour, 0.3), colour, arrow.strength)
        if arrow.prevents:  # its bar stops short, or it would be lost among the heads of arrows
            shade, path[-1] = INK, towards(path[-1], path[-2], min(14, math.dist(*path[-2:]) * 0.9))
        canvas.arrow(path, shade, 2 if arrow.strength > 0.5 else 1, blunt=arrow.prevents)
        labels.append((arrow.label, path))
    taken = list(nodes.values())
    for label, path in () if alike else labels:
        _label(canvas, label, path, taken, box)
    for name, node in nodes.items():
        hue = HIDDEN if is_hidden(name) else colour
        canvas.rect(node, WHITE if is_hidden(name) else tint(hue, 0.1), NODE / 2, tint(hue, 0.7))
        canvas.text(name, node.centre, 11, INK, CENTRE, room=node.w - 10)


@lru_cache(maxsize=16)
def _fit(edges: tuple[Edge, ...], depth: int, breadth: int) -> tuple[list[Edge], list[list[str]]]:
    shown: list[Edge] = []
    layers: list[list[str]] = []
    for edge in edges:
        tried = _layers([*shown, edge])
        if len(tried) <= depth and max(map(len, tried)) <= breadth:
            shown, layers = [*shown, edge], tried
    # A node goes level with its neighbours, so that few lines cross.
    for index in [*range(1, len(layers)), 0] if layers else ():
        level = {name: (row + 0.5) / len(layer) for layer in layers for row, name in enumerate(layer)}
        near = defaultdict(list)
        for cause, effect in shown:
            near[effect if index else cause].append(level[cause if index else effect])
        wanted = {name: sum(levels) / len(levels) for name, levels in near.items()}
        layers[index].sort(key=(level | wanted).__getitem__)
    return shown, layers


def _layers(edges: Sequence[Edge]) -> list[list[str]]:
    """Each node by its longest chain of causes. An edge that would close a cycle does not count."""
    causes = defaultdict(list)
    for cause, effect in edges:
        causes[effect].append(cause)
    depths: dict[str, int] = {}

    def depth(name: str) -> int:
        if name not in depths:
            depths[name] = -1
            depths[name] = 1 + max(map(depth, causes[name]), default=-1)
        return depths[name]

    names = sorted({name for edge in edges for name in edge}, key=natural)
    deepest = max(map(depth, reversed(names)))
    return [[name for name in names if depths[name] == layer] for layer in range(deepest + 1)]


def _place_down(canvas: Canvas, box: Box, layers: Sequence[Sequence[str]]) -> dict[str, Box]:
    step = min(80, (box.h - NODE) / max(1, len(layers) - 1))
    nodes = {}
    for index, layer in enumerate(layers):
        y = box.centre[1] + (index - (len(layers) - 1) / 2) * step
        cells = Box(box.x, y - NODE / 2, box.w, NODE).grid(len(layer), gap=APART)
        for name, cell in zip(layer, cells, strict=True):
            nodes[name] = Box.around(cell.centre, min(cell.w, canvas.measure(name, 11) + 18), NODE)
    return nodes


def _place_across(canvas: Canvas, box: Box, layers: Sequence[Sequence[str]]) -> dict[str, Box]:
    most = (box.w - ACROSS * (len(layers) - 1)) / len(layers)
    widths = [min(most, max(canvas.measure(name, 11) for name in layer) + 18) for layer in layers]
    gap = min(120, (box.w - sum(widths)) / max(1, len(layers) - 1))
    x, nodes = box.centre[0] - (sum(widths) + gap * (len(layers) - 1)) / 2, {}
    for layer, width in zip(layers, widths, strict=True):
        column = Box.around((x + width / 2, box.centre[1]), width, min(box.h, 64 * len(layer)))
        for name, cell in zip(layer, column.grid(1, len(layer)), strict=True):
            nodes[name] = Box.around(cell.centre, width, NODE)
        x += width + gap
    return nodes


def _route(
    nodes: dict[str, Box], cause: str, effect: str, mutual: bool, box: Box, downwards: bool
) -> list[Point]:
    """The straightest way that keeps clear of other nodes."""
    source, target = nodes[cause], nodes[effect]
    if cause == effect:
        x, y = source.at(0.5, 0)
        return arc((x - 9, y), (x + 9, y - 1), 9)
    others = [node.inset(-3) for name, node in nodes.items() if name not in (cause, effect)]
    if downwards:
        side = float(target.y > source.y)
        start, end = source.inset(-1).at(0.5, side), target.inset(-2).at(0.5, 1 - side)
    else:
        side = float(target.x > source.x)
        start, end = source.inset(-1).at(side, 0.5), target.inset(-2).at(1 - side, 0.5)

    def blocked(bend: float) -> int:
        inner = arc(start, end, bend or 0.01)[1:-1]
        return sum(9 * (not box.holds(point)) + any(node.holds(point) for node in others) for point in inner)

    bends = (9, 16, 24, 36, 60, 100) if mutual else (0, 16, -16, 24, -24, 36, -36, 60, -60, 100, -100)
    clear = next((bend for bend in bends if not blocked(bend)), None)
    return arc(start, end, min(bends, key=blocked) if clear is None else clear)


def _label(canvas: Canvas, text: str, path: Sequence[Point], taken: list[Box], box: Box) -> None:
    """On the arrow, wherever it covers nothing else; if there is no such place, nowhere."""
    width = canvas.measure(text, 10) + 6
    for share in (0.46, 0.3, 0.62) if text else ():
        at = path[round(share * 12)] if len(path) > 2 else between(path[0], path[1], share)
        if math.dist(path[0], path[-1]) < width + 26:
            at = at[0], at[1] - 10
        place = Box.around(at, width, 13)
        if box.holds(at) and not any(map(place.touches, taken)):
            taken.append(place)
            canvas.rect(place, WHITE, 4)
            canvas.text(text, at, 10, INK, CENTRE)
            return
