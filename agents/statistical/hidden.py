"""Posits hidden common causes, from the triples of events that call for one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from statistics import median

import numpy as np

from whyworlds.agents.statistical.arrays import Ints, Mask, count_between
from whyworlds.agents.statistical.intensity import Intensity, Term
from whyworlds.agents.statistical.links import FIRM, Neighbours, Offset, Offsets, triples, unexplained
from whyworlds.agents.statistical.meetings import Conjunction
from whyworlds.agents.statistical.triples import LEAST_POWER, PLAIN, Yield, common_cause

INCIDENTAL = 0.2
"""Where events cluster on every time scale, any three coincide in up to this share of their occurrences."""


@dataclass
class HiddenCause:
    offsets: Offsets
    powers: dict[int, list[float]]
    """For each effect, an estimate from each triple that it is in."""
    occurrences: list[float]

    def power(self, effect: int) -> float:
        return min(median(self.powers[effect]), 1)

    def agrees(self, other: "HiddenCause") -> bool:
        """Whether the two share a pair of effects at the same offset, and so are one."""
        shared = self.offsets.keys() & other.offsets.keys()
        return any(self.offsets[pair].near(other.offsets[pair].middle) for pair in shared)

    def absorb(self, other: "HiddenCause") -> None:
        self.offsets |= other.offsets
        self.occurrences += other.occurrences
        for effect, powers in other.powers.items():
            self.powers.setdefault(effect, []).extend(powers)

    def delays(self) -> dict[int, tuple[float, float, float]]:
        """Its own time is never seen, so it is put just before its earliest effect."""
        times = {next(iter(self.powers)): 0.0}
        for _ in self.powers:
            times = {
                b: times[a] + offset.middle for (a, b), offset in self.offsets.items() if a in times
            } | times
        slack = {
            effect: min(offset.slack for (a, _), offset in self.offsets.items() if a == effect) / 2
            for effect in times
        }
        start = min(times[effect] - slack[effect] for effect in times)
        return {
            e: (times[e] - start - slack[e], times[e] - start, times[e] - start + slack[e]) for e in times
        }

    def share(self, term: Term, effect: int) -> float:
        """The part of a term's support for which it merely stands in for this cause."""
        if not self.resembles(term, effect):
            return 0
        cause, *others = term.trigger.causes
        due = median(self.occurrences) * self.power(cause) * self.power(effect)
        return term.support if others or term.support - due < FIRM * term.trials else due

    def resembles(self, term: Term, effect: int) -> bool:
        """Whether a term joins two of its effects, at their offset."""
        causes = term.trigger.causes
        if effect in causes or not self.powers.keys() >= {effect, *causes}:
            return False
        delays = self.delays()
        (low, middle, _), (start, centre, _) = delays[effect], delays[causes[0]]
        slack = 2 * (middle - low + centre - start) + 1
        return len(causes) > 1 or abs(term.kernel.mean - (middle - centre)) <= slack


def hidden_causes(
    models: Mapping[int, Intensity], neighbours: Neighbours, conjoined: Sequence[Conjunction]
) -> list[HiddenCause]:
    causes: list[HiddenCause] = []
    tried = set()
    visible = {(cause, effect) for joint, effect in conjoined for cause in joint}
    for offsets, closed in triples(neighbours):
        trio = sorted({a for a, _ in offsets})
        if (key := frozenset(offsets.items())) in tried or not models.keys() >= set(trio):
            continue
        tried.add(key)
        if visible.isdisjoint(offsets) and (found := _posit([models[z] for z in trio], offsets, closed)):
            for known in list(causes):
                if found.agrees(known) and _together(models, found, known):
                    causes.remove(known)
                    found.absorb(known)
            causes.append(found)
    for cause in sorted(causes, key=lambda cause: len(cause.powers)):
        if any(other is not cause and _redundant(models, cause, other) for other in causes):
            causes.remove(cause)
    for cause in causes:
        for effect in sorted(models.keys() - {member for each in causes for member in each.powers}):
            if visible.isdisjoint(product(cause.powers, [effect])):
                _adopt(cause, effect, models, neighbours)
    return sorted(causes, key=lambda cause: sorted(cause.powers))


def _adopt(cause: HiddenCause, effect: int, models: Mapping[int, Intensity], neighbours: Neighbours) -> None:
    """Take in a type that goes with one effect mostly when others come too. Triples can miss it."""
    member, link = next(((m, offset) for m, offset in neighbours[effect] if m in cause.powers), (0, None))
    firm = [
        term
        for other in cause.powers
        for a, b in permutations((other, effect))
        for term in models[b].terms
        if term.trigger.causes == (a,) and term.power > FIRM
    ]
    if link is None or len(firm) > 1 or models[effect].turbulent:
        return
    times, offset = models[member].times, link.reversed()
    attended: Mask = np.zeros(len(times), bool)
    for (a, b), usual in cause.offsets.items():
        if a == member:
            attended |= count_between(models[b].times, *usual.around(times)) > 0
    both, alone = (
        Yield.within(models[effect].times, *offset.around(times[at])) for at in (attended, ~attended)
    )
    plain = both.mean - alone.mean > PLAIN * (both.variance + alone.variance) ** 0.5
    if plain and both.mean > max(LEAST_POWER, 1.5 * alone.mean):
        excess = both.mean * both.cases + alone.mean * alone.cases
        cause.powers[effect] = [excess / (median(cause.occurrences) * cause.power(member))]
        cause.offsets |= {(member, effect): offset, (effect, member): link}


