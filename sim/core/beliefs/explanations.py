"""Answers to the Nitro X questionnaire: a chain reaction, independent explosions, or a hidden cause."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from whyworlds.core.beliefs import Section
from whyworlds.core.beliefs.posterior import Distribution, blend
from whyworlds.core.nitrox import HIDDEN
from whyworlds.core.world import Truth

SPONTANEOUS, TAP = "(spontaneous)", "(tap)"
"""The causes of an explosion that are neither a can nor the hidden cause."""
_SHOWN = 12


@dataclass(frozen=True)
class Explanations(Distribution):
    answer: Mapping[str, float]
    """Of `chain`, `independent` and `hidden`, in the current trial. Empty if it is unexplained."""
    reach: Mapping[str, float] = field(default_factory=dict)
    """For each can, the probability that there is a hidden cause and that it reaches this can."""
    causes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For each explosion in order, what may have set it off, the likeliest first."""
    trials: Sequence[Mapping[str, float]] = ()
    """In a study, the answer at the end of each trial so far, and last the current one."""

    def probabilities(self) -> Mapping[Hashable, float]:
        return {
            **{("answer", name): p for name, p in self.answer.items()},
            **{("reach", can): p for can, p in self.reach.items()},
            **{("trial", i, name): p for i, answer in enumerate(self.trials) for name, p in answer.items()},
        }

    @classmethod
    def mixture(cls, parts: Sequence[Self], weights: Sequence[float]) -> Self:
        causes = {can: blend((part.causes[can] for part in parts), weights) for can in parts[0].causes}
        return cls(
            blend((part.answer for part in parts), weights),
            blend((part.reach for part in parts), weights),
            {can: dict(sorted(each.items(), key=lambda item: -item[1])) for can, each in causes.items()},
            [blend(answers, weights) for answers in zip(*(part.trials for part in parts), strict=True)],
        )

    def report(self) -> dict[str, Any]:
        explosions = [
            {"can": can, "cause": cause, "probability": p, "causes": dict(self.causes[can])}
            for can, cause, p in self._likeliest()
        ]
        details = {
            "hidden_reach": dict(self.reach),
            "explosions": explosions,
            "trials": [dict(answer) for answer in self.trials],
        }
        return {"explanations": dict(self.answer)} | {k: v for k, v in details.items() if v}

    def score(self, truth: Truth) -> dict[str, float]:
        scores = {f"p_{name}": p for name, p in self.answer.items()}
        if self.answer and truth.explanation:
            scores["p_true_explanation"] = self.answer[truth.explanation]
        return scores

    def sections(self, truth: Truth) -> Sequence[Section]:
        if not self.answer:
            return ()
        rows = [
            [name, f"{p:.4f}", "true" if name == truth.explanation else ""] for name, p in self.answer.items()
        ]
        sections = [Section("Explanations", ["Explanation", "Probability", ""], rows)]
        if self.trials:
            rows = [
                [str(number), *(f"{answer[name]:.4f}" for name in self.answer)]
                for number, answer in enumerate(self.trials, 1)
            ]
            sections.append(Section("Trial by trial", ["Trial", *self.answer], rows[-_SHOWN:]))
        if self.causes:
            rows = [[can, cause, f"{p:.4f}", f"{self.reach[can]:.4f}"] for can, cause, p in self._likeliest()]
            title = "Explosions" if len(rows) <= _SHOWN else f"The first {_SHOWN} of {len(rows)} explosions"
            columns = ["Can", "Likeliest cause", "Probability", "In a hidden cause's reach"]
            sections.append(Section(title, columns, rows[:_SHOWN]))
        return sections

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        for can, causes in self.causes.items():
            if HIDDEN in causes:
                yield HIDDEN, can, {"probability": causes[HIDDEN]}

    def _likeliest(self) -> Iterator[tuple[str, str, float]]:
        return ((can, *next(iter(causes.items()))) for can, causes in self.causes.items())
