"""Runs rules on a kernel: causes, contexts, conjunctions, delays and prevention."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.clock import LAST_TICK
from whyworlds.core.conditions import holds
from whyworlds.core.delays import Delay, Law
from whyworlds.core.events import Event, Value
from whyworlds.core.kernel import Kernel
from whyworlds.core.rules import Rule, Term
from whyworlds.core.seeds import one_by_one
from whyworlds.core.states import States
from whyworlds.worlds.objects.vocabulary import event_of

Reaction = Callable[[Event], None]


class Laws:
    """Each rule becomes a chain of small functions, so that it pays only for the features that it uses."""

    def __init__(
        self,
        kernel: Kernel,
        rules: Sequence[Rule],
        initial: Sequence[Event],
        rng: Callable[[], np.random.Generator],
    ) -> None:
        self.kernel, self._rng = kernel, rng
        self.states = States()
        """As they stood before the current tick."""
        self.states.apply(initial)
        self._levels: dict[tuple[str, str], Value | None] = {(e.stream, e.name): e.value for e in initial}
        self._draws: dict[Law, Callable[[], int]] = {}
        self._preventable = {rule.effect for rule in rules if rule.prevents}
        self._windows: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        if any(rule.when for rule in rules):
            kernel.subscribe(self.states.apply, hidden=True)
        for name in {term.name for rule in rules if (term := Term.parse(rule.effect)).increment is not None}:
            kernel.react(name, self._note_level)
        for rule in rules:
            self._install(rule)

    def emitter(self, label: str, delay: Callable[[], int]) -> Reaction:
        """Makes an event happen `delay()` ticks after a cause, unless it is prevented by then."""
        if label not in self._preventable and Term.parse(label).increment is None:
            return self.kernel.emitter(event_of(label), delay)
        return lambda cause: self.kernel.put(
            cause.tick + delay(), partial(self._unless_prevented, label, cause.stream)
        )

    def happen(self, label: str, stream: str, forced: bool = False) -> None:
        """Make an event happen now."""
        event, increment = event_of(label), Term.parse(label).increment
        if increment is not None:
            level = self._levels.get((stream, event.name))
            event = event._replace(
                value=increment + (0 if level is None or isinstance(level, str) else level)
            )
            self._levels[stream, event.name] = event.value
        now = self.kernel.now
        self.kernel.put(now, event._replace(tick=now, time=self.kernel.time, stream=stream, forced=forced))

    @cached_property
    def _chance(self) -> Callable[[], float]:
        return one_by_one(self._rng().random)

    def _note_level(self, event: Event) -> None:
        if not event.given:
            self._levels[event.stream, event.name] = event.value

    def _unless_prevented(self, label: str, stream: str) -> None:
        if not any(start <= self.kernel.now for start, _ in self._open_windows(label, stream)):
            self.happen(label, stream)

    def _open_windows(self, label: str, stream: str) -> list[tuple[int, int]]:
        windows = self._windows[stream, label]
        windows[:] = [window for window in windows if window[1] >= self.kernel.now]
        return windows

    def _install(self, rule: Rule) -> None:
        fire = self._suppress(rule) if rule.prevents else self.emitter(rule.effect, self._delay(rule.delay))
        if rule.probability < 1:
            fire = _only_if(lambda _: self._chance() < rule.probability, fire)
        if rule.when:
            fire = _only_if(lambda cause: holds(rule.when, self.states.context(cause)), fire)
        if rule.since is not None or rule.until is not None:
            fire = _only_if(lambda cause: rule.in_force(cause.time), fire)
        causes = list(dict.fromkeys(rule.cause))
        reactions = [fire] if len(causes) == 1 else self._conjoin(len(causes), rule.within or 0, fire)
        for label, reaction in zip(causes, reactions, strict=True):
            self._react_to(event_of(label), reaction)

    def _react_to(self, wanted: Event, reaction: Reaction) -> None:
        # An initial state has a value too, but is no cause.
        if wanted.value is not None:
            reaction = _only_if(lambda cause: cause.value == wanted.value and not cause.given, reaction)
        elif any(wanted.name in states for states in self.states.values()):
            reaction = _only_if(lambda cause: not cause.given, reaction)
        self.kernel.react(wanted.name, reaction)

    def _delay(self, delay: Delay) -> Callable[[], int]:
        clock = self.kernel.clock
        if delay.is_fixed:
            return repeat(clock.ticks(delay.summary[1])).__next__

        def draw(size: int) -> NDArray[np.int64]:
            return (
                np.minimum(delay.law.sample(self._rng(), size) * clock.rate, LAST_TICK)
                .round()
                .astype(np.int64)
            )

        return self._draws.setdefault(delay.law, one_by_one(draw))

    def _suppress(self, rule: Rule) -> Reaction:
        start, end = map(self.kernel.clock.ticks, rule.window)

        def suppress(cause: Event) -> None:
            # Never in its own tick, where the result would hang on the order of simultaneous events.
            self._open_windows(rule.effect, cause.stream).append(
                (cause.tick + max(start, 1), cause.tick + end)
            )

        return suppress

    def _conjoin(self, count: int, within: float, fire: Reaction) -> list[Reaction]:
        window = self.kernel.clock.ticks(within)
        latest: dict[str, list[float]] = defaultdict(lambda: [-np.inf] * count)
        fired: dict[str, int] = {}

        def arrive(index: int, cause: Event) -> None:
            seen = latest[cause.stream]
            seen[index] = cause.tick
            if cause.tick - min(seen) <= window and fired.get(cause.stream) != cause.tick:
                fired[cause.stream] = cause.tick
                fire(cause)

        return [partial(arrive, index) for index in range(count)]


def _only_if(test: Callable[[Event], bool], reaction: Reaction) -> Reaction:
    def guarded(cause: Event) -> None:
        if test(cause):
            reaction(cause)

    return guarded
