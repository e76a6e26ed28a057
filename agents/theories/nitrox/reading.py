"""What one trial means: its explanation, the hidden cause's reach, and the cause of each explosion."""

from functools import cached_property

import numpy as np

from whyworlds.agents.theories.nitrox.likelihood import Likelihood, log_total
from whyworlds.core.delays import Floats

ANSWERS = "chain", "independent", "hidden"
_TINY = 1e-300


@np.errstate(divide="ignore")
def explanations(like: Likelihood) -> Floats:
    """[setting, answer], for a trial that the theory can explain."""
    schedule, waves = like.schedule, like.waves
    no_hit = schedule.explosions * like.log_miss
    bare = like.by_period(waves.ignition, [each.origins(np.zeros(1)) for each in like.cascades])
    # How much of the chance of a period's explosions is that of no hit at all.
    idle = np.minimum(no_hit + bare - np.where(like.aided > -np.inf, like.aided, 0), 0)
    hidden = log_total(like.fired + np.log(-np.expm1(idle)))
    unhidden = np.logaddexp(like.absent, log_total(like.fired + idle))
    independent = np.logaddexp(like.no_cause, log_total(like.missed + no_hit))
    independent += np.log(waves.spontaneous * waves.unstruck).sum(2, keepdims=True, where=schedule.untapped)
    chances = np.exp(np.hstack([unhidden, independent, hidden]) - like.total)[..., 0]
    struck = (schedule.untapped & ((waves.unstruck < 1) | ~like.single)).any(axis=(1, 2))
    chances[:, 0] = np.maximum(chances[:, 0] - chances[:, 1], 0) * struck
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


class Reading:
    """Posterior probabilities for a trial that the theory can explain. The first axis is for the setting.

    Among the causes, `hidden` and `spontaneous` come after the cans.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.waves, self.schedule = likelihood, likelihood.waves, likelihood.schedule
        self.trial = self.schedule.trial
        self.hidden, self.spontaneous = len(self.schedule.frame), len(self.schedule.frame) + 1
        self.fired = np.exp(likelihood.fired - likelihood.total)
        """[share, period]"""

    @cached_property
    def reach(self) -> Floats:
        """For each can, the chance that there is a hidden cause and that it reaches the can."""
        like, tested = self.likelihood, self.schedule.outlasts | self.schedule.at
        despite_a_miss = (like.shares - like.hits) / (1 - like.hits)
        reach = (self.fired * like.shares).sum(axis=1) @ ~tested
        reach += (self.fired * despite_a_miss).sum(axis=1) @ tested
        reach += ((1 - despite_a_miss) * self._ignitions[0]).sum(axis=1)
        return np.asarray(reach.clip(0, 1))

    @cached_property
    def outer(self) -> Floats:
        """[cause, can]: the chance that it ignites the can from outside any cascade, given no hidden hit."""
        waves = self.waves
        chances = np.hstack([waves.credit, 0 * waves.unstruck, waves.spontaneous * waves.unstruck])
        return np.asarray(chances * self.schedule.untapped)

    @cached_property
    def causes(self) -> Floats:
        """[cause, can]"""
        hit, relayed = self._ignitions
        by_hidden = hit.sum(axis=1)
        otherwise = 1 - by_hidden - relayed.sum(axis=1)
        causes = self.outer / np.maximum(self.waves.ignition, _TINY) * otherwise[:, None]
        causes[:, : self.hidden] += relayed
        causes[:, self.hidden] = by_hidden
        return np.asarray(causes.clip(0, 1))

    @cached_property
    def _ignitions(self) -> tuple[Floats, Floats]:
        """The chances of a hidden hit, as [share, can], and of a wave within a frame, as [source, can]."""
        like = self.likelihood
        ignited = np.tensordot(self.fired, self.schedule.at, 1)
        relayed = np.zeros_like(self.waves.journey)
        for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
            fired = self.fired[..., cascade.period, None]
            outside, within = cascade.outside(like.hits, _normalised(aided) * fired)
            ignited[..., cascade.cans] = outside * self.schedule.untapped[cascade.cans]
            alone = np.maximum(1 - fired.sum(axis=1, keepdims=True), 0)
            relayed[cascade.among] = within + cascade.outside(None, _normalised(unaided) * alone)[1]
        return ignited * like.hits / np.maximum(like.ignition, _TINY), relayed


def _normalised(logs: Floats) -> Floats:
    """As probabilities along the last axis, or as zeros if all is impossible."""
    total = np.logaddexp.reduce(logs, axis=-1, keepdims=True)
    return np.asarray(np.exp(logs - np.where(total > -np.inf, total, 0)))
