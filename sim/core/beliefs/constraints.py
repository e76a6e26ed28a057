"""What tests of independence allow, and what they rule out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal, NamedTuple

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.beliefs.graph_scores import graph_scores, shape
from whyworlds.core.world import Edge, Truth

Relation = Literal["unlinked", "common cause", "forward", "backward"]
TESTS_SHOWN = 30


class ChiSquared(NamedTuple):
    question: str
    trials: int
    statistic: float
    freedom: int
    p: float | None
    """None where the trials are too few, or too alike, for the test."""

    def report(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


@dataclass(frozen=True)
class Constraints(Belief):
    """There are no degrees of belief here. In the scores, a pair's open relations count equally."""

    relations: Mapping[Edge, Sequence[Relation]]
    """For each pair, those that the tests leave open."""
    tests: Sequence[ChiSquared]

    def report(self) -> dict[str, Any]:
        return {
            "conclusions": [
                {"pair": list(pair), "decided": len(left) == 1, "open": [_spelt(pair, each) for each in left]}
                for pair, left in self.relations.items()
            ],
            "tests": [test.report() for test in self.tests],
        }

    def score(self, truth: Truth) -> dict[str, float]:
        if not self.relations:
            return {}
        scores = {"decided": sum(len(left) == 1 for left in self.relations.values()) / len(self.relations)}
        if truth.edges is None:
            return scores
        edges = self._shares("forward") | {(b, a): p for (a, b), p in self._shares("backward").items()}
        true = self._true(truth.edges)
        guess = prod((true[pair] in left) / len(left) for pair, left in self.relations.items())
        scores |= graph_scores(edges, self._shares("common cause"), truth.edges)
        return scores | {"p_true": guess, "correct": guess}

    def sections(self, truth: Truth) -> Sequence[Section]:
        true = {} if truth.edges is None else self._true(truth.edges)
        conclusions = [
            (
                ", ".join(pair),
                "cannot tell: " * (len(left) > 1) + " or ".join(_spelt(pair, each) for each in left),
                "" if len(left) > 1 or not true else "true" if true[pair] in left else "false",
            )
            for pair, left in self.relations.items()
        ]
        tests = [
            (
                t.question,
                f"{t.trials:,}",
                *(("", "untestable") if t.p is None else (f"{t.statistic:.2f}", f"{t.p:.2g}")),
            )
            for t in self.tests[:TESTS_SHOWN]
        ]
        of = f" (the first {len(tests)} of {len(self.tests):,})" if len(self.tests) > len(tests) else ""
        return [
            Section("Conclusions", ("pair", "conclusion", ""), conclusions),
            Section(f"Tests{of}", ("dependence of", "trials", "chi-squared", "p"), tests),
        ]

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        for number, ((a, b), left) in enumerate(self.relations.items(), 1):
            hidden = f"?{number}"
            arrows = {"forward": [(a, b)], "backward": [(b, a)], "common cause": [(hidden, a), (hidden, b)]}
            for cause, effect in arrows.get(left[0], ()) if len(left) == 1 else ():
                yield cause, effect, {"probability": 1.0}

    def _shares(self, relation: Relation) -> dict[Edge, float]:
        return {pair: (relation in left) / len(left) for pair, left in self.relations.items()}

    def _true(self, edges: Sequence[Edge]) -> dict[Edge, Relation]:
        visible, groups = shape(edges)

        def relation(a: str, b: str) -> Relation:
            if (a, b) in visible or (b, a) in visible:
                return "forward" if (a, b) in visible else "backward"
            return "common cause" if any({a, b} <= group for group in groups) else "unlinked"

        return {pair: relation(*pair) for pair in self.relations}


def _spelt(pair: Edge, relation: Relation) -> str:
    return {"forward": "{} causes {}", "backward": "{1} causes {0}"}.get(relation, relation).format(*pair)