def _together(models: Mapping[int, Intensity], one: HiddenCause, other: HiddenCause) -> bool:
    """Whether the effects that only one of them has coincide with those that only the other has."""
    joint = HiddenCause(one.offsets | other.offsets, one.powers | other.powers, []).delays()
    for a, b in product(one.powers.keys() - other.powers.keys(), other.powers.keys() - one.powers.keys()):
        offset = Offset(joint[b][1] - joint[a][1], joint[a][2] - joint[a][0] + joint[b][2] - joint[b][0])
        seen = Yield.within(models[b].times, *offset.around(models[a].times))
        due = min(median(one.occurrences), median(other.occurrences)) * one.power(a) * other.power(b)
        if seen.mean + 2 * seen.variance**0.5 < 0.3 * due / seen.cases:
            return False
    return True


def _redundant(models: Mapping[int, Intensity], cause: HiddenCause, other: HiddenCause) -> bool:
    """Whether it adds to another hidden cause no more than a visible cause of some of that one's effects."""
    extra = cause.powers.keys() - other.powers.keys()
    if len(extra) > 1 or not (extra or cause.agrees(other)):
        return False
    return all(
        any(
            t.trigger.causes == (leader,) and t.power > 0.8 * cause.power(effect)
            for t in models[effect].terms
        )
        for leader in extra
        for effect in cause.powers.keys() - extra
    )


def _posit(trio: list[Intensity], offsets: Offsets, closed: bool) -> HiddenCause | None:
    timeline, sizes = trio[0].timeline, [len(model.times) for model in trio]
    least = INCIDENTAL * any(model.turbulent for model in trio)
    if min(sizes) < least * max(sizes):
        return None
    rows = {model.effect: _loose(model, offsets) for model in trio}
    if not (verdict := common_cause(timeline, rows, offsets, closed)):
        return None
    powers, occurrences = verdict
    found = HiddenCause(dict(offsets), {z: [power] for z, power in powers.items()}, [occurrences])
    terms = [(model, term) for model in trio for term in model.terms]
    # What a visible cause of all three leaves unexplained is no sign of a hidden one.
    if sum(term.support for model, term in terms if found.resembles(term, model.effect)) < 0.1 * occurrences:
        return None
    # Firm rules among the three, at offsets of their own, make them meet at others too.
    firm = [(t, m.effect) for m, t in terms if t.power > FIRM and (t.trigger.causes[0], m.effect) in offsets]
    if sum(not found.resembles(*rule) for rule in firm) > 1:
        return None
    if any(occurrences * powers[model.effect] < least * len(model.times) for model in trio):
        return None
    return None if any(_conditional(model, term, offsets) for model, term in terms) else found


def _loose(model: Intensity, offsets: Offsets) -> Ints:
    """The rows that no firm rule from outside the triple explains."""
    free = unexplained(
        model, [t for t in model.terms if t.power > FIRM and not _is_link(t, model.effect, offsets)]
    )
    # A further effect of the same cause can seem to explain nearly all of this one.
    return model.timeline.effects[model.effect][free if free.mean() > 0.1 else slice(None)]


def _is_link(term: Term, effect: int, offsets: Offsets) -> bool:
    return all((cause, effect) in offsets for cause in term.trigger.causes) and (
        len(term.trigger.causes) > 1 or offsets[term.trigger.causes[0], effect].near(term.kernel.mean)
    )


def _conditional(model: Intensity, term: Term, offsets: Offsets) -> bool:
    """Whether this term has a context, a period or a true conjunction that makes the three go together."""
    trigger, timeline = term.trigger, model.timeline
    if not all((cause, model.effect) in offsets for cause in trigger.causes):
        return False
    if trigger.when or np.isfinite([trigger.since, trigger.until]).any():
        return True
    if len(trigger.causes) != 2 or term.power < LEAST_POWER:
        return False
    # A true conjunction also works when its causes meet at an offset that is not their usual one.
    times = timeline.time[term.rows]
    usual: Mask = np.zeros(len(times), bool)
    for x, y in permutations(trigger.causes):
        partnered = count_between(timeline.times[y], *offsets[x, y].widened(2).around(times)) > 0
        usual |= (timeline.age(x, times) == 0) & partnered
    low, high = term.kernel.central(0.95)
    odd = Yield.within(model.times, times[~usual] + low, times[~usual] + high + 1)
    return bool(odd.mean > max(0.7 * term.power, PLAIN * odd.variance**0.5))
