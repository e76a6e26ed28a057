"""Events, which are all that an agent ever sees, and the actions that force them."""

from collections.abc import Mapping
from typing import NamedTuple

Value = str | float
"""Text is a category; a number is a measurement."""


class Event(NamedTuple):
    """Something that happened. With a value, it also sets a state."""

    tick: int
    time: float
    name: str
    value: Value | None = None
    args: Mapping[str, Value] | None = None
    """Named arguments, which a rule's conditions test as they test states."""
    stream: str = ""
    forced: bool = False
    hidden: bool = False
    given: bool = False
    """Part of the set-up, as an initial state or a trial's boundary is: neither a cause nor an effect."""
    variable: str | None = None
    """The state that `value` sets, if not `name`: App(12, L2) sets At(12) to L2."""

    @property
    def label(self) -> str:
        """The event as rules name it: `press`, `door=open`, or `temperature` for any reading of it."""
        if isinstance(self.value, str) and self.variable is None:
            return f"{self.name}={self.value}"
        return self.name

    @property
    def state(self) -> str | None:
        """The state that this event sets, if any."""
        return None if self.value is None else self.variable or self.name


class Action(NamedTuple):
    """An intervention, by a scenario, a user or an agent."""

    name: str
    args: Mapping[str, Value] | None = None


TRIAL = "trial"
"""The name of the `given` event that opens a trial or an episode."""


def delivery_order(event: Event) -> tuple[str, bool, str, str]:
    """Sort key within a tick. It hides the mechanism, and keeps the order of one state's values."""
    state = event.state
    return event.stream, not event.given, state or event.name, "" if state else str(event.args or "")


def is_hidden(name: str) -> bool:
    return name.startswith("?")
