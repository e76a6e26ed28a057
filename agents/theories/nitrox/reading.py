"""What one trial means: its explanation, the hidden cause's reach, and the cause of each explosion."""

from functools import cached_property

import numpy as np

from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.core.delays import Floats

_TINY = 1e-300


class Reading:
    """Posterior probabilities, for a trial that the theory can explain.

    In `causes`, the rows after those of the cans are `hidden` and `spontaneous`.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.frames = likelihood, likelihood.frames
        self.hidden, self.spontaneous = len(self.frames.frame), len(self.frames.frame) + 1
        self.absent = float(np.exp(likelihood.absent - likelihood.total))
        self.in_lull = np.exp(likelihood.in_lull - likelihood.total)
        self.at_moment = np.exp(likelihood.at_moment - likelihood.total)
        self.quiet = self.absent + float(self.in_lull.sum())
        """The chance that no hidden cause fired in the frame of any explosion."""

    @cached_property
    def explanations(self) -> dict[str, float]:
        like, frames = self.likelihood, self.frames
        with np.errstate(divide="ignore"):
            # A moment at which the hidden cause fires, and hits nothing.
            missed = like.at.sum(axis=1)[:, None] * np.log1p(-like.hits)
            bare = np.where(like.at & like.single, np.log(frames.ignition), 0).sum(axis=1)
            for cascade in like.cascades:
                bare[like.moments == cascade.frame] += np.logaddexp.reduce(cascade.origins(np.zeros(1))[:, 0])
            alone = np.log(frames.spontaneous * frames.unstruck[frames.untapped]).sum()
            unhit = like.missed.copy()
            unhit[like.periods] += missed
            idle = np.logaddexp(np.log1p(-frames.laws.hidden_prior), np.logaddexp.reduce(unhit, axis=None))
        possible = self.at_moment > 0
        hit = -np.expm1((missed + bare[:, None])[possible] - like.aided[possible])
        hidden = min(float(self.at_moment[possible] @ hit.clip(0)), 1.0)
        unhidden = self.quiet + float(self.at_moment[possible] @ (1 - hit))
        independent = min(float(np.exp(idle + alone - like.total)), 1.0)
        waves = like.cascades or (frames.unstruck[frames.untapped] < 1).any()
        chain = min(max(unhidden - independent, 0.0), 1.0) if waves else 0.0
        return {"chain": chain, "independent": independent, "hidden": hidden}

    @cached_property
    def reach(self) -> Floats:
        """For each can, the chance that a hidden cause reaches it."""
        like = self.likelihood
        fired = self.in_lull.copy()
        fired[like.periods] = self.at_moment
        tested = like.outlasts.copy()
        tested[like.periods] |= like.at
        despite_a_miss = (like.shares - like.hits) / (1 - like.hits)
        hit = self._ignitions[0]
        reach = (fired @ like.shares) @ ~tested + (fired @ despite_a_miss) @ tested
        return np.asarray((reach + (1 - despite_a_miss) @ hit).clip(0, 1))

    @cached_property
    def outer(self) -> Floats:
        """[cause, can]: what ignites a can from outside its frame's cascade, if no hidden cause does."""
        frames = self.frames
        chances = np.vstack([frames.credit, 0 * frames.unstruck, frames.spontaneous * frames.unstruck])
        return np.asarray(chances * frames.untapped / np.maximum(frames.ignition, _TINY))

    @cached_property
    def causes(self) -> Floats:
        """[cause, can]"""
        hit, relayed = self._ignitions
        by_hidden = hit.sum(axis=0)
        causes = self.outer * (1 - by_hidden - relayed.sum(axis=0))
        causes[: self.hidden] += relayed
        causes[self.hidden] = by_hidden
        return np.asarray(causes.clip(0, 1))

    @cached_property
    def _ignitions(self) -> tuple[Floats, Floats]:
        """The chances of a hidden hit, as [share, can], and of a wave within a frame, as [source, can]."""
        like = self.likelihood
        ignited = self.at_moment.T @ like.at
        relayed = np.zeros_like(self.frames.journey)
        for cascade, (unaided, aided) in zip(like.cascades, like.origins, strict=True):
            weights = self.at_moment[like.moments == cascade.frame].sum(axis=0)
            outside, within = cascade.outside(like.hits, normalised(aided) * weights)
            ignited[:, cascade.cans] = outside * self.frames.untapped[cascade.cans]
            within += cascade.outside(None, normalised(unaided) * max(1 - weights.sum(), 0))[1]
            relayed[np.ix_(cascade.cans, cascade.cans)] = within
        return ignited * like.hits[:, None] / np.maximum(like.ignition, _TINY), relayed


def normalised(logs: Floats) -> Floats:
    """Each column as probabilities, or as zeros if it is impossible."""
    total = np.logaddexp.reduce(logs)
    return np.asarray(np.exp(logs - np.where(total > -np.inf, total, 0)))
