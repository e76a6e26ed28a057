"""Cans that explode in one frame and stand so close that they may have set each other off within it.

Summing over every order of events is as hard as network reliability. Here the blast spreads outwards: one can
is the origin, and each other can is set off from outside the group or by a can that is nearer the origin.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.nitrox.waves import Waves, none_before
from whyworlds.core.delays import Floats

Indices = NDArray[np.intp]


class Cascade:
    """`any_side` also counts waves from cans beyond, loops and all, which overstates the likelihood."""

    def __init__(self, waves: Waves, cans: Indices, any_side: bool) -> None:
        # The origin is the first can, in this order, that is ignited from outside the group.
        self.cans = cans[np.argsort(-waves.ignition[cans], kind="stable")]
        self.period = waves.schedule.period(cans[0])
        self._ignition = waves.ignition[self.cans]
        self._journey = waves.journey[np.ix_(self.cans, self.cans)]
        self._power, self._any_side = waves.laws.wave_power, any_side
        self._strikes = self._power * np.maximum(1 - self._journey, 0)
        np.fill_diagonal(self._strikes, 0)
        self._abrupt = waves.schedule.tapped[cans].sum() <= 1 and (waves.unstruck[cans] == 1).all()
        self._depth = np.where(self._strikes > 0, self._journey, np.inf)
        np.fill_diagonal(self._depth, 0)
        for via in range(len(cans)):
            np.minimum(self._depth, self._depth[:, via, None] + self._depth[via], out=self._depth)
        # Among cans at the same spot as the origin, the origin still comes first.
        np.fill_diagonal(self._depth, -1)
        self._order = np.argsort(self._depth, axis=1, kind="stable")
        self._rank = np.argsort(self._order, axis=1)

    def origins(self, hits: Floats | None) -> Floats:
        """log P(the group explodes, from this origin), for each origin and each chance of a hidden hit."""
        with np.errstate(divide="ignore"):
            return np.array([np.log(out + within).sum(axis=1) for out, within in self._ways(hits)])

    def outside(self, hits: Floats | None, weights: Floats) -> tuple[Floats, Floats]:
        """Shares out `weights[origin, hit]`, by whether each can was ignited from outside the group.

        Returns those that were, as [hit, can], and those that were not, as [source of the wave, can].
        """
        ignited = np.zeros((weights.shape[1], len(self.cans)))
        relayed = np.zeros_like(self._strikes)
        for origin, (out, within) in enumerate(self._ways(hits)):
            if weights[origin].sum() > 1e-18:
                scale = weights[origin, :, None] / np.maximum(out + within, 1e-300)
                ignited += scale * out
                relayed += self.credit(origin, hits is None) * (scale * within).sum(axis=0)
        return ignited, relayed

    def credit(self, origin: int, alone: bool) -> Floats:
        """[source, can]: given that a wave from within the group did it, whose. The nearest comes first."""
        order = self._nearest, np.arange(len(self.cans))
        strikes = (self._chances(alone) * self._feeds(origin))[order]
        credit = np.empty_like(strikes)
        credit[order] = strikes * none_before(strikes)
        return np.asarray(credit / np.maximum(credit.sum(axis=0), 1e-300))

    def reach(self, alone: bool) -> Floats:
        """[origin, can]: the chance that a wave from within the group detonates the can within the frame."""
        return self._timed_reach if alone and self._abrupt else self._open_reach

    @cached_property
    def _nearest(self) -> Indices:
        return np.argsort(self._journey, axis=0, kind="stable")

    @cached_property
    def _open_reach(self) -> Floats:
        return self._any_of(self._strikes)

    @cached_property
    def _timed_reach(self) -> Floats:
        """With nothing to start it elsewhere too, the blast must cross the whole group in what is left of
        the origin's frame. These ratios multiply to the chance that enough was left."""
        order = np.arange(len(self.cans))[:, None], self._order
        left = (1 - self._depth[order]).clip(0, 1)
        in_time = np.ones_like(left)
        in_time[:, 1:] = left[:, 1:] / np.maximum(left[:, :-1], 1e-300)
        return np.asarray(self._any_of(self._chances(alone=True)) * in_time[order[0], self._rank])

    def _chances(self, alone: bool) -> Floats:
        return np.where(self._strikes > 0, self._power, 0) if alone and self._abrupt else self._strikes

    def _feeds(self, origin: int) -> NDArray[np.bool_]:
        return np.asarray((self._rank[origin, :, None] < self._rank[origin]) | self._any_side)

    def _any_of(self, strikes: Floats) -> Floats:
        spares = 1 - strikes
        return np.array([1 - spares.prod(axis=0, where=self._feeds(r)) for r in range(len(strikes))])

    def _ways(self, hits: Floats | None) -> Iterator[tuple[Floats, Floats]]:
        """For each origin, the chances [hit, can] of exploding from outside the group, and from within it."""
        hit = np.zeros((1, 1)) if hits is None else hits[:, None]
        ignition = hit + (1 - hit) * self._ignition
        for origin, reach in enumerate(self.reach(hits is None)):
            out, within = ignition.copy(), (1 - ignition) * reach
            out[:, :origin] = within[:, origin] = 0
            yield out, within


def cascades(waves: Waves, any_side: bool) -> list[Cascade]:
    near = (waves.journey < 1) & (waves.schedule.gap == 0) & waves.schedule.exploded
    found, waiting = [], (near.sum(axis=0) > 1) & (waves.laws.wave_power > 0)
    while waiting.any():
        group = near[waiting.argmax()]
        while (grown := near[group].any(axis=0)).sum() > group.sum():
            group = grown
        waiting &= ~group
        found.append(Cascade(waves, np.flatnonzero(group), any_side))
    return found
