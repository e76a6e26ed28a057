"""Prices on the causes, which stand in for the rule that each explains one effect at most.

Let every effect choose a cause freely, at its weight divided by its price. If no price is below the cause's
chance of missing, then the product of the effects' totals and of the prices bounds the likelihood from above.
Raising the price of any cause that is in demand more than once (Sinkhorn scaling) tightens the bound, and
makes each choice about as likely as it is in the true posterior.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.theories.delays.pairs import Pairs
from whyworlds.core.delays import Floats

Members = NDArray[np.bool_]
"""[set of parents, cause]: whether the cause is an activation of one of those parents."""

_FEW_PAIRS = 24
"""So few that the sum is quicker than its bound."""
_SHARPENINGS = 5
_ROUNDS = 4
_LIMIT = 1e100


class Prices(NamedTuple):
    """Each array has a row for each set of parents."""

    members: Members
    price: Floats
    total: Floats
    """For each effect, the base rate plus its causes' weights over their prices."""
    log_bound: Floats


def price(pairs: Pairs, members: Members, base_rate: float) -> Prices:
    """Weights span hundreds of orders of magnitude, so prices are settled on their roots first."""
    from scipy.sparse import csr_array

    starts = np.searchsorted(pairs.effect, np.arange(len(pairs.effects) + 1))
    weights = csr_array((pairs.weight.copy(), pairs.cause, starts), (len(pairs.effects), len(pairs.causes)))
    inside = np.ascontiguousarray(members.T, float)
    prices = np.ones_like(inside)
    if len(pairs.weight) > _FEW_PAIRS:
        transposed = weights.T
        for root in 0.5 ** np.arange(_SHARPENINGS, -1, -1):
            weights.data = transposed.data = pairs.weight**root
            floor = np.maximum(pairs.miss[:, None] ** root, 1 / _LIMIT)
            prices = np.minimum(np.maximum(prices**2, floor), _LIMIT)
            for _ in range(_ROUNDS):
                totals = weights @ (inside / prices) + (base_rate**root + 1e-290)
                prices = np.minimum(np.maximum(transposed @ (1 / totals), floor), _LIMIT)
    totals = weights @ (inside / prices) + base_rate
    with np.errstate(divide="ignore"):
        bound = np.log(totals).sum(axis=0) + (inside * np.log(prices)).sum(axis=0)
    if not base_rate:
        bound[_too_few_causes(pairs, members, starts)] = -np.inf
    return Prices(members, prices.T, totals.T, bound)


def _too_few_causes(pairs: Pairs, members: Members, starts: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether, for each set, some run of consecutive effects outnumbers the causes within its reach."""
    if (starts[1:] == starts[:-1]).any() or not len(pairs.effects):
        return np.full(len(members), len(pairs.effects) > 0)
    before = np.zeros((len(members), len(pairs.causes) + 1), int)
    np.cumsum(members, axis=1, out=before[:, 1:])
    first = np.minimum.accumulate(pairs.cause[starts[:-1]][::-1])[::-1]
    last = np.maximum.accumulate(pairs.cause[starts[1:] - 1])
    place = np.arange(len(pairs.effects))
    spent = np.maximum.accumulate(before[:, first] - place, axis=1)
    return np.asarray((before[:, last + 1] - place - spent < 1).any(axis=1))
