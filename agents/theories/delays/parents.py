"""The posterior over one component's sets of parents, which is independent of the other components'."""

from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.delays.assignments import Sweep
from whyworlds.agents.theories.delays.few import sum_few
from whyworlds.agents.theories.delays.pairs import Timing
from whyworlds.agents.theories.delays.prices import Prices, price
from whyworlds.core.delays import Floats

NEGLIGIBLE = 1e-12
"""A set of parents whose bound is this far below another's posterior is not worked out; nor is a pair with
this share of its effect."""
TOLERANCE = 0.001
"""The standard error sought in each probability."""
EFFORTS = (2**11, 2**14, 2**17)
"""Of each attempt at a set of parents."""
_BUDGET = 2**24
"""No attempt after the first is made if it would extend more states than this."""
_CELLS = 2**22
_STATES = 2**19


class Parents:
    """Row k of `sets` says which components are parents in set k: the others, by the binary digits of k."""

    def __init__(self, child: int, components: int, timing: Timing) -> None:
        laws, self._timing = timing.laws, timing
        self.sets, self.prior, self._log_prior = _sets(child, components, laws.edge_prior)
        self._pairs = timing.pairs(child)
        self._sources = timing.timeline.component[self._pairs.causes]
        self._variance = np.zeros(len(self.sets))
        exact = sum_few(self._pairs, self._sources, self.sets, laws.base_rate)
        self.log_likelihood = np.full(len(self.sets), -inf) if exact is None else exact
        for cutoff in (NEGLIGIBLE, 0) if exact is None else ():
            if self.log_evidence == -inf:  # before calling it unexplained, leave nothing out
                self._weigh(cutoff)
        background = laws.base_rate * timing.clock.time(timing.timeline.exposure)
        self.log_likelihood += self._pairs.log_scale - background

    @property
    def log_evidence(self) -> float:
        return float(np.logaddexp.reduce(self._log_prior + self.log_likelihood))

    @property
    def posterior(self) -> Floats:
        joint = self._log_prior + self.log_likelihood
        shares = np.exp(joint - joint.max())
        return np.asarray(shares / shares.sum())

    @property
    def error(self) -> float:
        """The largest standard error among the edges' probabilities; zero if no state was thinned."""
        if not self._variance.any():
            return 0.0
        posterior = self.posterior
        leverage = posterior[:, None] * (self.sets - posterior @ self.sets)
        return min(float(np.sqrt(self._spread**2 @ leverage**2).max()), 0.5)

    @property
    def _spread(self) -> Floats:
        """Each likelihood's relative standard error. Those of successive thinnings compound."""
        return np.sqrt(np.expm1(np.minimum(self._variance, 200)))

    def _weigh(self, cutoff: float) -> None:
        possible = np.flatnonzero(self.prior)
        for block in _blocks(possible, _CELLS // (len(self._pairs.weight) + len(self._pairs.causes) + 1)):
            prices = self._price(block)
            bound, waiting = self._log_prior[block] + prices.log_bound, prices.log_bound > -inf
            bar = max(bound.max(), self.log_evidence)
            while waiting.any() and bound[waiting].max() > self.log_evidence + np.log(NEGLIGIBLE):
                chosen = waiting & (bound > bar + np.log(NEGLIGIBLE))
                self._sweep(block, prices, chosen, EFFORTS[0], cutoff)
                waiting &= ~chosen
                bar = bound[waiting].max(initial=-inf)
        for effort in EFFORTS[1:]:
            if self.log_evidence == -inf or self.error <= TOLERANCE:
                return
            block = np.flatnonzero(self.posterior * self._spread > TOLERANCE / 4)
            if effort * len(block) * len(self._pairs.effects) <= _BUDGET:
                self._sweep(block, self._price(block), np.ones(len(block), bool), effort, cutoff)

    def _price(self, block: NDArray[np.intp]) -> Prices:
        return price(self._pairs, self.sets[block][:, self._sources], self._timing.laws.base_rate)

    def _sweep(
        self, block: NDArray[np.intp], prices: Prices, chosen: NDArray[np.bool_], effort: int, cutoff: float
    ) -> None:
        for rows in _blocks(np.flatnonzero(chosen), _STATES // effort):
            some = Prices._make(column[rows] for column in prices)
            sweep = Sweep(self._pairs, some, self._timing.laws.base_rate, effort, cutoff)
            self.log_likelihood[block[rows]] = sweep.log_likelihood
            self._variance[block[rows]] = sweep.variance


def _blocks(rows: NDArray[np.intp], size: int) -> list[NDArray[np.intp]]:
    size = max(size, 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@lru_cache(maxsize=64)
def _sets(child: int, components: int, edge_prior: float) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """The sets, their priors, and the logarithms of those."""
    digits = np.arange(2 ** (components - 1))[:, None] >> np.arange(components - 1) & 1
    prior = np.where(digits, edge_prior, 1.0 - edge_prior).prod(axis=1)
    with np.errstate(divide="ignore"):
        return np.insert(digits, child, 0, axis=1).astype(bool), prior, np.log(prior)
