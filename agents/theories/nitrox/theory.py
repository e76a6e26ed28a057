"""The complete theory of Nitro X: spontaneous explosions, taps, pressure waves and a hidden cause."""

from collections.abc import Sequence
from math import inf
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.nitrox.frames import Frames
from whyworlds.agents.theories.nitrox.future import imagine
from whyworlds.agents.theories.nitrox.histories import Histories
from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.agents.theories.nitrox.reading import Reading
from whyworlds.agents.theories.nitrox.study import Study, Trial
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
        self._past: WeakKeyDictionary[Trial, tuple[float, dict[str, float]]] = WeakKeyDictionary()

    def evidence(self) -> Study:
        return Study(self.briefing, self.params.cans)

    def log_evidence(self, evidence: Study, now: int) -> float:
        return sum(self._likelihood(trial, now).log_evidence for trial in evidence.trials)

    def infer(self, evidence: Study, now: int) -> Conclusions:
        *earlier, trial = evidence.trials
        past, likelihood = [self._recall(each) for each in earlier], self._likelihood(trial, now)
        logs = [*(log for log, _ in past), likelihood.log_evidence]
        if -inf in logs:
            index = logs.index(-inf)
            why = _why_not(self._likelihood(evidence.trials[index], now))
            return Posterior((), {}, f"Trial {index + 1}: {why}" if past else why, -inf), Explanations({})
        reading = Reading(likelihood)
        histories, names = Histories(reading), trial.table.names
        posterior = Posterior(
            histories.best(),
            _edges(reading),
            log_evidence=sum(logs),
            count=histories.count,
            weigh=histories.weigh,
            approximation=_approximation(reading),
        )
        return posterior, Explanations(
            reading.explanations,
            dict(zip(names, reading.reach.tolist(), strict=True)),
            {name: _causes(reading, name) for name in trial.blasts},
            [*(answer for _, answer in past), reading.explanations] if past else (),
        )

    def experiments(self, evidence: Study) -> Sequence[Action | None]:
        trial = evidence.trials[-1]
        return [None, *(Action(name) for name in trial.table.names if name not in trial.blasts)]

    def imagine(
        self, evidence: Study, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        reading = Reading(self._likelihood(evidence.trials[-1], now - 1))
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
        before = Reading(self._likelihood(evidence.trials[-1], now - 1))

        def gain(action: Action | None, seed: int) -> float:
            future, luck = evidence.copy(), np.random.default_rng(seed)
            for events in imagine(before, action.name if action else None, now, until, self.clock, luck):
                future.observe(events)
            after = self._likelihood(future.trials[-1], until)
            return _reach(Reading(after)).divergence(_reach(before)) if after.log_evidence > -inf else 0.0

        seeds = rng.integers(2**63, size=IMAGINED_OUTCOMES).tolist()
        return [sum(gain(action, seed) for seed in seeds) / len(seeds) for action in actions]

    def certainty(self, conclusions: Conclusions) -> float:
        """How sure it is of the most doubtful can's place in a hidden cause's reach, and of the parameters."""
        posterior, explanations = conclusions
        assert isinstance(explanations, Explanations)
        doubts = [min(p, 1 - p) for p in explanations.reach.values()]
        doubts += [each.sd / each.mean for each in posterior.parameters.values()]
        return 1 - max(doubts)

    def _likelihood(self, trial: Trial, now: int) -> Likelihood:
        return Likelihood(Frames(trial, self.params, self.clock, now))

    def _recall(self, trial: Trial) -> tuple[float, dict[str, float]]:
        """The log evidence and the explanation of a trial that is over, worked out once."""
        if trial not in self._past:
            likelihood = self._likelihood(trial, 0)
            log = likelihood.log_evidence
            self._past[trial] = log, Reading(likelihood).explanations if log > -inf else {}
        return self._past[trial]


def _reach(reading: Reading) -> Explanations:
    return Explanations({}, dict(zip(reading.frames.trial.table.names, reading.reach.tolist(), strict=True)))


def _edges(reading: Reading) -> dict[Edge, float]:
    table, waves = reading.frames.trial.table, reading.causes[: reading.hidden]
    possible = np.argwhere(waves > (0 if table.pairs else _NEGLIGIBLE)).tolist()
    chances = {(table.names[cause], table.names[can]): float(waves[cause, can]) for cause, can in possible}
    return dict.fromkeys(table.pairs, 0.0) | chances


def _causes(reading: Reading, can: str) -> dict[str, float]:
    trial = reading.frames.trial
    if trial.blasts[can].tapped:
        return {TAP: 1.0}
    names, chances = [*trial.table.names, HIDDEN, SPONTANEOUS], reading.causes[:, trial.table.index[can]]
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > _NEGLIGIBLE)]
    return {names[cause]: float(chances[cause]) for cause in likeliest}


def _approximation(reading: Reading) -> Approximation | None:
    """Two cans in a cascade leave no order out. For more, the error is gauged by erring the other way."""
    if all(len(cascade.cans) <= 2 for cascade in reading.likelihood.cascades):
        return None
    other = Reading(Likelihood(reading.frames, any_side=True)).explanations
    error = max(abs(other[name] - p) for name, p in reading.explanations.items())
    return Approximation("waves within one frame are taken to spread outwards from one can", error)


def _why_not(likelihood: Likelihood) -> str:
    frames = likelihood.frames
    names = frames.trial.table.names
    if frames.trial.oddity:
        return frames.trial.oddity
    if not frames.spared.all():
        source, can = np.argwhere(frames.spared == 0)[0]
        return f"Can {names[can]} outlasts the wave from {names[source]}, but wave_power is 1."
    orphans = ", ".join(names[can] for can in np.flatnonzero(frames.untapped & (frames.ignition == 0))[:10])
    return f"With no spontaneous explosions, waves and one hidden cause cannot account for: {orphans}."
