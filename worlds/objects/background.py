"""What happens by itself: background events and drifting states, as one marked Poisson process."""

from bisect import bisect_right
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import log1p

import numpy as np

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.events import Event, Value, is_hidden
from whyworlds.core.rules import Drift, RuleSet
from whyworlds.worlds.objects.laws import Laws, Reaction


def draw(drift: Drift, rng: np.random.Generator, other_than: Value | None = None) -> Value:
    if drift.values is None:
        low, high = drift.min or 0, drift.max or 0
        return low + (high - low) * int(rng.integers(10_001)) / 10_000
    choices = [value for value in drift.values if value != other_than] or drift.values
    return choices[rng.integers(len(choices))]


class Background:
    """Draws arrivals a block at a time, so that they cost the kernel no more than any other event."""

    def __init__(
        self,
        laws: Laws,
        rules: RuleSet,
        streams: Sequence[str],
        initial: Sequence[Event],
        rng: np.random.Generator,
        until: float | None = None,
    ) -> None:
        self._kernel, self._rhythm, self._rng = laws.kernel, rules.rhythm, rng
        self._values: dict[tuple[str, str], Value | None] = {(e.stream, e.name): e.value for e in initial}
        # An arrival is scheduled as an effect of the start of its stream.
        self._starts = [Event(0, 0.0, "", stream=stream) for stream in streams]
        self._arrival: deque[int] = deque()
        self._emitters = [laws.emitter(label, self._arrival.popleft) for label in rules.background]
        self._emitters += [self._drifter(name, drift) for name, drift in rules.states.items()]
        self._events = len(rules.background)
        self._peak = 1 + (rules.rhythm.depth if rules.rhythm else 0)
        self._cumulative = [
            len(streams) * rate for rate in accumulate(rates(rules.background, rules.states, self._peak))
        ]
        self._time, self._block = 0.0, 16
        self._last = LAST_TICK if until is None else self._kernel.clock.ticks(until) + 1
        self._refill()

    def _drifter(self, name: str, drift: Drift) -> Reaction:
        def change(start: Event) -> None:
            tick, stream = self._arrival.popleft(), start.stream
            value = self._values[stream, name] = draw(drift, self._rng, self._values[stream, name])
            time = self._kernel.clock.time(tick)
            self._kernel.put(tick, Event(tick, time, name, value, stream=stream, hidden=is_hidden(name)))

        return change

    def _refill(self) -> None:
        cumulative, rhythm, starts, time = self._cumulative, self._rhythm, self._starts, self._time
        total, rate = cumulative[-1], self._kernel.clock.rate
        for gap, which, where, luck in self._rng.random((self._block, 4)).tolist():
            time -= log1p(-gap) / total
            if time * rate >= self._last:
                return
            mark, tick = bisect_right(cumulative, which * total), round(time * rate)
            # Arrivals are drawn at the rhythm's peak rate, and thinned.
            if not rhythm or mark >= self._events or luck * self._peak < rhythm.level(time):
                self._arrival.append(tick)
                self._emitters[mark](starts[int(where * len(starts))])
        self._time, self._block = time, min(2 * self._block, 256)
        self._kernel.put(tick, self._refill)


def rates(background: Mapping[str, float], states: Mapping[str, Drift], peak: float = 1) -> list[float]:
    return [rate * peak for rate in background.values()] + [drift.rate for drift in states.values()]
