"""A probability distribution over causal graphs."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import log
from typing import Any, NamedTuple, Self, TypeVar

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.beliefs.graph_scores import graph_scores, shape
from whyworlds.core.world import Edge, Truth

ROWS_SHOWN = 12
NAMED_SCORES = 6
"""Up to this many hypotheses each have a score of their own, for batches to keep."""
_TINY = 1e-300
_VOTERS = 4
"""How many parts of a mixture nominate hypotheses, when none of them lists all."""

K = TypeVar("K", bound=Hashable)


class Hypothesis(NamedTuple):
    name: str
    edges: Sequence[Edge]
    probability: float
    prior: float | None = None
    log_likelihood: float | None = None


class Approximation(NamedTuple):
    method: str
    error: float
    """The largest standard error among the probabilities."""


class Estimate(NamedTuple):
    """The posterior of an unknown parameter. `min` and `max` bound its central 95%."""

    mean: float
    sd: float
    min: float
    max: float


class Distribution(Belief):
    """A belief made of probabilities, over which unknown parameters can be integrated out."""

    def probabilities(self) -> Mapping[Hashable, float]:
        """Each statement that the belief gives a probability to."""
        raise NotImplementedError

    @classmethod
    def mixture(cls, parts: Sequence[Self], weights: Sequence[float]) -> Self:
        """The weighted mean of beliefs about the same evidence. The weights sum to 1, the largest first."""
        raise NotImplementedError

    def divergence(self, earlier: Self) -> float:
        """What has been learned since `earlier`: the Kullback-Leibler divergences of the statements."""
        old = earlier.probabilities()
        return sum(
            _surprise(p, old[key]) + _surprise(1 - p, 1 - old[key])
            for key, p in self.probabilities().items()
            if key in old
        )


def blend(parts: Iterable[Mapping[K, float]], weights: Sequence[float]) -> dict[K, float]:
    """The weighted mean of each key's probability."""
    total: dict[K, float] = defaultdict(float)
    for part, weight in zip(parts, weights, strict=True):
        for key, probability in part.items():
            total[key] += weight * probability
    return {key: min(probability, 1.0) for key, probability in total.items()}


