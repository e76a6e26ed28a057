"""What the user has chosen to see. None of it touches the run."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from whyworlds.viewer.canvas import Canvas, Spot
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.palette import FAINT, PAPER


@dataclass
class View:
    agent: int = 0
    beliefs: bool = True
    truth: bool = False
    compare: bool = False
    bayes: bool = False
    """Prior and likelihood beside the posterior."""
    graph: bool = False
    """The believed causal graph, in place of the list of beliefs."""
    sliders: bool = False
    timeline: bool = False
    """More room for it."""
    help: bool = False
    hide: set[str] = field(default_factory=set)
    zoom: float = 1
    notice: str = ""
    scrolls: dict[Hashable, int] = field(default_factory=dict)
    dials: dict[str, float] = field(default_factory=dict)
    """Where sliders have been put, by path, which the run may not have caught up with."""

    def scroll(self, key: Hashable, canvas: Canvas, box: Box, total: int, fitting: int) -> range:
        """Which rows of a list to draw. If not all fit, the wheel moves them and a bar shows where."""
        fitting = max(fitting, 1)
        first = max(0, min(self.scrolls.get(key, 0), total - fitting))

        def wheel(turn: float) -> None:
            self.scrolls[key] = first - round(turn) * max(1, fitting // 3)

        if total > fitting:
            canvas.spots.append(Spot(box, wheel=wheel))
            track = Box(box.right + 5, box.y, 3, box.h)
            length = max(12, track.h * fitting / total)
            top = track.y + (track.h - length) * first / (total - fitting)
            canvas.rect(track, PAPER, 1.5)
            canvas.rect(Box(track.x, top, track.w, length), FAINT, 1.5)
        return range(first, min(total, first + fitting))
