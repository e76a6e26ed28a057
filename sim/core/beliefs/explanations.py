"""Answers to the Nitro X questionnaire: a chain reaction, independent explosions, or a hidden cause."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from whyworlds.core.beliefs import Belief, Section
from whyworlds.core.nitrox import HIDDEN
from whyworlds.core.world import Truth

SPONTANEOUS, TAP = "(spontaneous)", "(tap)"
"""The causes of an explosion that are neither a can nor the hidden cause."""
_SHOWN = 12


@dataclass(frozen=True)
class Explanations(Belief):
    probabilities: Mapping[str, float]
    """Of `chain`, `independent` and `hidden`, in the current trial. Empty if nothing explains the evidence."""
    reach: Mapping[str, float] = field(default_factory=dict)
    """For each can, the probability that there is a hidden cause and that it reaches this can."""
    causes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For each explosion in order, what may have set it off, the likeliest first."""
    trials: Sequence[Mapping[str, float]] = ()
    """In a study, the answer at the end of each trial so far, and last the current one."""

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
        return {"explanations": dict(self.probabilities)} | {k: v for k, v in details.items() if v}

    def score(self, truth: Truth) -> dict[str, float]:
        scores = {f"p_{name}": p for name, p in self.probabilities.items()}
        if truth.explanation in self.probabilities:
            scores["p_true_explanation"] = self.probabilities[truth.explanation]
        return scores

    def sections(self, truth: Truth) -> Sequence[Section]:
        if not self.probabilities:
            return ()
        rows = [
            [name, f"{p:.4f}", "true" if name == truth.explanation else ""]
            for name, p in self.probabilities.items()
        ]
        sections = [Section("Explanations", ["Explanation", "Probability", ""], rows)]
        if self.trials:
            rows = [
                [str(number), *(f"{answer[name]:.4f}" if answer else "-" for name in self.probabilities)]
                for number, answer in enumerate(self.trials, 1)
            ]
            sections.append(Section("Trial by trial", ["Trial", *self.probabilities], rows[-_SHOWN:]))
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
