"""A SimPy environment on integer ticks that hands each tick's events to subscribers."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING, Any

import simpy
from simpy.core import EmptySchedule
from simpy.events import NORMAL, EventPriority

from whyworlds.core.clock import LAST_TICK, Clock
from whyworlds.core.errors import RunError
from whyworlds.core.events import Event, Value, delivery_order

if TYPE_CHECKING:
    from whyworlds.core.table import EventTable

Subscriber = Callable[[Sequence[Event]], object]
BulkSubscriber = Callable[["EventTable"], object]

MAX_AT_ONCE = 1_000_000
"""The most events in one tick, and the most ticks waiting their turn."""
_AUDIT_EVERY = 4096


class Kernel(simpy.Environment):
    """`now` and SimPy's timeouts count ticks; `time`, `emit` and `call` use the scenario's unit.

    The agenda is a heap of ticks with a list for each, so the heap compares plain integers and a tick's
    events are already together. Ordinary SimPy processes run from the same agenda.
    """

    _now: int

    def __init__(self, clock: Clock) -> None:
        super().__init__(0)
        self.clock = clock
        self.events = 0
        """How many visible events there have been, the `given` ones aside."""
        self.budget: float = inf
        """How many events and calls may run before the run is taken for endless."""
        self._spent = 0
        self._limit = 0
        self._started = False
        self._ticks: list[int] = []
        self._agenda: dict[int, list[Any]] = {}
        self._reactions: dict[str, list[Callable[[Event], object]]] = {}
        self._subscribers: list[Subscriber] = []
        self._omniscient: list[Subscriber] = []

    @property
    def now(self) -> int:
        return self._now

    @property
    def time(self) -> float:
        return self.clock.time(self._now)

    @property
    def closed(self) -> int:
        """The last tick that can take no more events."""
        return self._now if self._started else self._now - 1

    def emit(
        self,
        name: str,
        value: Value | None = None,
        *,
        after: float = 0,
        args: Mapping[str, Value] | None = None,
        stream: str = "",
        forced: bool = False,
        given: bool = False,
        variable: str | None = None,
    ) -> None:
        """Make an event happen, now or after a delay. A name that starts with `?` is hidden."""
        tick = self._now + self._delay(after) if after else self._now
        time = tick / self.clock.rate
        fields = (tick, time, name, value, args, stream, forced, name[:1] == "?", given, variable)
        self.put(tick, tuple.__new__(Event, fields))  # skips a Python call in Event's constructor

    def emitter(self, like: Event, delay: Callable[[], int]) -> Callable[[Event], None]:
        """`emit` for hot loops: a reaction that repeats one event, `delay()` ticks after its cause."""
        _, _, name, value, args, _, forced, hidden, given, variable = like
        agenda, ticks, rate, new, put = self._agenda, self._ticks, self.clock.rate, tuple.__new__, self.put

        def emit(cause: Event) -> None:
            tick, stream = cause.tick + delay(), cause.stream
            event = new(
                Event, (tick, tick / rate, name, value, args, stream, forced, hidden, given, variable)
            )
            if tick in agenda:
                put(tick, event)
            else:
                agenda[tick] = [event]
                heappush(ticks, tick)

        return emit

    def call(self, after: float, function: Callable[[], object]) -> None:
        """Call a function after a delay, at a third of the cost of a SimPy process."""
        self.put(self._now + self._delay(after), function)

    def put(self, tick: int, item: Event | Callable[[], object], *, first: bool = False) -> None:
        """Add an event or a call to a tick that has not closed yet."""
        due = self._agenda.get(tick)
        if due is None:
            self._agenda[tick] = [item]
            heappush(self._ticks, tick)
        elif len(due) >= MAX_AT_ONCE:
            names = Counter(event.label for event in due if type(event) is Event).most_common(5)
            raise RunError(
                f"Over {MAX_AT_ONCE:,} things happen at time {self.clock.time(tick):g} "
                f"({', '.join(name for name, _ in names) or 'calls'}). Look for a loop of causes with no "
                "delay, or one that multiplies, and give it a delay or a lower probability."
            )
        elif first:
            due.insert(0, item)
        else:
            due.append(item)

    def react(self, name: str, reaction: Callable[[Event], object]) -> None:
        """For a world's laws: call `reaction` as each event of this name happens, within its tick."""
        self._reactions.setdefault(name, []).append(reaction)

    def subscribe(
        self,
        subscriber: Subscriber,
        names: Iterable[str] | None = None,
        *,
        hidden: bool = False,
        bulk: BulkSubscriber | None = None,
    ) -> None:
        """Call `subscriber` with each tick's events, or only with those of the given names or labels.

        A replayed log goes to `bulk` instead, where there is one, many ticks at a time.
        """
        if names is not None:
            subscriber = _only({names} if isinstance(names, str) else set(names), subscriber)
        self._subscribers.append(subscriber)
        if hidden:
            self._omniscient.append(subscriber)

    def advance(self, limit: int = LAST_TICK) -> None:
        """Run every tick up to and including `limit`. `now` stays at the last one that was not empty."""
        self._limit = limit
        self._started |= limit >= self._now
        ticks, agenda, subscribers, reactions_to = (
            self._ticks,
            self._agenda,
            self._subscribers,
            self._reactions.get,
        )
        plain = 0
        try:
            while ticks and ticks[0] <= self._limit:
                self._now = now = heappop(ticks)
                due = agenda[now]
                for item in due:  # grows as effects without delay join it
                    if type(item) is Event:
                        for reaction in reactions_to(item[2], ()):
                            reaction(item)
                    else:
                        item()
                del agenda[now]
                # Most ticks hold one ordinary event, which needs no sorting or filtering.
                if len(due) == 1 and type(item) is Event and not (item[7] or item[8]):
                    for subscriber in subscribers:
                        subscriber(due)
                    plain += 1
                    if plain == _AUDIT_EVERY:
                        plain = 0
                        self._count(_AUDIT_EVERY, _AUDIT_EVERY)
                else:
                    self._deliver(due)
        finally:
            self.events += plain
            self._spent += plain

    def pause(self) -> None:
        """Make `advance` return once the current tick has closed."""
        self._limit = self._now

    def peek(self) -> float:
        return self._ticks[0] if self._ticks else inf

    def step(self) -> None:
        """Run one whole tick."""
        if self.peek() == inf:
            raise EmptySchedule
        self.advance(int(self.peek()))

    def run(self, until: float | simpy.Event | None = None) -> Any:
        """As in SimPy, except that a run up to a tick includes that tick."""
        if isinstance(until, simpy.Event):
            while not until.processed:
                self.step()
            return until.value
        self.advance(LAST_TICK if until is None else int(until))
        if until is not None and self.peek() > until:
            self._now = max(self._now, int(until))
        return None

    def schedule(self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0) -> None:
        if not 0 <= delay <= LAST_TICK or delay != int(delay):
            raise RunError(f"A SimPy timeout counts whole ticks, not {delay}. Use kernel.clock.ticks(delay).")
        super().schedule(event, priority, int(delay))
        self.put(self._now + int(delay), super().step)

    def _delay(self, after: float) -> int:
        if not 0 <= (ticks := after * self.clock.rate) <= LAST_TICK:
            raise RunError(f"A delay must be from 0 to {self.clock.time(LAST_TICK):g}, not {after}.")
        return round(ticks)

    def _deliver(self, due: list[Any]) -> None:
        events = [item for item in due if type(item) is Event]
        if len(events) > 1:
            events.sort(key=delivery_order)
        visible = [event for event in events if not event.hidden]
        for subscriber in self._subscribers:
            if seen := events if subscriber in self._omniscient else visible:
                subscriber(seen)
        self._count(len([event for event in visible if not event.given]), len(due))

    def _count(self, visible: int, spent: int) -> None:
        self.events += visible
        self._spent += spent
        if self._spent > self.budget:
            raise RunError(
                f"The run had not ended after {self.budget:,.0f} events, at time {self.time:g}. "
                "Set `until` to end it sooner, or raise `max_events` if it is meant to be this long."
            )
        if len(self._ticks) > MAX_AT_ONCE:
            raise RunError(
                f"Over {MAX_AT_ONCE:,} events are waiting to happen at time {self.time:g}. "
                "Look for a loop of causes that multiplies, and lower its probabilities."
            )


def _only(names: set[str], subscriber: Subscriber) -> Subscriber:
    def filtered(events: Sequence[Event]) -> None:
        if wanted := [event for event in events if event.name in names or event.label in names]:
            subscriber(wanted)

    return filtered
