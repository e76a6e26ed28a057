"""What one trial means: its explanation, the hidden cause's reach, and the cause of each explosion."""

from functools import cached_property

import numpy as np

from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.core.delays import Floats

_TINY = 1e-300


def explanations(like: Likelihood) -> list[dict[str, float]]:
    """The answer to the questionnaire for each trial, all of which the theory must be able to explain."""
    schedule, waves = like.schedule, like.waves
    no_hit = schedule.explosions[:, None] * like.log_miss
    bare = like.by_period(waves.ignition[None], [each.origins(np.zeros(1)) for each in like.cascades])
    with np.errstate(divide="ignore"):
        # [period, share]: how much of the chance of a period's explosions is that of no hit at all.
        idle = np.minimum(no_hit + bare - np.where(like.aided > -np.inf, like.aided, 0), 0)
        hidden = like.by_trial(like.fired + np.log(-np.expm1(idle)))
        alone = np.where(schedule.untapped, np.log(waves.spontaneous * waves.unstruck), 0)
    unhidden = np.logaddexp(like.absent, like.by_trial(like.fired + idle))
    independent = np.logaddexp(like.no_cause, like.by_trial(like.missed + no_hit))
    independent += np.add.reduceat(alone, schedule.first_cans)
    chances = np.exp(np.array([unhidden, independent, hidden]) - like.total)
    struck = schedule.untapped & ((waves.unstruck < 1) | ~like.single)
    chances[0] = (chances[0] - chances[1]) * np.logical_or.reduceat(struck, schedule.first_cans)
    chances = chances.clip(0) / chances.clip(0).sum(axis=0)
    return [dict(zip(("chain", "independent", "hidden"), each, strict=True)) for each in chances.T.tolist()]


class Reading:
    """Posterior probabilities for a single trial, which the theory can explain.

    In `causes`, the rows after those of the cans are `hidden` and `spontaneous`.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.waves, self.schedule = likelihood, likelihood.waves, likelihood.schedule
        (self.trial,) = self.schedule.trials
        self.names = self.trial.table.names
        self.hidden, self.spontaneous = len(self.names), len(self.names) + 1
        self.fired = np.exp(likelihood.fired - likelihood.total)
        """[period, share]"""

    @cached_property
    def reach(self) -> dict[str, float]:
        """For each can, the chance that there is a hidden cause and that it reaches the can."""
        like, tested = self.likelihood, self.schedule.outlasts | self.schedule.at
        despite_a_miss = (like.shares - like.hits) / (1 - like.hits)
        reach = (self.fired @ like.shares) @ ~tested + (self.fired @ despite_a_miss) @ tested
        reach += (1 - despite_a_miss) @ self._ignitions[0]
        return dict(zip(self.names, reach.clip(0, 1).tolist(), strict=True))

    @cached_property
    def outer(self) -> Floats:
        """[cause, can]: the chance that it ignites the can from outside any cascade, given no hidden hit."""
        waves = self.waves
        chances = np.vstack([waves.credit, 0 * waves.unstruck, waves.spontaneous * waves.unstruck])
        return np.asarray(chances * self.schedule.untapped)

    @cached_property
    def causes(self) -> Floats:
        """[cause, can]"""
        hit, relayed = self._ignitions
        by_hidden = hit.sum(axis=0)
        causes = self.outer / np.maximum(self.waves.ignition, _TINY) * (1 - by_hidden - relayed.sum(axis=0))
        causes[: self.hidden] += relayed
        causes[self.hidden] = by_hidden
        return np.asarray(causes.clip(0, 1))

    @cached_property
    def _ignitions(self) -> tuple[Floats, Floats]:
        """The chances of a hidden hit, as [share, can], and of a wave within a frame, as [source, can]."""
        like = self.likelihood
        ignited = self.fired.T @ self.schedule.at
        relayed = np.zeros_like(self.waves.journey)
        for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
            weights = self.fired[cascade.period]
            outside, within = cascade.outside(like.hits, _normalised(aided) * weights)
            ignited[:, cascade.cans] = outside * self.schedule.untapped[cascade.cans]
            within += cascade.outside(None, _normalised(unaided) * max(1 - weights.sum(), 0))[1]
            relayed[np.ix_(cascade.cans, cascade.cans)] = within
        return ignited * like.hits[:, None] / np.maximum(like.ignition, _TINY), relayed


def _normalised(logs: Floats) -> Floats:
    """Each column as probabilities, or as zeros if it is impossible."""
    total = np.logaddexp.reduce(logs)
    return np.asarray(np.exp(logs - np.where(total > -np.inf, total, 0)))
