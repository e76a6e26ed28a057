"""What a world is: hidden laws that emit events, a public description, and a truth to score against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from whyworlds.core import params as declared
from whyworlds.core.clock import Clock
from whyworlds.core.errors import require_known
from whyworlds.core.events import Action, Value
from whyworlds.core.kernel import Kernel
from whyworlds.core.registry import Registry
from whyworlds.core.seeds import generator

if TYPE_CHECKING:
    from whyworlds.core.rules import Rule

Edge = tuple[str, str]


@dataclass(slots=True)
class Description:
    """All that an agent is told in advance. It is plain JSON data, because recordings keep it."""

    actions: Sequence[str] = ()
    senses: Sequence[str] = ()
    """The states that an acting agent can read."""
    goal: Mapping[str, Any] | None = None
    theory: str | None = None
    """The theory that a Bayesian agent holds here unless it is given another."""
    laws: Mapping[str, Any] = field(default_factory=dict)
    """What exists and what a participant would be told. A theory's parameters default to these."""


@dataclass(slots=True)
class Truth:
    """What is really so, for scoring and display. Agents never get it. None means not known."""

    edges: Sequence[Edge] | None = None
    rules: "Sequence[Rule] | None" = None
    """The rules in force now."""
    domains: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    """The values that each state takes (a fine grid of a numeric one), over which contexts are compared."""
    explanation: str | None = None
    """The right answer to the experiment's question, as in "chain"."""
    notes: Sequence[str] = ()
    """Further sentences to print."""


class World:
    """Subclass as `class Bell(World, kind="bell")`, declare `Params`, and write `start`.

    The constructor may raise `InputError` for parameters that do not fit together.
    """

    class Params(declared.Params):
        pass

    kind: ClassVar[str]
    period: float = 1
    """The time between an acting agent's turns. Its first turn comes one period after the start."""

    ends_by_itself = False
    """Set by a world whose run is sure to be finite, so that a long one is not taken for endless."""

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls.kind = kind
            WORLDS.add(kind, cls)

    def __init__(self, params: Params, setting: "Setting") -> None:
        self.params = params
        self.setting = setting
        self.kernel = Kernel(setting.clock)
        self.finished = False

    def start(self) -> None:
        """Schedule the first events and set up the reactions to them."""
        raise NotImplementedError

    def describe(self) -> Description:
        return Description()

    def truth(self) -> Truth:
        return Truth()

    def check(self, action: Action) -> None:
        """Raise `InputError` for an intervention that this world could never carry out."""
        require_known(action.name, self.describe().actions, "action")

    def intervene(self, action: Action) -> None:
        """Carry out an action now, before anything else that is due in this tick."""
        self.kernel.emit(action.name, args=action.args, forced=True)

    def scores(self) -> dict[str, float]:
        """How well the acting agent has done, as only the world can tell."""
        return {}

    def finish(self) -> None:
        """End the run when the current tick closes."""
        self.finished = True
        self.kernel.pause()

    def generator(self, name: str) -> np.random.Generator:
        """A random stream of its own, for what must not depend on an agent's actions."""
        return generator(self.setting.seed, f"world/{name}")

    @cached_property
    def rng(self) -> np.random.Generator:
        return self.generator("")


@dataclass(slots=True)
class Setting:
    """The circumstances of one run of a world."""

    seed: int = 0
    clock: Clock = field(default_factory=Clock)
    until: float | None = None
    acted: bool = False
    """Whether an agent takes turns in this copy of the world."""
    folder: Path = Path()
    """Where the scenario's relative paths start."""
    interventions: Sequence[Action] = ()
    """What the scenario will do to the world."""


WORLDS: Registry[type[World]] = Registry("world", "whyworlds.worlds")
