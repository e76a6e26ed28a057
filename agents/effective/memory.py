"""The recent events, among which causes are looked for."""

from array import array
from collections.abc import Iterable

from whyworlds.core.events import TRIAL, Event

SPAN = 32_768
"""At least this many events are remembered, and `SPAN_A_STREAM` more for each stream among them."""
SPAN_A_STREAM = 16
NONE = -1


class Memory:
    """Events in order of arrival, with a column of codes for each field that is searched."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.labels: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self.streams: dict[str, int] = {}
        self.sets: dict[str, str] = {}
        """The state that each label sets, if it sets one."""
        self.tick = array("q")
        self.label = array("i")
        """`NONE` for set-up, which is neither cause nor effect."""
        self.variable = array("i")
        self.stream = array("i")
        self.episode = array("i")
        """A stream, or one trial of it. No cause reaches from one episode into another."""
        self.forced = array("b")
        self._episodes: dict[str, int] = {}
        self._carried = 0
        self.extend(events)

    def __len__(self) -> int:
        return len(self.events)

    def extend(self, events: Iterable[Event]) -> None:
        labels, variables, streams = self.labels, self.variables, self.streams
        for event in events:
            state, label = event.state, event.label
            if event.stream not in streams or (event.given and label == TRIAL):
                self._episodes[event.stream] = len(self.events)
            if state is not None:
                self.sets[label] = state
            self.events.append(event)
            self.tick.append(event.tick)
            self.label.append(NONE if event.given else labels.setdefault(label, len(labels)))
            self.variable.append(NONE if state is None else variables.setdefault(state, len(variables)))
            self.stream.append(streams.setdefault(event.stream, len(streams)))
            self.episode.append(self._episodes[event.stream])
            self.forced.append(event.forced)

    def faded(self) -> "Memory":
        """This memory or, once it is twice as long as need be, its later half and the states before that."""
        span = SPAN + SPAN_A_STREAM * len(self.streams)
        if len(self) - self._carried < 2 * span:
            return self
        states = {(event.stream, event.state): event for event in self.events[:-span] if event.state}
        memory = Memory(event._replace(given=True) for event in sorted(states.values(), key=lambda e: e.tick))
        memory._carried = len(memory)
        memory.extend(self.events[-span:])
        return memory