@dataclass(frozen=True)
class Posterior(Distribution):
    hypotheses: Sequence[Hypothesis]
    """The most probable first: all of them, unless `count` says that there are more."""
    edges: Mapping[Edge, float]
    """The marginal probability of an edge between each pair of visible things."""
    unexplained: str | None = None
    """The evidence that no hypothesis can explain, if there is any. There are then no probabilities."""
    log_evidence: float | None = None
    """log P(evidence), up to a constant that no parameter changes; minus infinity if it is unexplained."""
    common_causes: Mapping[Edge, float] = field(default_factory=dict)
    """The marginal probability that two things share a hidden cause."""
    count: int | None = None
    """How many hypotheses there are, where only some are listed."""
    weigh: Callable[[Sequence[Edge]], Hypothesis | None] | None = field(default=None, compare=False)
    """Finds the hypothesis with these edges, where only some are listed."""
    approximation: Approximation | None = None
    """None means exact."""
    parameters: Mapping[str, Estimate] = field(default_factory=dict)
    acyclic: bool = False
    """Whether it is known that no hypothesis has an edge in both directions between two things."""

    @property
    def complete(self) -> bool:
        return self.count is None or self.count == len(self.hypotheses)

    def probability(self, edges: Sequence[Edge]) -> float | None:
        """The probability of one graph, whatever its hidden causes are called; None if it is not known."""
        if self.weigh:
            return found.probability if (found := self.weigh(edges)) else 0.0
        wanted = shape(edges)
        listed = [each.probability for each in self.hypotheses if shape(each.edges) == wanted]
        return sum(listed) if listed or self.complete else None

    def probabilities(self) -> Mapping[Hashable, float]:
        return {
            **{("edge", pair): p for pair, p in self.edges.items()},
            **{("common", pair): p for pair, p in self.common_causes.items()},
            **{each.name: each.probability for each in (self.hypotheses if self.count is None else ())},
        }

    def divergence(self, earlier: Self) -> float:
        if self.count is not None or not self.hypotheses:
            return super().divergence(earlier)
        old = {each.name: each.probability for each in earlier.hypotheses}
        return sum(_surprise(new.probability, old[new.name]) for new in self.hypotheses if new.name in old)

    @classmethod
    def mixture(cls, parts: Sequence[Self], weights: Sequence[float]) -> Self:
        first, weigh = parts[0], None
        if first.weigh and first.count is not None:
            weigh = partial(_weigh_mixture, parts, weights)
            nominees = {each.name: each.edges for part in parts[:_VOTERS] for each in part.hypotheses}
            hypotheses = [found for edges in nominees.values() if (found := weigh(edges))]
        else:
            versions: dict[str, list[tuple[Hypothesis, float]]] = {}
            for part, weight in zip(parts, weights, strict=True):
                for each in part.hypotheses:
                    versions.setdefault(each.name, []).append((each, weight))
            hypotheses = [*map(_merged, versions.values())]
        hypotheses.sort(key=lambda each: -each.probability)
        return cls(
            hypotheses[: len(first.hypotheses)] if first.count else hypotheses,
            blend((part.edges for part in parts), weights),
            common_causes=blend((part.common_causes for part in parts), weights),
            count=first.count,
            acyclic=first.acyclic,
            weigh=weigh,
            approximation=next((part.approximation for part in parts if part.approximation), None),
        )

    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = {
            "hypotheses": [
                {"name": h.name, "edges": [list(edge) for edge in h.edges], "probability": h.probability}
                for h in self.hypotheses
            ],
            "edges": [{"cause": c, "effect": e, "probability": p} for (c, e), p in self.edges.items()],
        }
        optional = {
            "unexplained": self.unexplained,
            "common_causes": [
                {"effects": list(pair), "probability": p} for pair, p in self.common_causes.items()
            ],
            "hypothesis_count": self.count,
            "parameters": {name: estimate._asdict() for name, estimate in self.parameters.items()},
            "approximation": self.approximation and self.approximation._asdict(),
        }
        return report | {key: value for key, value in optional.items() if value}

    def score(self, truth: Truth) -> dict[str, float]:
        if self.unexplained:
            return {"unexplained": 1.0}
        scores = {} if self.log_evidence is None else {"log_evidence": self.log_evidence}
        if self.count is None and len(self.hypotheses) <= NAMED_SCORES:
            scores |= dict(sorted((_score_name(each.name), each.probability) for each in self.hypotheses))
        if truth.edges is not None:
            scores |= graph_scores(self.edges, self.common_causes, truth.edges)
            if self.hypotheses and (p := self.probability(truth.edges)) is not None:
                scores |= {"p_true": p, "correct": self._credit(p)}
        return scores

    def _credit(self, p_true: float) -> float:
        """The chance of naming the true graph, when ties for first place are broken at random."""
        best = self.hypotheses[0].probability * (1 - 1e-9)
        if p_true < best or not p_true:
            return 0.0
        tied = sum(each.probability >= best for each in self.hypotheses)
        # Where a partial list ties throughout, more ties may follow: at most 1 / p_true in all.
        return p_true if tied == len(self.hypotheses) > 1 and not self.complete else 1 / max(tied, 1)

    def sections(self, truth: Truth) -> Sequence[Section]:
        if self.unexplained:
            return [Section("No hypothesis explains the evidence", (), [[self.unexplained]])]
        true = None if truth.edges is None else shape(truth.edges)
        shown = self.hypotheses[:ROWS_SHOWN]
        if len(self.hypotheses) > ROWS_SHOWN:
            shown = [h for h in shown if round(h.probability, 6)] or shown
        total = self.count or len(self.hypotheses)
        of = f"{total:,}" if total < 10**15 else f"about 1e{len(str(total)) - 1}"
        links = [(f"{c} -> {e}", p) for (c, e), p in self.edges.items()]
        links += [(f"{a} <- ? -> {b}", p) for (a, b), p in self.common_causes.items()]
        likely = sorted((link for link in links if round(link[1], 6)), key=lambda link: -link[1])
        likely = likely[: max(ROWS_SHOWN, sum(p >= 0.5 for _, p in links))]
        sections = [
            Section(
                "Hypotheses" + (f" (the best {len(shown)} of {of})" if total > len(shown) else ""),
                ("probability", "hypothesis", ""),
                [(f"{h.probability:.6f}", h.name, "true" if shape(h.edges) == true else "") for h in shown],
            ),
            Section(
                "Links"
                + (f" (the best {len(likely)} of {len(links):,})" if len(links) > len(likely) else ""),
                ("probability", "link"),
                [(f"{p:.6f}", link) for link, p in likely],
            ),
            Section(
                "Unknown parameters",
                ("parameter", "mean", "sd", "central 95%"),
                [
                    (name, f"{e.mean:.4g}", f"{e.sd:.2g}", f"{e.min:.4g} to {e.max:.4g}")
                    for name, e in self.parameters.items()
                ],
            ),
        ]
        if self.approximation:
            method, error = self.approximation
            sections.append(Section("Approximate", (), [[f"{method}; standard errors up to {error:.2g}"]]))
        return [section for section in sections if section.rows] or sections[:1]

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        return ((cause, effect, {"probability": p}) for (cause, effect), p in self.edges.items())


def _weigh_mixture(
    parts: Sequence[Posterior], weights: Sequence[float], edges: Sequence[Edge]
) -> Hypothesis | None:
    found = [part.weigh(edges) if part.weigh else None for part in parts]
    versions = [(each, weight) for each, weight in zip(found, weights, strict=True) if each]
    return _merged(versions) if versions else None


def _merged(versions: Sequence[tuple[Hypothesis, float]]) -> Hypothesis:
    """One hypothesis from its weighted versions. It keeps its prior if they agree on it."""
    name, edges, _, prior, _ = versions[0][0]
    probability = min(sum(weight * each.probability for each, weight in versions), 1.0)
    return Hypothesis(name, edges, probability, prior if all(h.prior == prior for h, _ in versions) else None)


@lru_cache(maxsize=256)
def _score_name(hypothesis: str) -> str:
    return "p_" + re.sub(r"\W+", "_", hypothesis).strip("_")


def _surprise(p: float, q: float) -> float:
    return p * log(p / max(q, _TINY)) if p > 0 else 0.0
