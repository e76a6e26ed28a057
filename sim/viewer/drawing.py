"""How a world is drawn. The world knows nothing of it, so watching cannot change a run."""

from collections.abc import Collection, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from whyworlds.core.beliefs import Beliefs
from whyworlds.core.events import Event
from whyworlds.core.world import World
from whyworlds.viewer.canvas import Canvas

W = TypeVar("W", bound=World)


class Moment(NamedTuple):
    """The instant that a frame shows, and how."""

    time: float
    pace: float = 1
    """How much time passes in a second at the normal speed."""
    truth: bool = False
    """Whether to show what agents cannot see."""
    hide: Collection[str] = ()
    """Which of the drawing's `parts` to leave out."""
    beliefs: Beliefs = Beliefs()
    """Those of the agent who is shown, unless they are hidden."""
    buttons: bool = False
    """Whether there is a mouse to draw controls for, as there is not in a recording."""

    def since(self, time: float) -> float:
        """How long ago that was, in seconds at the normal speed."""
        return (self.time - time) / self.pace


class Drawing(Generic[W]):
    """Subclass as `class BellDrawing(Drawing[Bell], kind="bell")` and write `draw`. Only read the world."""

    pace: float | None = None
    """How much time should pass in a second. Without it, a few events do."""
    parts: ClassVar[Sequence[str]] = ()
    """What `--hide` can leave out."""
    hint = ""
    """What the mouse does here."""

    def __init_subclass__(cls, kind: str | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if kind:
            _DRAWINGS[kind] = cls

    def __init__(self, world: W) -> None:
        self.world = world

    def observe(self, events: Sequence[Event]) -> None:
        """Take in one tick's events, the hidden ones too."""

    def draw(self, canvas: Canvas, moment: Moment) -> None:
        """Fill `canvas.box`, which is white. `canvas.button` lets the mouse intervene."""
        raise NotImplementedError


_DRAWINGS: dict[str, type[Drawing[Any]]] = {}


def drawing_for(world: type[World]) -> type[Drawing[Any]] | None:
    """The drawing of this world or of one that it extends, looked for in a `drawing` module beside each."""
    for cls in world.__mro__:
        kind, package = vars(cls).get("kind"), cls.__module__.rpartition(".")[0]
        if kind and kind not in _DRAWINGS and package and find_spec(f"{package}.drawing"):
            import_module(f"{package}.drawing")
        if kind in _DRAWINGS:
            return _DRAWINGS[kind]
    return None
