"""Causal structure from the timing of activations (Gong, Gerstenberg, Mayrhofer and Bramley)."""

from collections.abc import Sequence
from math import inf

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.delays.activations import Activations
from whyworlds.agents.theories.delays.future import Future
from whyworlds.agents.theories.delays.graphs import Graphs
from whyworlds.agents.theories.delays.pairs import Timing
from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.devices import Components, Mechanics
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.theory import Conclusions, Theory, expected_gains, extended

MAX_COMPONENTS = 14


class Delays(Theory[Activations], kind="delays"):
    """Any graph, cycles and all, in which an activation produces at most one of each child, after a delay."""

    class Params(Mechanics, Theory.Params):
        components: Components | None = Field(  # type: ignore[assignment]
            default=None,
            description="The events that count. By default, the world's components, or all its events.",
        )

    params: Params

    def evidence(self) -> Activations:
        evidence = Activations(self.params.components, self.briefing.description.actions)
        _check_size(len(evidence.index))
        return evidence

    def log_evidence(self, evidence: Activations, now: int) -> float:
        return sum(family.log_evidence for family in self._families(evidence, self._timing(evidence, now)))

    def infer(self, evidence: Activations, now: int) -> Conclusions:
        timing = self._timing(evidence, now)
        graphs = Graphs(list(evidence.index), self._families(evidence, timing))
        if why := self._why_not(evidence, timing, graphs):
            return (Posterior((), {}, why, -inf),)
        return (graphs.posterior(),)

    def experiments(self, evidence: Activations) -> Sequence[Action | None]:
        return [each for each in super().experiments(evidence) if not each or each.name in evidence.index]

    def imagine(
        self, evidence: Activations, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        return self._future(evidence, now).draw(action, until, rng)

    def gains(
        self,
        evidence: Activations,
        actions: Sequence[Action | None],
        now: int,
        until: int,
        rng: np.random.Generator,
    ) -> Sequence[float]:
        """The components' parents are independent, so what is learned of each adds up."""
        future = self._future(evidence, now)

        def gain(action: Action | None, luck: np.random.Generator) -> float:
            seen = extended(evidence, future.draw(action, until, luck))
            families = self._families(seen, self._timing(seen, until))
            if any(family.log_evidence == -inf for family in families):
                return 0.0
            after = np.array([family.posterior for family in families])
            return float((after * np.log((after + 1e-300) / (future.posteriors + 1e-300))).sum())

        return expected_gains(gain, actions, rng)

    def _future(self, evidence: Activations, now: int) -> Future:
        timing = self._timing(evidence, now - 1)
        return Future(list(evidence.index), self._families(evidence, timing), timing, now)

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
