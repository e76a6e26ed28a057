"""The paper's theory of a simultaneous explosion: P(hidden cause) = 1 / (1 + exp(-g m - b))."""

from collections import Counter
from collections.abc import Sequence
from math import exp, inf, log, log1p
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from whyworlds.agents.theories.nitrox.study import Study
from whyworlds.agents.theories.nitrox.trial import Trial
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.explanations import Explanations
from whyworlds.core.beliefs.posterior import Hypothesis, Posterior
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.nitrox import HIDDEN, Layout, Physics, Rate
from whyworlds.core.params import Number, Probability
from whyworlds.core.theory import Conclusions, Theory, by_tick

FITTED_GAIN = 0.58
"""The paper's fit to people."""

Coefficient = Annotated[Number, Field(ge=-1e9, le=1e9)]


class Simultaneous(Theory[Study], kind="simultaneous"):
    """The paper's sigmoid in the number of cans that explode together. It knows nothing of waves."""

    class Params(Theory.Params):
        alpha: Annotated[Rate, Field(gt=0)] | None = Field(
            default=None, description="The rate of spontaneous explosions. By default, the world's."
        )
        beta: Rate | None = Field(
            default=None,
            description="What a hidden cause adds to that rate as it fires. By default, g is 0.58.",
        )
        gamma: Rate | None = Field(
            default=None, description="The rate at which a hidden cause fires. By default, the world's."
        )
        prior: Probability | None = Field(default=None, description="Of a hidden cause. By default, a half.")
        g: Coefficient | None = Field(default=None, description="The gain, in place of alpha and beta.")
        b: Coefficient | None = Field(default=None, description="The bias, in place of gamma and prior.")
        resolution: float = Physics.model_fields["resolution"]  # type: ignore[assignment]
        cans: Layout | None = Field(default=None, description="Which there are, if the world does not say.")

        @model_validator(mode="after")
        def _one_form(self) -> Self:
            for short, replaced in ("g", ("alpha", "beta")), ("b", ("gamma", "prior")):
                for name in replaced:
                    if getattr(self, short) is not None and getattr(self, name) is not None:
                        raise InputError(
                            f"{short} takes the place of {' and '.join(replaced)}",
                            f"Remove {short} or {name}.",
                            path=(short,),
                        )
            return self

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        usual, laws = Physics(), briefing.description.laws
        self.alpha: float = params.alpha or laws.get("spontaneous_rate") or usual.spontaneous_rate
        self.gamma = laws.get("hidden_rate", usual.hidden_rate) if params.gamma is None else params.gamma
        gain = FITTED_GAIN if params.beta is None else log(self.alpha + params.beta) - log(self.alpha)
        self.g = gain if params.g is None else params.g
        self.prior = 0.5 if params.prior is None else params.prior
        self._frame = Physics(resolution=params.resolution).frame(self.clock)

    def evidence(self) -> Study:
        return Study(self.briefing, self.params.cans)

    def infer(self, evidence: Study, now: int) -> Conclusions:
        scores = [self._graphs(trial, now) for trial in evidence.trials]
        totals = [float(np.logaddexp(*pair)) for pair in scores]
        why = next((trial.oddity for trial in evidence.trials if trial.oddity), None)
        if why or -inf in totals:
            why = why or "A hidden cause is certain, but gamma is 0, so it never fires."
            return Posterior((), {}, why, -inf), Explanations({})
        answers = [
            {"chain": 0.0, "independent": exp(none - total), "hidden": exp(hidden - total)}
            for (none, hidden), total in zip(scores, totals, strict=True)
        ]
        names, answer = evidence.trials[-1].table.names, answers[-1]
        hypotheses = [
            Hypothesis("independent", [], answer["independent"]),
            Hypothesis("common cause", [(HIDDEN, name) for name in names], answer["hidden"]),
        ]
        posterior = Posterior(
            sorted(hypotheses, key=lambda each: -each.probability),
            dict.fromkeys(evidence.trials[-1].table.pairs, 0.0),
            log_evidence=sum(totals) + sum(self._by_themselves(trial, now) for trial in evidence.trials),
        )
        return posterior, Explanations(answer, trials=answers if len(answers) > 1 else ())

    def experiments(self, evidence: Study) -> Sequence[Action | None]:
        """With no waves, a tap only takes a can out of the evidence. So an experimenter watches."""
        return [None]

    def imagine(
        self, evidence: Study, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        """As under Graph 0: the paper's hidden cause has a time only once cans have exploded."""
        trial = evidence.trials[-1]
        standing = [name for name in trial.table.names if name not in trial.blasts]
        due = now + np.floor(rng.exponential(self.clock.rate / self.alpha, len(standing)))
        soon = sorted((int(tick), name) for tick, name in zip(due, standing, strict=True) if tick <= until)
        return by_tick(Event(tick, self.clock.time(tick), name) for tick, name in soon)

    def _graphs(self, trial: Trial, now: int) -> tuple[float, float]:
        """For Graph 0 and Graph 1, log prior plus log likelihood, less the likelihood under Graph 0.

        As in the paper, the hidden cause fires at the time that suits it best: where m cans explode at once.
        """
        ticks = [blast.tick for blast in trial.blasts.values() if not blast.tapped]
        sizes = Counter(tick // self._frame for tick in ticks)
        times = {tick // self._frame: self.clock.time(tick) for tick in reversed(ticks)}
        if (b := self.params.b) is not None:
            return 0.0, self.g * max(sizes.values(), default=0) + b
        fits = (self.g * m + _log(self.gamma) - self.gamma * times[frame] for frame, m in sizes.items())
        return log1p(-self.prior) if self.prior < 1 else -inf, _log(self.prior) + max(fits, default=0.0)

    def _by_themselves(self, trial: Trial, now: int) -> float:
        """log P(T | Graph 0)."""
        ticks, tapped = trial.columns
        exposure = self.clock.time(float(np.where(ticks < 0, trial.elapsed(now), ticks).sum(dtype=float)))
        return np.count_nonzero((ticks >= 0) & ~tapped) * log(self.alpha) - self.alpha * exposure


def _log(x: float) -> float:
    return log(x) if x else -inf
