"""Two events that come together each seem to explain the other. This settles which comes first."""

from collections import defaultdict
from collections.abc import Mapping
from math import log

import numpy as np

from whyworlds.agents.statistical.intensity import Term
from whyworlds.agents.statistical.search import Search

Edge = tuple[int, int]


def orient(searches: Mapping[int, Search], required: set[Edge]) -> None:
    """Keep the likelier direction of each such pair, and close no loop."""
    _note_echoes(searches, required)
    prompt: dict[Edge, list[Term]] = defaultdict(list)
    for effect, search in searches.items():
        for term in search.model.terms:
            if term.kernel.prompt and term.trigger.causes != (effect,) and len(term.trigger.causes) == 1:
                prompt[term.trigger.causes[0], effect].append(term)
    mutual = [
        (a, b) for a, b in prompt if (b, a) in prompt and not all(map(_timed, prompt[a, b] + prompt[b, a]))
    ]
    gains = {}
    for effect in {effect for _, effect in mutual}:
        model = searches[effect].model
        disputed = {cause: prompt[cause, target] for cause, target in mutual if target == effect}
        settled = [term for term in model.terms if not any(term in terms for terms in disputed.values())]
        alone = model.best(settled)
        for cause, terms in disputed.items():
            gains[cause, effect] = model.best(settled + terms) - alone + sum(map(_tie_bonus, terms))
    changed = set()
    for cause, effect in sorted(mutual, key=lambda edge: (edge not in required, -gains[edge], edge)):
        if cause not in searches[effect].later:
            after = {effect} | searches[effect].later
            for earlier, search in searches.items():
                if earlier == cause or cause in search.later:
                    search.later |= after
    for (cause, effect), terms in prompt.items():
        if cause in searches[effect].later and (cause, effect) not in required:
            model = searches[effect].model
            model.terms = [term for term in model.terms if term not in terms]
            changed.add(effect)
    for effect in changed:
        searches[effect].model.fit()


def _note_echoes(searches: Mapping[int, Search], required: set[Edge]) -> None:
    """When a delayed effect is sometimes logged in its cause's tick, those ties are no rule the other way."""
    terms = [(effect, term) for effect, search in searches.items() for term in search.model.terms]
    delayed = {
        (term.trigger.causes[0], effect): term.support * term.kernel.mass[0]
        for effect, term in terms
        if not (term.kernel.prompt or term.kernel.edges[0])
    }
    for effect, term in terms:
        cause, search = term.trigger.causes[0], searches[effect]
        ties = delayed.get((effect, cause), 0)
        if not term.kernel.central(0.8)[1] and term.support < 2 * ties and (cause, effect) not in required:
            search.later.add(cause)


def _timed(term: Term) -> bool:
    """Whether it is a firm rule with one time scale, as each half of a true loop is."""
    kernel = term.kernel
    return term.power > 0.1 and not kernel.scale_free and kernel.central(0.5)[0] > 0


def _tie_bonus(term: Term) -> float:
    """Counted as trials that succeed or fail, the two directions of a tie are exactly as likely.

    That leaves the choice to what else explains each event, and then to the more reliable cause.
    """
    power = min(term.power * float(term.kernel.before(np.ones(1))[0]), 0.999)
    return term.trials * ((1 - power) * log(1 - power) + power) + 0.2 * power**2 * term.trials
