"""Learned rules as a graph. Each rule is a caption, which its causes lead to and its effect leads from."""

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from whyworlds.core.conditions import show_context
from whyworlds.core.events import is_hidden
from whyworlds.core.rules import Rule
from whyworlds.logs.layers import Layers, Link, Point, lay_out
from whyworlds.logs.wording import Wording, percent
from whyworlds.runs.figures import DPI, PALETTE, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_RULES = 40
"""Only the strongest rules are drawn; the GraphML file has them all."""
_NAME, _CAPTION = 10, 8
"""Sizes of type, in points."""
_MARGIN, _WIDTH = 0.55, 7
"""Inches."""
_KEY = "Captions give the probability, delay and context. Orange prevents. ↻ is an event causing itself."


def graph(rules: Sequence[Rule], wording: Wording) -> "Figure":
    """The flow runs to the right, or downward where that gives a smaller picture."""
    from matplotlib.figure import Figure

    shown = rules[:MAX_RULES]
    texts: dict[Hashable, list[str]] = {
        name: lines(name, 22) for rule in shown for name in (*rule.cause, rule.effect)
    }
    paths: dict[int, list[Link]] = {}
    for index, rule in enumerate(shown):
        if rule.cause == [rule.effect] and not (rule.prevents or rule.when):
            texts[rule.effect].append(f"↻ {_caption(rule, wording)[0]}")
        else:
            texts[index] = _caption(rule, wording)
            paths[index] = [*((cause, index) for cause in rule.cause), (index, rule.effect)]
    sizes = {node: _size(text, _NAME if isinstance(node, str) else _CAPTION) for node, text in texts.items()}
    options = {
        step: lay_out({node: _turned(size, step) for node, size in sizes.items()}, [*paths.values()])
        for step in (1, -1)
    }
    step = min(options, key=lambda step: max(*options[step].size, _WIDTH))
    layers = options[step]

    width, height = _turned(layers.size, step)
    side = max(_MARGIN / 2, (_WIDTH - width) / 2)
    inches = width + 2 * side, height + 2 * _MARGIN
    figure = Figure(figsize=inches, dpi=min(DPI, 4000 / max(inches)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-side, width + side), ylim=(height + _MARGIN, -_MARGIN))
    axes.set_axis_off()
    for node, text in texts.items():
        ink = colour(shown[node]) if isinstance(node, int) else None
        _box(axes, _turned(layers.centres[node], step), sizes[node], text, ink, is_hidden(str(node)))
    for index, path in paths.items():
        for link in path:
            _arrow(axes, layers, link, step, shown[index])
    axes.text(width / 2, -_MARGIN / 2, title("rules", len(shown), len(rules)), ha="center", size=12)
    axes.text(width / 2, height + _MARGIN / 2, _KEY * bool(rules), ha="center", size=8, color="0.35")
    return figure


def colour(rule: Rule) -> str:
    return PALETTE[rule.prevents]


def lines(text: str, width: int) -> list[str]:
    """Wrapped at spaces, or after the marks within a name like binary_sensor.hall_motion."""
    rows = [""]
    for piece in re.findall(rf"[^ _./]{{0,{width}}}(?:\.\d{{1,6}})?[ _./]?", text):
        if len(rows[-1] + piece.rstrip()) > width and rows[-1]:
            rows.append("")
        rows[-1] += piece
    return [row.strip() for row in (rows if len(rows) <= 4 else [*rows[:2], "…", rows[-1]])]


def title(what: str, shown: int, total: int) -> str:
    if not total:
        return "No rules were found"
    return f"The {what}" if shown == total else f"The strongest {what}: {shown} of {total:,}"


def _caption(rule: Rule, wording: Wording) -> list[str]:
    delay = wording.duration(rule.window[1] if rule.prevents else rule.delay.summary[1])
    text = [f"{percent(rule.probability)} {'for' if rule.prevents else 'after'} {delay}"]
    if len(rule.cause) > 1:
        text.append(f"if all within {wording.duration(rule.within)}" if rule.within else "if all at once")
    return text + (lines(f"when {when}", 28) if (when := show_context(rule.when)) else [])


def _size(text: Sequence[str], points: float) -> Point:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=points)
    widths = [text_to_path.get_text_width_height_descent(literal(line), font, False)[0] for line in text]
    return (max(widths, default=0) + 1.2 * points) / 72, (1.2 * len(text) + 0.7) * points / 72


def _turned(point: Point, step: int) -> Point:
    return point if step > 0 else (point[1], point[0])


def _box(axes: "Axes", at: Point, size: Point, text: Sequence[str], ink: str | None, hidden: bool) -> None:
    """An event's name in a frame, or a rule's caption in its ink."""
    from matplotlib.patches import FancyBboxPatch

    corner = at[0] - size[0] / 2, at[1] - size[1] / 2
    frame = FancyBboxPatch(
        corner, *size, boxstyle="round,pad=0,rounding_size=0.06", ls="--" if hidden else "-"
    )
    frame.set(facecolor=ink or "white", edgecolor="none" if ink else "0.25", alpha=0.1 if ink else 1)
    axes.add_patch(frame)
    words = "\n".join(map(literal, text))
    axes.text(*at, words, ha="center", va="center", size=_CAPTION if ink else _NAME, color=ink or "black")


def _arrow(axes: "Axes", layers: Layers, link: Link, step: int, rule: Rule) -> None:
    """Straight through each layer, and curved between them. Only the link to the effect has a head."""
    from matplotlib.patches import FancyArrowPatch
    from matplotlib.path import Path

    route = layers.routes[link]
    points = [route[0]]
    for x, y in route[1:]:
        if (x, y) != (last := points[-1]):
            points += [((x + last[0]) / 2, last[1]), ((x + last[0]) / 2, y), (x, y)]
    path = Path([_turned(point, step) for point in points], [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)])
    head = "-" if isinstance(link[1], int) else "-[, widthB=0.5, lengthB=0" if rule.prevents else "-|>"
    width = 0.6 + 1.2 * rule.probability
    axes.add_patch(
        FancyArrowPatch(path=path, arrowstyle=head, mutation_scale=10, color=colour(rule), lw=width)
    )
