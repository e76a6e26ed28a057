"""Causal structure from the timing of activations (Gong, Gerstenberg, Mayrhofer and Bramley)."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import groupby, permutations
from math import inf, prod

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.delays.activations import Activations
from whyworlds.agents.theories.delays.pairs import Timing
from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.agents.theories.ranking import likeliest
from whyworlds.core.beliefs.posterior import Approximation, Hypothesis, Posterior
from whyworlds.core.devices import Components, Mechanics
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.theory import Conclusions, Theory
from whyworlds.core.world import Edge

MAX_COMPONENTS = 14
LISTED = 64
"""Every graph on three components."""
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

    def _why_not(self, evidence: Activations, timing: Timing, graphs: "Graphs") -> str | None:
        if evidence.stranger and not len(timing.timeline.tick):
            return f"No event is one of the components ({', '.join(graphs.names)}); the first is '{evidence.stranger}'."
        for child, family in enumerate(graphs.families):
            if family.log_evidence == -inf:
                name, pairs = graphs.names[child], timing.pairs(child)
                orphans = np.delete(pairs.effects, pairs.effect)
                if not len(orphans):
                    return f"No set of parents gives each activation of {name} a cause of its own, at this power."
                time = self.clock.time(timing.timeline.tick[orphans[0]])
                return (
                    f"{name} activates at time {time:g}, and nothing earlier fits the delay. "
                    "Mark it as forced if it was, or set a base_rate above 0."
                )
        return None


class Graphs:
    """A graph is a choice of one set of parents for each component."""

    def __init__(self, names: list[str], families: list[Parents]) -> None:
        self.names, self.families = names, families

    def posterior(self) -> Posterior:
        self._chances = [family.posterior for family in self.families]
        marginals = [
            (p @ family.sets).clip(0, 1) for p, family in zip(self._chances, self.families, strict=True)
        ]
        count, error = (
            2 ** (len(self.names) * (len(self.names) - 1)),
            max((f.error for f in self.families), default=0),
        )
        complete = count <= LISTED
        ranked = [np.maximum(p, 1e-100) for p in self._chances] if complete else self._chances
        return Posterior(
            [self._hypothesis(picks) for picks in likeliest(ranked, LISTED)],
            {
                (self.names[c], self.names[e]): float(marginals[e][c])
                for c, e in permutations(range(len(self.names)), 2)
            },
            log_evidence=sum(family.log_evidence for family in self.families),
            count=None if complete else count,
            weigh=None if complete else self._weigh,
            approximation=Approximation("unlikely assignments of causes are sampled", error)
            if error
            else None,
        )

    def _weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        if any(cause == effect or not {cause, effect} <= {*self.names} for cause, effect in edges):
            return None
        wanted = {*map(tuple, edges)}
        others = (
            [(cause, effect) in wanted for cause in self.names if cause != effect] for effect in self.names
        )
        return self._hypothesis([sum(bit << place for place, bit in enumerate(bits)) for bits in others])

    def _hypothesis(self, picks: Sequence[int]) -> Hypothesis:
        chosen = list(zip(self.families, picks, strict=True))
        wiring = np.array([family.sets[pick] for family, pick in chosen]).reshape(len(chosen), len(chosen))
        edges = [(self.names[cause], self.names[effect]) for cause, effect in np.argwhere(wiring.T).tolist()]
        return Hypothesis(
            ", ".join(f"{cause} -> {effect}" for cause, effect in edges) or "no connection",
            edges,
            float(prod(p[pick] for p, pick in zip(self._chances, picks, strict=True))),
            float(prod(family.prior[pick] for family, pick in chosen)),
            float(sum(family.log_likelihood[pick] for family, pick in chosen)),
        )


def _check_size(components: int) -> None:
    if components > MAX_COMPONENTS:
        raise InputError(
            f"there are {components} components, and the theory of delays can weigh {MAX_COMPONENTS}",
            "List fewer under `components`, or use the `statistical` agent.",
        )
