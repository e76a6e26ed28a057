"""Where everything goes, for any size of window."""

from typing import NamedTuple

from whyworlds.viewer.geometry import Box
from whyworlds.viewer.view import View

SMALLEST = 1024, 640
USUAL = 1280, 760
GAP = 10


class Layout(NamedTuple):
    header: Box
    worlds: list[Box]
    minds: list[Box]
    truth: Box | None
    caption: Box | None
    timeline: Box
    sliders: Box | None
    transport: Box


def scale_for(size: tuple[int, int]) -> float:
    """A larger window gets larger text, and some more room besides."""
    fit = min(size[0] / SMALLEST[0], size[1] / SMALLEST[1])
    return max(min(fit, 1), fit / 1.17)


def lay_out(box: Box, worlds: int, minds: int, view: View, caption: float) -> Layout:
    """`caption` is the height that the tallest caption needs, so that nothing jumps when it changes."""
    truth = view.truth
    header, box = box.inset(GAP + 2, 0).cut_top(44)
    transport, box = box.cut_bottom(42)
    timeline, box = box.cut_bottom(round(box.h * (0.42 if view.timeline else 0.27)), GAP)
    words = slid = revealed = None
    if caption:
        words, box = box.cut_bottom(caption, GAP)
    left, right = box.cut_left(box.w * (0.32 if minds > 1 else 0.34 if truth else 0.53), GAP)
    if not minds:
        left, right = box.cut_left(box.w * (0.7 if truth else 1), GAP)
    if truth and minds > 1 and left.h < 330:
        left, right = box.cut_left(box.w * 0.25, GAP)
        revealed, right = right.cut_right(box.w * 0.19, GAP)
    elif truth and minds > 1:
        revealed, left = left.cut_bottom(left.h * 0.38, GAP)
    elif truth:
        revealed, right = right.cut_right(right.w * (0.43 if minds else 1), GAP)
    if view.sliders and minds:
        slid, timeline = timeline.cut_right(box.w * 0.47 - GAP, GAP)
    stages = left.grid(1, worlds, GAP) if left.h > left.w * 0.7 else left.grid(worlds, 1, GAP)
    return Layout(
        header, stages, right.grid(minds, 1, GAP) if minds else [], revealed, words, timeline, slid, transport
    )
