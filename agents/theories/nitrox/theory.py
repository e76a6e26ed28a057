"""The complete theory of Nitro X: spontaneous explosions, taps, pressure waves and a hidden cause."""

from collections.abc import Sequence
from math import inf

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.nitrox.future import imagine
from whyworlds.agents.theories.nitrox.histories import Histories
from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.agents.theories.nitrox.reading import Reading, explanations
from whyworlds.agents.theories.nitrox.schedule import Schedule
from whyworlds.agents.theories.nitrox.study import Study
from whyworlds.agents.theories.nitrox.waves import Waves
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.explanations import SPONTANEOUS, TAP, Explanations
from whyworlds.core.beliefs.posterior import Approximation, Posterior
from whyworlds.core.events import Action, Event
from whyworlds.core.nitrox import HIDDEN, Layout, Physics
from whyworlds.core.theory import IMAGINED_OUTCOMES, Conclusions, Theory
from whyworlds.core.world import Edge

_NEGLIGIBLE = 1e-9


class NitroXTheory(Theory[Study], kind="nitrox"):
    """Spontaneous explosions, taps, pressure waves, and a hidden cause on any subset of the cans."""

    class Params(Physics, Theory.Params):
        cans: Layout | None = Field(default=None, description="Where they stand, if the world does not say.")

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self._frame = params.frame(self.clock)

    def evidence(self) -> Study:
        return Study(self.briefing, self.params.cans)

    def log_evidence(self, evidence: Study, now: int) -> float:
        return sum(float(each.log_evidence.sum()) for each in self._likelihoods(evidence, now))

    def infer(self, evidence: Study, now: int) -> Conclusions:
        likelihoods = self._likelihoods(evidence, now)
        logs = np.concatenate([each.log_evidence for each in likelihoods])
        if logs.min() == -inf:
            index = int(logs.argmin())
            why = _why_not(
                Waves(Schedule([evidence.trials[index]], self._frame, now), self.params, self.clock)
            )
            return Posterior(
                (), {}, f"Trial {index + 1}: {why}" if len(logs) > 1 else why, -inf
            ), Explanations({})
        answers = [answer for each in likelihoods for answer in explanations(each)]
        reading = Reading(likelihoods[-1])
        histories = Histories(reading)
        posterior = Posterior(
            histories.best(),
            _edges(reading),
            log_evidence=float(logs.sum()),
            count=histories.count,
            weigh=histories.weigh,
            approximation=_approximation(likelihoods),
        )
        causes = {name: _causes(reading, name) for name in reading.trial.blasts}
        return posterior, Explanations(
            answers[-1], reading.reach, causes, answers if len(answers) > 1 else ()
        )

    def experiments(self, evidence: Study) -> Sequence[Action | None]:
        trial = evidence.trials[-1]
        return [None, *(Action(name) for name in trial.table.names if name not in trial.blasts)]

    def imagine(
        self, evidence: Study, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        reading = Reading(self._present(evidence, now - 1))
        return imagine(reading, action.name if action else None, now, until, self.clock, rng)

    def gains(
        self,
        evidence: Study,
        actions: Sequence[Action | None],
        now: int,
        until: int,
        rng: np.random.Generator,
    ) -> Sequence[float]:
        """What there is to find out is the hidden cause's reach: making more history is not learning."""
        before = Reading(self._present(evidence, now - 1))

        def gain(action: Action | None, seed: int) -> float:
            future = self.future(evidence, action, now, until, np.random.default_rng(seed))
            after = self._present(future, until)
            if after.log_evidence[0] == -inf:
                return 0.0
            return Explanations({}, Reading(after).reach).divergence(Explanations({}, before.reach))

        seeds = rng.integers(2**63, size=IMAGINED_OUTCOMES).tolist()
        return [sum(gain(action, seed) for seed in seeds) / len(seeds) for action in actions]

    def certainty(self, conclusions: Conclusions) -> float:
        """One less the greatest doubt: over a can's being in reach, or as a parameter's sd over its mean."""
        posterior, answer, *_ = conclusions
        assert isinstance(answer, Explanations)
        doubts = [min(p, 1 - p) for p in answer.reach.values()]
        doubts += [each.sd / each.mean for each in posterior.parameters.values()]
        return 1 - max(doubts)

    def _present(self, evidence: Study, now: int) -> Likelihood:
        return Likelihood(Waves(evidence.present(self._frame, now), self.params, self.clock))

    def _likelihoods(self, evidence: Study, now: int) -> list[Likelihood]:
        past = [Likelihood(Waves(each, self.params, self.clock)) for each in evidence.past(self._frame)]
        return [*past, self._present(evidence, now)]


def _edges(reading: Reading) -> dict[Edge, float]:
    table, waves = reading.trial.table, reading.causes[: reading.hidden]
    possible = np.argwhere(waves > (0 if table.pairs else _NEGLIGIBLE)).tolist()
    chances = {(table.names[cause], table.names[can]): float(waves[cause, can]) for cause, can in possible}
    return dict.fromkeys(table.pairs, 0.0) | chances


def _causes(reading: Reading, can: str) -> dict[str, float]:
    trial = reading.trial
    if trial.blasts[can].tapped:
        return {TAP: 1.0}
    names, chances = [*trial.table.names, HIDDEN, SPONTANEOUS], reading.causes[:, trial.table.index[can]]
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > _NEGLIGIBLE)]
    return {names[cause]: float(chances[cause]) for cause in likeliest}


def _approximation(likelihoods: Sequence[Likelihood]) -> Approximation | None:
    """Two cans in a cascade leave no order out. For more, the error is gauged by erring the other way."""
    errors = [
        abs(other[name] - p)
        for like in likelihoods
        if any(len(cascade.cans) > 2 for cascade in like.cascades)
        for answer, other in zip(explanations(like), explanations(Likelihood(like.waves, True)), strict=True)
        for name, p in answer.items()
    ]
    method = "waves within one frame are taken to spread outwards from one can"
    return Approximation(method, max(errors)) if errors else None


def _why_not(waves: Waves) -> str:
    (trial,) = waves.schedule.trials
    names = trial.table.names
    if trial.oddity:
        return trial.oddity
    if not waves.spared.all():
        source, can = np.argwhere(waves.spared == 0)[0]
        return f"Can {names[can]} outlasts the wave from {names[source]}, but wave_power is 1."
    orphans = np.flatnonzero(waves.schedule.untapped & (waves.ignition == 0))
    listed = ", ".join(names[can] for can in orphans[:10])
    return f"With no spontaneous explosions, waves and one hidden cause cannot account for: {listed}."
