"""What the waves of earlier frames, and a can's own instability, imply for each can."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.nitrox.schedule import Schedule
from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import journeys

Indices = NDArray[np.intp]


class Laws(NamedTuple):
    """`Physics` at several settings. Each field is [setting, 1, 1]."""

    speed: Floats
    wave_limit: Floats
    wave_power: Floats
    spontaneous_rate: Floats
    hidden_prior: Floats
    hidden_rate: Floats
    hidden_power: Floats


class Waves:
    """Arrays are [setting, source of a wave, can that it meets], or [setting, 1, can].

    An explosion may have come at any point in its frame, so a wave that takes 12.3 frames lands 12 frames
    later with probability 0.7, and otherwise 13.
    """

    def __init__(self, schedule: Schedule, laws: Laws, clock: Clock) -> None:
        self.schedule, self.laws = schedule, laws
        self.frame_length = clock.time(schedule.frame_ticks)
        self.journey = journeys(schedule.distances, laws.speed, laws.wave_limit, clock) / schedule.frame_ticks
        self._hazard = laws.spontaneous_rate * self.frame_length
        self.spontaneous = -np.expm1(-self._hazard)
        """The chance that a can explodes by itself in any one frame."""
        self._late = schedule.gap - self.journey
        self.spared = 1 - laws.wave_power * np.minimum(np.maximum(self._late, 0), 1)
        """The chance that the wave did nothing to the can in the frames that the can outlasted."""
        lands = np.maximum(1 - abs(self._late), 0) * (schedule.gap > 0)
        self.strikes = np.minimum(laws.wave_power * lands / np.maximum(self.spared, 1e-300), 1)
        """The chance, given that, that it detonates the can in the can's own frame, from an earlier one."""
        self.unstruck = (1 - self.strikes).prod(axis=1, keepdims=True)
        self.ignition = np.where(schedule.tapped, 1, 1 - self.unstruck + self.unstruck * self.spontaneous)
        """The chance of exploding in that frame with no hidden cause and no wave from the same frame."""

    @property
    def log_survival(self) -> Floats:
        """[setting]: the chance that the cans outlasted the waves and their own instability as they did."""
        frames = self.schedule.frame.sum(dtype=float)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.spared).sum(axis=(1, 2)) - self._hazard.ravel() * frames)

    @cached_property
    def credit(self) -> Floats:
        """The chance that a wave from an earlier frame detonates the can, and that it is this can's wave.

        Along a row, the waves of a chain all arrive together. Of those that may have come in the frame and
        were strong enough, the one from the nearest can has the credit.
        """
        order = nearest_first(self.schedule.distances)
        strikes = self.strikes[order]
        strong = np.where((strikes > 0) & (self._late[order] < 0), self.laws.wave_power, strikes)
        a_farther_strikes = 1 - none_before(strikes[:, ::-1])[:, ::-1]
        won = none_before(strong) * (strikes + np.maximum(strong - strikes, 0) * a_farther_strikes)
        credit: Floats = np.empty_like(strikes)
        credit[order] = _shared_among_ties(won, strikes, self.schedule.distances[order[1:]])
        return credit


def _shared_among_ties(credit: Floats, strikes: Floats, distances: Floats) -> Floats:
    """Sources that are equally near divide their credit by their chances, whatever order they come in."""
    rounded, opens = distances.T.round(9), np.ones(distances.shape, bool)
    opens[:, 1:] = rounded[:, 1:] != rounded[:, :-1]
    firsts, tie = np.flatnonzero(opens), opens.cumsum().reshape(opens.shape).T - 1
    pooled, chances = (
        np.add.reduceat(each.swapaxes(1, 2).reshape(len(each), -1), firsts, axis=1)
        for each in (credit, strikes)
    )
    return np.asarray(strikes * (pooled / np.maximum(chances, 1e-300))[:, tie])


def nearest_first(distances: Floats) -> tuple[slice, Indices, Indices]:
    """An index into [setting, source, can] that sorts each can's sources."""
    return slice(None), np.argsort(distances, axis=0, kind="stable"), np.arange(len(distances))


def none_before(chances: Floats) -> Floats:
    """For each source, the chance that none of those before it comes about."""
    none = np.ones_like(chances)
    np.cumprod(1 - chances[:, :-1], axis=1, out=none[:, 1:])
    return none
