"""Cans that explode in one frame and stand so close that they may have set each other off within it.

Summing over every order of events is as hard as network reliability. Here the blast spreads outwards: one can
is the origin, and each other can is set off from outside the group or by a can that is nearer the origin.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.nitrox.waves import Indices, Waves, nearest_first, none_before
from whyworlds.core.delays import Floats


class Cascade:
    """Every array has a first axis for the setting. `alone` means that no hidden cause fires in the frame.

    `any_side` also counts waves from cans beyond, loops and all, which overstates the likelihood.
    """

    def __init__(self, waves: Waves, cans: Indices, any_side: bool) -> None:
        self.cans, self.period, self._any_side = cans, waves.schedule.period(cans[0]), any_side
        self.among = slice(None), cans[:, None], cans
        """An index into [setting, source, can]."""
        self.ignition = waves.ignition[..., cans]
        self.precedence = np.argsort(-self.ignition[:, 0], kind="stable").argsort()
        """The origin is the first can, in this order, that is ignited from outside the group."""
        self._nearest = nearest_first(waves.schedule.distances[self.among[1:]])
        journey, power, same = waves.journey[self.among], waves.laws.wave_power, np.eye(len(cans), dtype=bool)
        self._strikes = power * np.maximum(1 - journey, 0) * ~same
        self._abrupt = (waves.unstruck[..., cans] == 1).all(axis=2, keepdims=True)
        self._abrupt &= waves.schedule.tapped[cans].sum() <= 1
        self._lone_strikes = np.where(self._abrupt & (self._strikes > 0), power, self._strikes)
        depth = np.where(self._strikes > 0, journey, np.inf)
        for via in range(len(cans)):
            np.minimum(depth, depth[:, :, via, None] + depth[:, None, via], out=depth)
        # Among cans at the same spot as the origin, the origin still comes first.
        self._depth = np.where(same, -1, depth)
        self._rank = np.argsort(self._depth, kind="stable").argsort()
        self._weighed: dict[bytes, Floats] = {}

    def origins(self, hits: Floats | None) -> Floats:
        """[share, origin]: log P(the group explodes, from this origin), for each chance of a hidden hit."""
        with np.errstate(divide="ignore"):
            return np.stack([np.log(out + within).sum(axis=2) for out, within in self._ways(hits)], axis=2)

    def outside(self, hits: Floats | None, weights: Floats) -> tuple[Floats, Floats]:
        """Shares out `weights[share, origin]`, by whether each can was ignited from outside the group.

        Returns those that were, as [share, can], and those that were not, as [source of the wave, can].
        """
        ignited, relayed = np.zeros_like(weights), np.zeros_like(self._strikes)
        for origin, (out, within) in enumerate(self._ways(hits)):
            if weights[..., origin].sum() > 1e-14:
                scale = weights[..., origin, None] / np.maximum(out + within, 1e-300)
                ignited += scale * out
                relayed += self.credit(origin, hits is None) * (scale * within).sum(axis=1, keepdims=True)
        return ignited, relayed

    def log_relays(self, relays: NDArray[np.bool_]) -> Floats:
        """The chance that just these waves [source, can] do the work within the group: alone, and not."""
        if (key := np.packbits(relays).tobytes()) not in self._weighed:
            (sources, inner), settings = np.nonzero(relays), np.arange(len(self._rank))
            origin = np.where(relays.any(axis=0), len(relays), self.precedence).argmin(axis=1)
            chances = [
                self.credit(origin, alone)[:, sources, inner] * self.reach(alone)[settings, origin][:, inner]
                for alone in (True, False)
            ]
            unlit = (1 - self.ignition[:, 0, inner]) * (len(inner) < len(relays))
            self._weighed[key] = np.log(unlit * chances).sum(axis=2)[..., None, None]
        return self._weighed[key]

    def credit(self, origin: int | Indices, alone: bool) -> Floats:
        """[source, can]: given that a wave from within the group did it, whose. The nearest comes first."""
        strikes = ((self._lone_strikes if alone else self._strikes) * self._feeds(origin))[self._nearest]
        credit = np.empty_like(strikes)
        credit[self._nearest] = strikes * none_before(strikes)
        return np.asarray(credit / np.maximum(credit.sum(axis=1, keepdims=True), 1e-300))

    def reach(self, alone: bool) -> Floats:
        """[origin, can]: the chance that a wave from within the group detonates the can within the frame."""
        return self._lone_reach if alone else self._open_reach

    @cached_property
    def _open_reach(self) -> Floats:
        return self._any_of(self._strikes)

    @cached_property
    def _lone_reach(self) -> Floats:
        """With nothing to start it elsewhere too, the blast must cross the whole group in what is left of
        the origin's frame. These ratios multiply to the chance that enough was left."""
        left = (1 - np.sort(self._depth)).clip(0, 1)
        in_time = np.ones_like(left)
        in_time[..., 1:] = left[..., 1:] / np.maximum(left[..., :-1], 1e-300)
        in_time = np.where(self._abrupt, np.take_along_axis(in_time, self._rank, axis=2), 1)
        return np.asarray(self._any_of(self._lone_strikes) * in_time)

    def _feeds(self, origin: int | Indices) -> NDArray[np.bool_]:
        rank = self._rank[np.arange(len(self._rank)), origin]
        return np.asarray((rank[:, :, None] < rank[:, None]) | self._any_side)

    def _any_of(self, strikes: Floats) -> Floats:
        spares = 1 - strikes
        spared = [spares.prod(axis=1, where=self._feeds(origin)) for origin in range(len(self.cans))]
        return np.asarray(1 - np.stack(spared, axis=1))

    def _ways(self, hits: Floats | None) -> Iterator[tuple[Floats, Floats]]:
        """For each origin, the chances [share, can] of exploding from outside the group, and from within."""
        ignition = self.ignition if hits is None else hits + (1 - hits) * self.ignition
        unlit, reach = 1 - ignition, self.reach(hits is None) * (self._rank > 0)
        later = self.precedence[:, None] >= self.precedence[:, :, None]
        for origin in range(len(self.cans)):
            yield ignition * later[:, None, origin], unlit * reach[:, None, origin]


def cascades(waves: Waves, any_side: bool) -> list[Cascade]:
    """The settings must agree on which cans are within a frame's journey of each other."""
    near = (waves.journey[0] < 1) & waves.schedule.together
    found, waiting = [], (near.sum(axis=0) > 1) & waves.laws.wave_power.any()
    while waiting.any():
        group = near[waiting.argmax()]
        while (grown := near[group].any(axis=0)).sum() > group.sum():
            group = grown
        waiting &= ~group
        found.append(Cascade(waves, np.flatnonzero(group), any_side))
    return found
