"""The recent past of one world, as the timeline needs it. It forgets, so its size is bounded."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence
from operator import attrgetter

from whyworlds.core.events import TRIAL, Event, Value

LANE_LENGTH = 256
"""A lane keeps between this many events and twice as many."""
MOST_LANES = 1000
_time = attrgetter("time")


class Lane:
    """One kind of event, or all that sets one state, in one stream."""

    __slots__ = ("events", "forgotten", "name", "stream")

    def __init__(self, stream: str, name: str) -> None:
        self.stream, self.name = stream, name
        self.events: list[Event] = []
        self.forgotten = False

    def index(self, time: float) -> int:
        """How many of the kept events came before this time."""
        return bisect_left(self.events, time, key=_time)

    def through(self, time: float) -> int:
        """How many came before it or at it."""
        return bisect_right(self.events, time, key=_time)

    def value(self, cause: Event) -> Value | None:
        """The state as a cause found it: set-up counts at once, other events from the next tick."""
        earlier = reversed(self.events[: self.through(cause.time)])
        return next((event.value for event in earlier if event.given or event.tick < cause.tick), None)


class Tape:
    def __init__(self) -> None:
        self.lanes: dict[tuple[str, str], Lane] = {}
        """By stream and name, the one that has been quiet for longest first."""
        self.states: dict[str, str] = {}
        """The state that an event sets, where its name is another."""
        self.trials: deque[float] = deque(maxlen=2 * LANE_LENGTH)
        self.ticks: deque[int] = deque(maxlen=2)
        """The last ticks at which there was something to see."""

    def observe(self, events: Sequence[Event]) -> None:
        if not all(event.hidden for event in events):
            self.ticks.append(events[0].tick)
        for event in events:
            if event.given and event.name == TRIAL:
                self.trials.append(event.time)
            elif event.value is not None or not event.given:
                self._add(event)

    def lane(self, stream: str, label: str) -> Lane | None:
        """Where the events that rules call `label` are."""
        name = self.states.get(label, label)
        return self.lanes.get((stream, name)) or self.lanes.get((stream, name.partition("=")[0]))

    def _add(self, event: Event) -> None:
        key = event.stream, event.state or event.name
        if (lane := self.lanes.pop(key, None)) is None:
            lane = Lane(*key)
            if len(self.lanes) >= MOST_LANES:
                del self.lanes[next(iter(self.lanes))]
        self.lanes[key] = lane
        if event.variable:
            self.states[event.name] = event.variable
        lane.events.append(event)
        if len(lane.events) > 2 * LANE_LENGTH:
            del lane.events[:LANE_LENGTH]
            lane.forgotten = True
