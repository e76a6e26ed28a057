"""A trial as the observer sees it, in frames, and what the waves alone imply for each can."""

from functools import cached_property
from math import inf

import numpy as np

from whyworlds.agents.theories.nitrox.study import Trial
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import Physics

_NEVER = 2.0**62
"""In frames, the journey of a wave that does not reach."""


class Frames:
    """Vectors have an entry for each can, and matrices are indexed [source of a wave, can that it meets].

    An explosion may have come at any point in its frame, so a wave that takes 12.3 frames lands 12 frames
    later with probability 0.7, and otherwise 13. A can left standing in the frame that is still open has
    shown only that it outlasted the earlier ones.
    """

    def __init__(self, trial: Trial, laws: Physics, clock: Clock, now: int) -> None:
        self.trial, self.laws = trial, laws
        self.ticks = laws.frame(clock)
        self.length = clock.time(self.ticks)
        self.closed = trial.elapsed(now) // self.ticks
        ticks, self.tapped = trial.columns
        self.exploded = ticks >= 0
        self.untapped = self.exploded & ~self.tapped
        """The explosions that need a cause."""
        self.frame = np.where(self.exploded, ticks // self.ticks, self.closed)
        """When each can exploded, which is also how many frames it is known to have outlasted."""
        journeys = laws.journeys(trial.table.distances, clock) / self.ticks
        self.journey = np.where(self.exploded[:, None], np.minimum(journeys, _NEVER), _NEVER)
        self.gap = self.frame - self.frame[:, None]
        self.spontaneous = -np.expm1(-laws.spontaneous_rate * self.length)
        """The chance that a can explodes by itself in any one frame."""

        power, ahead = laws.wave_power, self.gap - self.journey
        self.spared = 1 - power * np.minimum(np.maximum(ahead, 0), 1)
        """The chance that the wave did nothing to the can in the frames that the can outlasted."""
        lands = np.where(self.gap > 0, np.maximum(1 - abs(ahead), 0), 0)
        self.strikes = np.minimum(power * lands / np.maximum(self.spared, 1e-300), 1)
        """The chance, given that, that it detonates the can in the can's own frame, from an earlier one."""
        self._early = (lands > 0) & (ahead < 0)
        self.unstruck = (1 - self.strikes).prod(axis=0)
        self.ignition = np.where(self.tapped, 1, 1 - self.unstruck + self.unstruck * self.spontaneous)
        """The chance of exploding in that frame with no hidden cause and no wave from the same frame."""

    @property
    def log_survival(self) -> float:
        """The chance that every can outlasted the waves and its own instability for as long as it did."""
        if not self.spared.all():
            return -inf
        exposure = self.length * float(self.frame.sum(dtype=float))
        return float(np.log(self.spared).sum()) - self.laws.spontaneous_rate * exposure

    @cached_property
    def credit(self) -> Floats:
        """The chance that a wave from an earlier frame detonates the can, and that it is this can's wave.

        Along a row, the waves of a chain all arrive together. Of those that may have come in the frame and
        were strong enough, the one from the nearest can has the credit.
        """
        order = np.argsort(self.trial.table.distances, axis=0, kind="stable"), np.arange(len(self.frame))
        strikes = self.strikes[order]
        strong = np.where(self._early[order], self.laws.wave_power, strikes)
        a_farther_strikes = 1 - none_before(strikes[::-1])[::-1]
        credit = np.empty_like(strikes)
        credit[order] = none_before(strong) * (strikes + np.maximum(strong - strikes, 0) * a_farther_strikes)
        return credit


def none_before(chances: Floats) -> Floats:
    """For each row, the chance that none of the rows above it comes about."""
    none = np.ones_like(chances)
    np.cumprod(1 - chances[:-1], axis=0, out=none[1:])
    return none
