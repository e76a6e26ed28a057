"""A set of learned rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.beliefs.graph_scores import edge_f1, shape
from whyworlds.core.beliefs.rule_scores import hidden_aliases, key, rule_scores
from whyworlds.core.conditions import show_context
from whyworlds.core.rules import Rule
from whyworlds.core.world import Truth


@dataclass(frozen=True)
class Rules(Belief):
    rules: Sequence[Rule]
    """The strongest first."""

    def report(self) -> dict[str, Any]:
        return {"rules": [rule.report() for rule in self.rules]}

    def score(self, truth: Truth) -> dict[str, float]:
        scores = rule_scores(self.rules, truth)
        if truth.rules is None and truth.edges is not None:
            direct = (rule for rule in self.rules if not (rule.implied or rule.prevents))
            found, _ = shape((cause, rule.effect) for rule in direct for cause in rule.cause)
            scores["edge_f1"] = edge_f1(found, shape(truth.edges)[0])
        return scores

    def sections(self, truth: Truth) -> Sequence[Section]:
        columns = {
            "rule": [str(rule) for rule in self.rules],
            "support": ["" if rule.support is None else f"{rule.support:,}" for rule in self.rules],
            "evidence": ["" if rule.evidence is None else f"{rule.evidence:,.1f}" for rule in self.rules],
            "note": self.verdicts(truth),
        }
        shown = {name: cells for name, cells in columns.items() if any(cells)}
        return [Section("Rules", list(shown), list(zip(*shown.values(), strict=True)))]

    def verdicts(self, truth: Truth) -> list[str]:
        """For each rule: true, implied, false or, where the truth is not known, nothing."""
        true = {key(rule) for rule in truth.rules or ()}
        aliases = hidden_aliases(self.rules, truth.rules or ())
        otherwise = "" if truth.rules is None else "false"
        return [
            "true" if key(rule, aliases) in true else "implied" if rule.implied else otherwise
            for rule in self.rules
        ]

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        for rule in self.rules:
            for cause in rule.cause:
                attributes = {"probability": rule.probability, "delay": rule.delay.summary[1]}
                flags = {"prevents": rule.prevents, "implied": rule.implied}
                yield (
                    cause,
                    rule.effect,
                    {**attributes, **flags, "when": show_context(rule.when), "rule": str(rule)},
                )
