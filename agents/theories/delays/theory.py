"""Causal structure from the timing of activations (Gong, Gerstenberg, Mayrhofer and Bramley)."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import groupby
from math import inf

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.delays.activations import Activations
from whyworlds.agents.theories.delays.graphs import Graphs
from whyworlds.agents.theories.delays.pairs import Timing
from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.devices import Components, Mechanics
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.theory import Conclusions, Theory

MAX_COMPONENTS = 14
_IMAGINED_EVENTS = 40


class Delays(Theory[Activations], kind="delays"):
    """Any graph, cycles and all, in which an activation produces at most one of each child, after a delay."""

    class Params(Mechanics, Theory.Params):
        components: Components | None = Field(  # type: ignore[assignment]
            default=None,
            description="The events that count. By default, the world's components, or else every event.",
        )

    params: Params

    def evidence(self) -> Activations:
        _check_size(len(self.params.components or ()))
        return Activations(self.params.components)

    def log_evidence(self, evidence: Activations, now: int) -> float:
        return sum(family.log_evidence for family in self._families(evidence, self._timing(evidence, now)))

    def infer(self, evidence: Activations, now: int) -> Conclusions:
        timing = self._timing(evidence, now)
        graphs = Graphs(list(evidence.index), self._families(evidence, timing))
        if why := self._why_not(evidence, timing, graphs):
            return (Posterior((), {}, why, -inf),)
        return (graphs.posterior(),)

    def imagine(
        self, evidence: Activations, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        """A graph is drawn from the posterior and run, starting from the activations still on their way."""
        laws, names, timing = self.params, list(evidence.index), self._timing(evidence, now - 1)
        wiring = np.array(
            [f.sets[rng.choice(len(f.sets), p=f.posterior)] for f in self._families(evidence, timing)]
        )
        agenda: list[tuple[int, int, bool]] = []

        def send(tick: int, cause: int) -> None:
            for child in np.flatnonzero(wiring[:, cause] & (rng.random(len(names)) < laws.power)).tolist():
                arrives = tick + max(1, self.clock.ticks(laws.delay.law.sample(rng, 1)[0]))
                if now <= arrives <= until:
                    heappush(agenda, (arrives, child, False))

        for row in np.flatnonzero((timing.arrived < 1) & (timing.timeline.end == now - 1)):
            send(int(timing.timeline.tick[row]), timing.timeline.component[row])
        for _ in range(rng.poisson(laws.base_rate * len(names) * self.clock.time(until - now))):
            heappush(agenda, (int(rng.integers(now, until + 1)), int(rng.integers(len(names))), False))
        if action:
            heappush(agenda, (now, evidence.index[action.name], True))
        events: list[Event] = []
        while agenda and len(events) < _IMAGINED_EVENTS:
            tick, component, forced = heappop(agenda)
            events.append(Event(tick, self.clock.time(tick), names[component], forced=forced))
            send(tick, component)
        return [list(same) for _, same in groupby(events, lambda event: event.tick)]

    def _timing(self, evidence: Activations, now: int) -> Timing:
        return Timing(evidence.timeline(now), self.params, self.clock)

    def _families(self, evidence: Activations, timing: Timing) -> list[Parents]:
        _check_size(size := len(evidence.index))
        return [Parents(child, size, timing) for child in range(size)]

    def _why_not(self, evidence: Activations, timing: Timing, graphs: Graphs) -> str | None:
        if evidence.stranger and not len(timing.timeline.tick):
            listed = ", ".join(graphs.names)
            return f"No event is one of the components ({listed}); the first is '{evidence.stranger}'."
        for child, family in enumerate(graphs.families):
            if family.log_evidence == -inf:
                name, pairs = graphs.names[child], timing.pairs(child)
                orphans = np.delete(pairs.effects, pairs.effect)
                if not len(orphans):
                    return f"No set of parents pairs the activations of {name} with causes, one to one."
                time = self.clock.time(timing.timeline.tick[orphans[0]])
                return (
                    f"{name} activates at time {time:g}, and nothing earlier fits the delay. "
                    "Mark it as forced if it was, or set a base_rate above 0."
                )
        return None


def _check_size(components: int) -> None:
    if components > MAX_COMPONENTS:
        raise InputError(
            f"there are {components} components, and the theory of delays can weigh {MAX_COMPONENTS}",
            "List fewer under `components`, or use the `statistical` agent.",
        )
