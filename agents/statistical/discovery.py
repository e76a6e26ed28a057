"""From a timeline to rules: screen every pair, fit each effect, then settle what effects must agree on."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from whyworlds.agents.statistical.background import Background
from whyworlds.agents.statistical.findings import SHARES, Finding, Findings
from whyworlds.agents.statistical.intensity import Intensity, Term
from whyworlds.agents.statistical.screen import Screen
from whyworlds.agents.statistical.search import Search
from whyworlds.agents.statistical.timeline import Timeline

Edges = Sequence[tuple[str, str]]


def discover(timeline: Timeline, require: Edges = (), forbid: Edges = ()) -> Findings:
    required, forbidden = _coded(timeline, require), _coded(timeline, forbid)
    screen, background = Screen(timeline, required), Background(timeline)
    searches = {}
    for effect, rows in enumerate(timeline.effects):
        if len(rows):
            leads = [lead for lead in screen.leads[effect] if (lead.cause, effect) not in forbidden]
            causes = {cause for cause, target in required if target == effect}
            searches[effect] = search = Search(Intensity(timeline, background, effect), leads, causes)
            search.grow()
            search.reshape()
            search.grow()
            search.narrow()
    rules, rates = [], {}
    for effect, search in searches.items():
        model = search.model
        rules += _findings(model)
        rates[timeline.labels[effect]] = float(model.spontaneous.sum()) / timeline.duration / timeline.unit
    return Findings(rules, rates)


def _coded(timeline: Timeline, edges: Edges) -> set[tuple[int, int]]:
    """The name of a state stands for all its values."""

    def codes(name: str) -> list[int]:
        return [
            code for code, label in enumerate(timeline.labels) if name in (label, timeline.sets.get(code))
        ]

    return {pair for cause, effect in edges for pair in product(codes(cause), codes(effect))}


def _findings(model: Intensity) -> Iterator[Finding]:
    timeline = model.timeline
    for term in model.terms:
        if term.trigger.until == np.inf and not _routine(model, term):
            low, high = term.kernel.quantile(SHARES) * timeline.unit
            yield Finding(
                tuple(timeline.labels[cause] for cause in term.trigger.causes),
                timeline.labels[model.effect],
                (low, term.kernel.mean * timeline.unit, high),
                term.support,
                term.trials,
                model.loss(term),
                within=term.trigger.within * timeline.unit,
                when=term.trigger.when,
            )


def _routine(model: Intensity, term: Term) -> bool:
    """A sensor is read again and a state changes back; only a timer makes that a rule."""
    state = model.timeline.sets.get(model.effect)
    if state is None or any(model.timeline.sets.get(cause) != state for cause in term.trigger.causes):
        return False
    low, high = term.kernel.quantile(SHARES)
    return model.effect in term.trigger.causes or high - low > 0.5 * term.kernel.mean
