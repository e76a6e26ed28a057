"""How the terms of one effect compare with each other, and with the leads that they came from."""

from collections.abc import Sequence

from whyworlds.agents.statistical.arrays import Floats
from whyworlds.agents.statistical.intensity import Term
from whyworlds.agents.statistical.screen import Lead


def likeliest(terms: Sequence[Term | None], rest: Floats) -> Term | None:
    return max(filter(None, terms), key=lambda term: term.gain(rest) - term.kernel.cost, default=None)


def covers(term: Term, lead: Lead) -> bool:
    """Whether a term is what a lead points to. One that has been narrowed leaves room for another."""
    if term.trigger.causes != (lead.cause,) or not term.trigger.plain:
        return False
    if term.kernel.decays:
        return not lead.low
    # A window far wider than the peak in it may hold a second.
    low, high = term.kernel.edges[[0, -1]]
    return bool(low < lead.high and lead.low < high and lead.high - lead.low < 4 * (high - low + 1))


def adjoin(a: Term, b: Term) -> bool:
    (low, high), (start, stop) = a.kernel.central(0.99), b.kernel.central(0.99)
    alike = a.trigger == b.trigger and a.kernel.decays == b.kernel.decays
    narrow, wide = sorted((high - low + 1, stop - start + 1))
    if wide > 10 * narrow and any(t.kernel.prompt and t.kernel.central(0.99)[1] >= wide / 2 for t in (a, b)):
        return False  # a sharp peak would be lost in a swell that starts at once
    # A few events just beyond the edge of a delayed peak belong to it.
    reach = narrow / 2 if a.kernel.prompt or b.kernel.prompt else max(narrow / 2, wide / 8)
    return alike and max(low, start) - min(high, stop) <= reach + 0.5
