"""Draws from the posterior of what a device will do next."""

from heapq import heappop, heappush

import numpy as np

from whyworlds.agents.theories.delays.pairs import Timing
from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.core.events import Action, Event
from whyworlds.core.theory import by_tick

MAX_EVENTS = 40


class Future:
    """From tick `now` on. The timing and the families are those of the tick before."""

    def __init__(self, names: list[str], families: list[Parents], timing: Timing, now: int) -> None:
        self._names, self._families, self._timing, self._now = names, families, timing, now
        self.posteriors = np.array([family.posterior for family in families])
        """[component, set of parents]"""
        timeline = timing.timeline
        recent = (timing.arrived < 1) & (timeline.end == now - 1)
        self._recent = np.column_stack([timeline.tick, timeline.component])[recent].tolist()

    def draw(self, action: Action | None, until: int, rng: np.random.Generator) -> list[list[Event]]:
        """A graph is drawn and run, starting from the activations whose effects may be on their way."""
        laws, clock, names, now = self._timing.laws, self._timing.clock, self._names, self._now
        picks = (self.posteriors.cumsum(axis=1)[:, :-1] < rng.random((len(names), 1))).sum(axis=1)
        wiring = [family.sets[pick].tolist() for family, pick in zip(self._families, picks, strict=True)]
        agenda: list[tuple[int, int, bool]] = []

        def send(tick: int, cause: int) -> None:
            for child, parents in enumerate(wiring):
                if parents[cause] and rng.random() < laws.power:
                    arrives = tick + max(1, clock.ticks(laws.delay.law.sample(rng, 1).item()))
                    if now <= arrives <= until:
                        heappush(agenda, (arrives, child, False))

        for tick, component in self._recent:
            send(tick, component)
        for _ in range(min(rng.poisson(laws.base_rate * len(names) * clock.time(until - now)), MAX_EVENTS)):
            heappush(agenda, (int(rng.integers(now, until + 1)), int(rng.integers(len(names))), False))
        if action:
            heappush(agenda, (now, names.index(action.name), True))
        events: list[Event] = []
        while agenda and len(events) < MAX_EVENTS:
            tick, component, forced = heappop(agenda)
            events.append(Event(tick, clock.time(tick), names[component], forced=forced))
            send(tick, component)
        return by_tick(events)
