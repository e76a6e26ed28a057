"""The posterior over whole graphs, each of which is one set of parents for every component."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, permutations
from math import prod

import numpy as np

from whyworlds.agents.theories.delays.parents import Parents
from whyworlds.agents.theories.ranking import likeliest
from whyworlds.core.beliefs.posterior import Approximation, Hypothesis, Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.world import Edge

LISTED = 64
"""Every graph on three components."""


class Graphs:
    def __init__(self, names: list[str], families: list[Parents]) -> None:
        self.names, self.families = names, families

    @cached_property
    def _chances(self) -> list[Floats]:
        return [family.posterior for family in self.families]

    def posterior(self) -> Posterior:
        marginals = [(family.posterior @ family.sets).clip(0, 1).tolist() for family in self.families]
        pairs = list(permutations(range(len(self.names)), 2))
        count, error = 2 ** len(pairs), max((family.error for family in self.families), default=0)
        complete = count <= LISTED
        # A complete list has the impossible graphs too.
        ranked = [np.maximum(p, 1e-100) for p in self._chances] if complete else self._chances
        hypotheses = [self._hypothesis(picks) for picks in likeliest(ranked, LISTED)]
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
        return self._hypothesis([sum(bit << place for place, bit in enumerate(bits)) for bits in digits])

    def _hypothesis(self, picks: Sequence[int]) -> Hypothesis:
        chosen = list(zip(self.families, picks, strict=True))
        wiring = zip(*(family.sets[pick].tolist() for family, pick in chosen), strict=True)
        edges = [
            (cause, effect)
            for cause, row in zip(self.names, wiring, strict=True)
            for effect in compress(self.names, row)
        ]
        return Hypothesis(
            ", ".join(f"{cause} -> {effect}" for cause, effect in edges) or "no connection",
            edges,
            float(prod(p[pick] for p, pick in zip(self._chances, picks, strict=True))),
            float(prod(family.prior[pick] for family, pick in chosen)),
            float(sum(family.log_likelihood[pick] for family, pick in chosen)),
        )
