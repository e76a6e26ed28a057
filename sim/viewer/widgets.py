"""The small parts that panels are made of."""

from collections.abc import Mapping, Sequence

from whyworlds.viewer.canvas import CENTRE, LEFT, RIGHT, Canvas, Click
from whyworlds.viewer.geometry import Box, Point
from whyworlds.viewer.lettering import figure
from whyworlds.viewer.palette import BELIEF, INK, MUTED, PAPER, RULE, WHITE, Colour, tint

SMALL = 11


def heading(canvas: Canvas, box: Box, text: str, aside: str = "") -> Box:
    """A small title, with a remark at the right. Returns the room below."""
    line, rest = box.cut_top(16, 4)
    used = canvas.text(text, line.at(0, 0.5), SMALL, MUTED, bold=True, room=line.w)
    if aside and line.w - used > 50:
        canvas.text(aside, line.at(1, 0.5), SMALL, MUTED, RIGHT, room=line.w - used - 12)
    return rest


def summary(canvas: Canvas, line: Box, items: Sequence[str], align: float = LEFT) -> None:
    """As many items as fit on one line, and all of them in a tip."""
    whole = text = " · ".join(items)
    for count in range(len(items) - 1, 0, -1):
        if canvas.measure(text, SMALL) > line.w:
            text = " · ".join([*items[:count], "…"])
    canvas.text(text, line.at(align, 0.5), SMALL, MUTED, align, room=line.w)
    if text != whole:
        canvas.button(line, None, whole)


def footnote(canvas: Canvas, box: Box, items: Sequence[str]) -> Box:
    """Returns the room above it."""
    line, rest = box.cut_bottom(14, 5)
    summary(canvas, line, items)
    return rest


def bar(canvas: Canvas, box: Box, share: float, colour: Colour) -> None:
    canvas.rect(box, PAPER, 3)
    if share > 0:
        canvas.rect(box._replace(w=max(1.5, box.w * min(share, 1))), colour, 3)


def tag(canvas: Canvas, text: str, at: Point, colour: Colour, align: float = RIGHT) -> float:
    """A word on a tinted pill. Returns its width."""
    width = canvas.measure(text, 10, True) + 12
    box = Box(at[0] - width * align, at[1] - 8, width, 16)
    canvas.rect(box, tint(colour), 8)
    canvas.text(text, box.centre, 10, colour, CENTRE, bold=True)
    return width


def chip(canvas: Canvas, box: Box, text: str, on: bool, click: Click, tip: str = "") -> None:
    canvas.rect(box, tint(BELIEF) if on else WHITE, box.h / 2, BELIEF if on else RULE)
    canvas.text(text, box.centre, 12, BELIEF if on else INK, CENTRE, room=box.w - 12)
    canvas.button(box, click, tip)


def placeholder(canvas: Canvas, box: Box, text: str) -> None:
    """What stands in the middle of a panel that has nothing to show."""
    height = min(box.h, 18 * len(canvas.wrap(text, box.w)))
    canvas.paragraph(text, Box.around(box.centre, box.w, height), 13, MUTED, CENTRE)


def tallies(counts: Mapping[str, float]) -> list[str]:
    return [f"{name.replace('_', ' ')} {figure(count)}" for name, count in counts.items()]


def percent(probability: float) -> str:
    """Never rounded to certainty."""
    if 0 < probability < 0.0005:
        return "<0.1%"
    if 0.9995 <= probability < 1:
        return ">99.9%"
    return f"{probability:.0%}" if probability in (0, 1) else f"{probability:.1%}"
