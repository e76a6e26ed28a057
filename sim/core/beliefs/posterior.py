"""A probability distribution over causal graphs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from whyworlds.core.beliefs import Belief
from whyworlds.core.world import Edge


class Hypothesis(NamedTuple):
    name: str
    edges: Sequence[Edge]
    probability: float
    prior: float | None = None
    log_likelihood: float | None = None


@dataclass(frozen=True)
class Posterior(Belief):
    hypotheses: Sequence[Hypothesis]
    """The most probable first."""
    edges: Mapping[Edge, float]
    """The marginal probability of an edge between each pair of visible things."""
    unexplained: str | None = None
    """The evidence that no hypothesis can explain, if there is any. There are then no probabilities."""

    def report(self) -> dict[str, Any]:
        return {
            "hypotheses": [
                {"name": h.name, "edges": [list(edge) for edge in h.edges], "probability": h.probability}
                for h in self.hypotheses
            ],
            "edges": [{"cause": c, "effect": e, "probability": p} for (c, e), p in self.edges.items()],
        } | ({"unexplained": self.unexplained} if self.unexplained else {})

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        return ((cause, effect, {"probability": p}) for (cause, effect), p in self.edges.items())
