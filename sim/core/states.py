"""The states that events have set so far: the contexts of rules."""

from collections import defaultdict
from collections.abc import Iterable

from whyworlds.core.events import Event, Value


class States(defaultdict[str, dict[str, Value]]):
    """Each stream's states, by name.

    For one tick: `apply` with its `given` events, read the `context` of the others, then `apply` with them.
    """

    def __init__(self, *_: object) -> None:  # copy and pickle pass the factory back in
        super().__init__(dict)

    def apply(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.value is not None:
                self[event.stream][event.variable or event.name] = event.value

    def context(self, cause: Event) -> dict[str, Value]:
        """A copy of the states of the cause's stream, with the cause's own arguments on top."""
        return {**self[cause.stream], **(cause.args or {})}
