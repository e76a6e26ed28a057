"""The sum over one-to-one assignments of effects to causes, by a sweep through time.

Two partial assignments that have used the same causes, among those that later effects could still claim,
have the same future, so they merge into one state. All the sets of parents are swept together. Where a set
has more states than it may keep, the light ones are thinned at random, without bias (Fearnhead and Clifford).
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.delays.activations import Integers
from whyworlds.agents.theories.delays.pairs import Pairs
from whyworlds.agents.theories.delays.prices import Prices
from whyworlds.core.delays import Floats

_NEARLY_ALL = 1 - 1e-6
_NARROWEST = 8


class States(NamedTuple):
    """In order of `owner`."""

    owner: Integers
    """Its set of parents."""
    key: Integers
    """The XOR of the tags of the open causes that it has used, below its owner's number in the high bits."""
    used: NDArray[np.bool_]
    """[state, open cause]"""
    log_weight: Floats


class Sweep:
    """Pairs with a share of their effect's total below `cutoff` are left out.

    `effort` is how many extended states a set may make for each effect, on average.
    """

    def __init__(self, pairs: Pairs, prices: Prices, base_rate: float, effort: int, cutoff: float) -> None:
        self._sets, self._rng = len(prices.members), np.random.default_rng(0)
        share = pairs.weight * (prices.members / prices.price)[:, pairs.cause] / prices.total[:, pairs.effect]
        share[share < cutoff] = 0
        choices = np.count_nonzero(share, axis=1).max() / max(len(pairs.effects), 1)
        self._width = max(int(effort / (1 + choices)), _NARROWEST)
        kept = share.any(axis=0)
        self._share, self._cause = share[:, kept], pairs.cause[kept]
        self._starts = np.searchsorted(pairs.effect[kept], np.arange(len(pairs.effects) + 1)).tolist()
        self._background = base_rate / prices.total
        self._idle = np.where(prices.members, pairs.miss / prices.price, 1)
        """[set, cause]: the factor for leaving it unused."""
        self._last = np.full((self._sets, len(pairs.causes)), -1)
        """[set, cause]: the last effect that may claim it."""
        owners, places = np.nonzero(self._share)
        np.maximum.at(self._last, (owners, self._cause[places]), pairs.effect[kept][places])
        self._shift = 62 - self._sets.bit_length()
        self._tags = self._rng.integers(2**self._shift, size=len(pairs.causes))
        self.variance = np.zeros(self._sets)
        """Of each log likelihood, from thinning."""
        with np.errstate(divide="ignore"):
            self._log_idle = np.log(self._idle)
            unclaimed = np.where(self._last < 0, self._log_idle, 0).sum(axis=1)
            self.log_likelihood = prices.log_bound + unclaimed + self._run()

    def _run(self) -> Floats:
        owner = np.arange(self._sets)
        states = States(owner, owner << self._shift, np.zeros((self._sets, 0), bool), np.zeros(self._sets))
        self._odds = self._share / (1 - _NEARLY_ALL * self._share)
        self._demand = np.zeros_like(self._idle)
        """[set, cause]: the summed odds that an effect still to come claims it."""
        np.add.at(self._demand.T, self._cause, self._odds.T)
        last, window = self._last.max(axis=0, initial=-1), np.zeros(0, int)
        for effect, (start, stop) in enumerate(pairwise(self._starts)):
            causes = self._cause[start:stop]
            self._demand[:, causes] -= self._odds[:, start:stop]
            opened = np.union1d(window, causes)
            used = np.zeros((len(states.owner), len(opened) + 1), bool)  # the last is for the base rate
            used[:, np.searchsorted(opened, window)] = states.used
            states = self._advance(states._replace(used=used), effect, opened)
            still = last[opened] > effect
            states, window = states._replace(used=states.used[:, :-1][:, still]), opened[still]
            if len(states.owner) > self._width:
                states = self._thin(states, effect, window)
        total = np.full(self._sets, -np.inf)
        total[states.owner] = states.log_weight
        return total

    def _advance(self, states: States, effect: int, window: Integers) -> States:
        """Give the effect each free cause, settle those that nothing later can claim, and merge."""
        start, stop = self._starts[effect : effect + 2]
        columns = np.append(np.searchsorted(window, self._cause[start:stop]), len(window))
        shares = np.column_stack([self._share[:, start:stop], self._background[:, effect]])
        old, choice = np.nonzero((shares > 0)[states.owner] & ~states.used[:, columns])
        owner, column = states.owner[old], columns[choice]
        key = states.key[old] ^ np.append(self._tags[window], 0)[column]
        log_weight = states.log_weight[old] + np.log(shares)[owner, choice]
        closing = self._last[:, window] == effect
        for place in np.flatnonzero(closing.any(axis=0)).tolist():
            closes, taken = closing[owner, place], states.used[old, place] | (column == place)
            key[closes & taken] ^= self._tags[window[place]]
            log_weight += np.where(closes & ~taken, self._log_idle[owner, window[place]], 0)
        order = np.argsort(key)
        order = order[log_weight[order] > -np.inf]
        key, log_weight = key[order], log_weight[order]
        firsts = np.flatnonzero(np.diff(key, prepend=-1))
        kept = order[firsts]
        used = states.used[old[kept]]
        used[np.arange(len(kept)), column[kept]] = True
        return States(owner[kept], key[firsts], used, np.logaddexp.reduceat(log_weight, firsts))

    def _thin(self, states: States, effect: int, window: Integers) -> States:
        """Keep about `width` states of each set, judging each by its weight and by what it has left free."""
        owner, sizes = states.owner, np.bincount(states.owner, minlength=self._sets)
        if sizes.max() <= self._width:
            return states
        worth = np.log(self._idle[:, window] + np.maximum(self._demand[:, window], 1e-30))
        worth[self._last[:, window] <= effect] = 0
        promise = states.log_weight - np.einsum("sc,sc->s", states.used, worth[owner])
        best = np.maximum.reduceat(promise, np.flatnonzero(np.diff(owner, prepend=-1)))
        mass = np.exp(np.maximum(promise - np.repeat(best, sizes[sizes > 0]), -600))
        mass /= np.bincount(owner, mass)[owner]
        threshold = np.full(self._sets, 1 / self._width)
        for _ in range(4):
            light = mass < threshold[owner]
            room = self._width - sizes + np.bincount(owner, light, self._sets)
            threshold = np.bincount(owner, mass * light, self._sets) / np.maximum(room, 1)
        threshold[sizes <= self._width] = 0
        chance = mass / np.maximum(mass, threshold[owner])
        kept = self._rng.random(len(mass)) < chance
        self.variance += np.bincount(owner, mass * np.maximum(threshold[owner] - mass, 0), self._sets)
        return States(
            owner[kept], states.key[kept], states.used[kept], (states.log_weight - np.log(chance))[kept]
        )
