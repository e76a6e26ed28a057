"""Causal power, given that a trigger has its effect once at most. A rate alone cannot express that."""

import numpy as np

from whyworlds.agents.statistical.arrays import TINY, Floats, totals
from whyworlds.agents.statistical.intensity import Intensity, Term

_ROUNDS = 25


def matched(model: Intensity, terms: list[Term]) -> Floats:
    """How many of each term's triggers worked: EM, with belief propagation over one-to-one matchings."""
    pairs = [model.lags(t.trigger, t.rows, t.kernel.edges[0], t.kernel.central(0.999)[1] + 1) for t in terms]
    starts = np.cumsum([0, *(len(term.rows) for term in terms)])
    owner = np.arange(len(terms)).repeat([len(lags) for *_, lags in pairs])
    triggers = np.concatenate([sources for sources, *_ in pairs]) + starts[owner]
    events = np.concatenate([events for _, events, _ in pairs])
    density = np.concatenate([t.kernel.density(lags) for t, (*_, lags) in zip(terms, pairs, strict=True)])
    watched = np.concatenate([model.watched(term.rows, term.kernel) for term in terms])[triggers]
    trials = np.array([term.trials for term in terms])
    powers = np.array([min(term.power, 0.9) for term in terms])
    others = np.array([model.base, *(term.rate for term in model.terms if term not in terms)]) + TINY
    expected = (others / model.rate).sum(axis=1)
    scales, unclaimed = np.ones(len(others)), 1 / model.rate[events]
    for _ in range(_ROUNDS):
        odds = powers[owner] * density / (1 - powers[owner] * watched)
        bids = odds * unclaimed
        claims = odds / (1 + np.maximum(totals(triggers, bids, starts[-1])[triggers] - bids, 0))
        rest = scales @ others
        rate = rest + totals(events, claims, len(rest))
        unclaimed = 1 / np.maximum(rate[events] - claims, rest[events])
        counts = totals(owner, claims / rate[events], len(terms))
        powers = np.minimum(counts / trials, 0.999)
        scales = scales * (others @ (1 / rate)) / expected
    return counts
