"""Reads an observer's answers to a study's question off its beliefs."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from whyworlds.core.beliefs import Beliefs
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.errors import InputError, suggest
from whyworlds.studies.study import Study

Question = tuple[str, ...]
"""The pair that is asked about, or nothing where there is only one question."""
Answers = dict[Question, dict[str, float]]
_LINKS = {(False, False): "none", (True, False): "forward", (False, True): "backward", (True, True): "both"}


def answers(beliefs: Beliefs, ask: str) -> Answers:
    """The probability of each answer to each question; nothing, if the observer is at a loss."""
    posterior = beliefs.find(Posterior)
    if posterior and posterior.unexplained:
        return {}
    if posterior and ask == "hypotheses":
        return {(): {hypothesis.name: hypothesis.probability for hypothesis in posterior.hypotheses}}
    if posterior and ask == "pairs":
        return {(a, b): _link(posterior, a, b) for a, b in posterior.edges}
    keys = {
        key: value
        for key, value in beliefs.report().items()
        if isinstance(value, dict) and all(isinstance(p, int | float) for p in value.values())
    }
    if ask not in keys:
        known = [*keys, *(["hypotheses", "pairs"] if posterior else [])]
        raise InputError(f"this agent has no answer to `ask: {ask}`", suggest(ask, known))
    return {(): keys[ask]}


def offered(found: Mapping[str, float], study: Study) -> Mapping[str, float]:
    """Answers gathered into the responses that participants could give."""
    if study.options is None:
        return found
    return {name: sum(found.get(each, 0) for each in covered) for name, covered in study.options.items()}


def pair(text: str, questions: Collection[Question]) -> Question:
    """The pair that a table writes as A-B, A -> B, A B or AB."""
    pattern = r"\s*(->|→|[-,;:>/_|]|)\s*"
    found = [q for q in questions if re.fullmatch(pattern.join(map(re.escape, q)), text, re.IGNORECASE)]
    if len(found) != 1:
        advice = suggest(text, ["-".join(question) for question in questions])
        raise InputError(f"'{text}' does not name one pair of this stimulus", advice)
    return found[0]


def _link(posterior: Posterior, a: str, b: str) -> dict[str, float]:
    if posterior.complete and posterior.hypotheses:
        shares = defaultdict(float, dict.fromkeys(_LINKS.values(), 0.0))
        for hypothesis in posterior.hypotheses:
            shares[_LINKS[(a, b) in hypothesis.edges, (b, a) in hypothesis.edges]] += hypothesis.probability
        return shares
    forward, backward = posterior.edges[a, b], posterior.edges.get((b, a), 0.0)
    both = 0.0 if posterior.acyclic else forward * backward
    return {
        "none": max(0, 1 - forward - backward + both),
        "forward": forward - both,
        "backward": backward - both,
        "both": both,
    }
