"""The complete theory of Nitro X: spontaneous explosions, taps, pressure waves and a hidden cause."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from operator import attrgetter
from typing import Self

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.nitrox.conclusions import UnexplainedError, conclude
from whyworlds.agents.theories.nitrox.future import imagine
from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.agents.theories.nitrox.settings import Settings
from whyworlds.agents.theories.nitrox.study import Study
from whyworlds.agents.theories.nitrox.trial import Trial
from whyworlds.core.beliefs.explanations import Explanations
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.events import Action, Event
from whyworlds.core.nitrox import Layout, Physics
from whyworlds.core.theory import Average, Conclusions, Theory, expected_gains, extended

MAX_TAPS = 8
"""How many of the standing cans, spread over the table, an experimenter chooses among."""


class NitroXTheory(Theory[Study], kind="nitrox"):
    """Spontaneous explosions, taps, pressure waves, and a hidden cause on any subset of the cans."""

    class Params(Physics, Theory.Params):
        cans: Layout | None = Field(default=None, description="Where they stand, if the world does not say.")

    params: Params

    def evidence(self) -> Study:
        return Study(self.briefing, self.params.cans)

    def infer(self, evidence: Study, now: int) -> Conclusions:
        try:
            return conclude(self._settings, np.ones(1), evidence, now).conclusions
        except UnexplainedError as error:
            (like,) = error.args
            number = evidence.trials.index(like.schedule.trial) + 1
            why = f"Trial {number}: " * (len(evidence.trials) > 1) + _why_not(like)
            return Posterior((), {}, why, -inf), Explanations({})

    @classmethod
    def log_evidences(cls, theories: Sequence[Self], evidence: Study, now: int) -> Floats:
        settings = Settings([each.params for each in theories], theories[0].clock)

        def weigh(trial: Trial) -> Floats:
            return settings.gather(attrgetter("log_evidence"), trial, now)

        return sum(evidence.past(settings.key, weigh), weigh(evidence.trials[-1]))

    @classmethod
    def average(cls, theories: Sequence[Self], weights: Floats, evidence: Study, now: int) -> Average:
        return conclude(
            Settings([each.params for each in theories], theories[0].clock), weights, evidence, now
        )

    def experiments(self, evidence: Study) -> Sequence[Action | None]:
        trial = evidence.trials[-1]
        standing = [name for name in trial.table.names if name not in trial.blasts]
        return [None, *map(Action, standing[:: len(standing[1:]) // MAX_TAPS + 1])]

    def imagine(
        self, evidence: Study, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        reading = Reading(self._present(evidence, now - 1))
        return imagine(reading, self.params, action.name if action else None, now, until, self.clock, rng)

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

        def gain(action: Action | None, luck: np.random.Generator) -> float:
            ticks = imagine(
                before, self.params, action.name if action else None, now, until, self.clock, luck
            )
            after = self._present(extended(evidence, ticks), until)
            return _reach(Reading(after)).divergence(_reach(before)) if after.log_evidence[0] > -inf else 0.0

        return expected_gains(gain, actions, rng)

    def certainty(self, conclusions: Conclusions) -> float:
        """One less the greatest doubt: over a can's being in reach, or as a parameter's sd over its mean."""
        posterior, answer = conclusions[0], conclusions[-1]
        assert isinstance(answer, Explanations)
        doubts = [min(p, 1 - p) for p in answer.reach.values()]
        doubts += [each.sd / each.mean for each in posterior.parameters.values()]
        return 1 - max(doubts)

    @cached_property
    def _settings(self) -> Settings:
        return Settings([self.params], self.clock)

    def _present(self, evidence: Study, now: int) -> Likelihood:
        return next(self._settings.likelihoods(evidence.trials[-1], now))[1]


def _reach(reading: Reading) -> Explanations:
    return Explanations({}, dict(zip(reading.trial.table.names, reading.reach[0].tolist(), strict=True)))


def _why_not(like: Likelihood) -> str:
    waves, trial = like.waves, like.schedule.trial
    names = trial.table.names
    if trial.oddity:
        return trial.oddity
    if not waves.spared.all():
        _, source, can = np.argwhere(waves.spared == 0)[0]
        return f"Can {names[can]} outlasts the wave from {names[source]}, but wave_power is 1."
    orphans = np.flatnonzero(like.schedule.untapped & (waves.ignition == 0))
    listed = ", ".join(names[can] for can in orphans[:10])
    return f"With no spontaneous explosions, waves and one hidden cause cannot account for: {listed}."
