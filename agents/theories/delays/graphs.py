"""The posterior over whole graphs, each of which is one set of parents for every component."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

import numpy as np

from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.agents.theories.ranking import likeliest
from whyworlds.core.beliefs.posterior import Approximation, Hypothesis, Posterior
from whyworlds.core.world import Edge

LISTED = 64
"""Every graph on three components."""


class Graphs:
    def __init__(self, names: list[str], families: list[Parents]) -> None:
        self.names, self.families = tuple(names), families

    def posterior(self) -> Posterior:
        marginals = [(family.posterior @ family.sets).clip(0, 1).tolist() for family in self.families]
        pairs = list(permutations(range(len(self.names)), 2))
        count, error = 2 ** len(pairs), max((family.error for family in self.families), default=0)
        complete = count <= LISTED
        # A complete list has the impossible graphs too.
        ranked = [family.posterior + 1e-100 * complete for family in self.families]
        hypotheses = self._hypotheses(likeliest(ranked, LISTED))
        return Posterior(
            sorted(hypotheses, key=lambda each: -each.probability),
            {(self.names[cause], self.names[effect]): marginals[effect][cause] for cause, effect in pairs},
            log_evidence=sum(family.log_evidence for family in self.families),
            count=None if complete else count,
            weigh=None if complete else self._weigh,
            approximation=Approximation("unlikely assignments are sampled", error) if error else None,
        )

    def _weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        wanted = {(cause, effect) for cause, effect in edges}
        if not wanted <= set(permutations(self.names, 2)):
            return None
        digits = [[(c, effect) in wanted for c in self.names if c != effect] for effect in self.names]
        return self._hypotheses([[sum(bit << i for i, bit in enumerate(bits)) for bits in digits]])[0]

    def _hypotheses(self, graphs: list[list[int]]) -> list[Hypothesis]:
        """A graph is the number of each component's set of parents."""
        probability, prior, fit = np.ones(len(graphs)), np.ones(len(graphs)), np.zeros(len(graphs))
        for family, picks in zip(self.families, np.transpose(graphs), strict=True):
            probability *= family.posterior[picks]
            prior *= family.prior[picks]
            fit += family.log_likelihood[picks]
        numbers = zip(graphs, probability.tolist(), prior.tolist(), fit.tolist(), strict=True)
        return [Hypothesis(*_describe(self.names, tuple(graph)), *rest) for graph, *rest in numbers]


@lru_cache(maxsize=4096)
def _describe(names: tuple[str, ...], graph: tuple[int, ...]) -> tuple[str, tuple[Edge, ...]]:
    edges = tuple(
        (names[cause], names[effect])
        for cause, effect in permutations(range(len(names)), 2)
        if graph[effect] >> cause - (cause > effect) & 1
    )
    return ", ".join(f"{cause} -> {effect}" for cause, effect in edges) or "no connection", edges
