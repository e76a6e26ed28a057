"""What the waves of earlier frames, and a can's own instability, imply for each can."""

from functools import cached_property
from math import expm1

import numpy as np

from whyworlds.agents.theories.nitrox.schedule import Schedule
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import Physics


class Waves:
    """Vectors have an entry for each can, and matrices are indexed [source of a wave, can that it meets].

    An explosion may have come at any point in its frame, so a wave that takes 12.3 frames lands 12 frames
    later with probability 0.7, and otherwise 13.
    """

    def __init__(self, schedule: Schedule, laws: Physics, clock: Clock) -> None:
        self.schedule, self.laws = schedule, laws
        self.frame_length = clock.time(schedule.frame_ticks)
        self.journey = laws.journeys(schedule.distances, clock) / schedule.frame_ticks
        self.spontaneous = -expm1(-laws.spontaneous_rate * self.frame_length)
        """The chance that a can explodes by itself in any one frame."""
        self._late = schedule.gap - self.journey
        self.spared = 1 - laws.wave_power * np.minimum(np.maximum(self._late, 0), 1)
        """The chance that the wave did nothing to the can in the frames that the can outlasted."""
        lands = np.maximum(1 - abs(self._late), 0) * (schedule.gap > 0)
        self.strikes = np.minimum(laws.wave_power * lands / np.maximum(self.spared, 1e-300), 1)
        """The chance, given that, that it detonates the can in the can's own frame, from an earlier one."""
        self.unstruck = (1 - self.strikes).prod(axis=0)
        self.ignition = np.where(schedule.tapped, 1, 1 - self.unstruck + self.unstruck * self.spontaneous)
        """The chance of exploding in that frame with no hidden cause and no wave from the same frame."""

    @property
    def log_survival(self) -> Floats:
        """The chance that each can outlasted the waves and its own instability for as long as it did."""
        hazard = self.laws.spontaneous_rate * self.frame_length
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.spared).sum(axis=0) - hazard * self.schedule.frame)

    @cached_property
    def credit(self) -> Floats:
        """The chance that a wave from an earlier frame detonates the can, and that it is this can's wave.

        Along a row, the waves of a chain all arrive together. Of those that may have come in the frame and
        were strong enough, the one from the nearest can has the credit.
        """
        order = np.argsort(self.journey, axis=0, kind="stable"), np.arange(len(self.journey))
        strikes = self.strikes[order]
        strong = np.where((strikes > 0) & (self._late[order] < 0), self.laws.wave_power, strikes)
        a_farther_strikes = 1 - none_before(strikes[::-1])[::-1]
        credit: Floats = np.empty_like(strikes)
        credit[order] = none_before(strong) * (strikes + np.maximum(strong - strikes, 0) * a_farther_strikes)
        return credit


def none_before(chances: Floats) -> Floats:
    """For each row, the chance that none of the rows above it comes about."""
    none = np.ones_like(chances)
    np.cumprod(1 - chances[:-1], axis=0, out=none[1:])
    return none
