"""What a panel is: it follows one belief through a run, and draws it."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import Generic, NamedTuple, TypeVar

from whyworlds.core.beliefs import Belief, Beliefs
from whyworlds.core.conditions import Context
from whyworlds.core.world import Truth
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.view import View

B = TypeVar("B", bound=Belief)
LIKELY = 0.5


class Reading(NamedTuple):
    """An agent's beliefs at one time, with what was true then."""

    time: float
    beliefs: Beliefs
    truth: Truth
    scores: Mapping[str, float]
    skipped: bool = False
    """Whether events have gone by unread since the reading before."""


class Link(NamedTuple):
    """A believed cause, as the timeline looks for it: `low` to `high` before its effect, in a context."""

    cause: str
    effect: str
    low: float = 0
    high: float = inf
    when: Context = ()


class Panel(Generic[B]):
    belief: B
    reading: Reading
    lasting = True
    """Whether the belief speaks of earlier trials too."""

    def __init__(self, key: str) -> None:
        self.key = key
        """Names this panel's scroll position, which outlasts a replay."""

    def height(self, canvas: Canvas, width: float) -> float | None:
        """The room that it needs, if it has no use for more."""
        return None

    def note(self, belief: B, reading: Reading) -> None:
        self.belief, self.reading = belief, reading

    def links(self) -> Iterator[Link]:
        for cause, effect, attributes in self.belief.links():
            if float(attributes.get("probability", 1)) > LIKELY and not attributes.get("prevents"):
                yield Link(cause, effect)

    def draw(self, canvas: Canvas, box: Box, view: View, span: tuple[float, float]) -> None:
        """`span` is the first and the last time of the run."""
        raise NotImplementedError
