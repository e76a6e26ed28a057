"""Decides what each fitted term is: a rule, a burst, a stand-in for a hidden cause, or mere background."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from whyworlds.agents.statistical.arrays import count_between
from whyworlds.agents.statistical.direction import Edge
from whyworlds.agents.statistical.findings import Finding, Findings
from whyworlds.agents.statistical.hidden import HiddenCause
from whyworlds.agents.statistical.intensity import Intensity, Term, Trigger
from whyworlds.agents.statistical.links import FIRM
from whyworlds.agents.statistical.matching import matched
from whyworlds.agents.statistical.prevention import Preventer, Prevention
from whyworlds.agents.statistical.rhythm import beat
from whyworlds.agents.statistical.timeline import Timeline
from whyworlds.core.delays import TAIL

LEAST_PREVENTION = 0.25
"""A shallower dip is as likely to be a flaw of the fitted rate."""


def prevents(timeline: Timeline, preventer: Preventer, effect: int) -> bool:
    holds = preventer.trigger.until == np.inf and preventer.power > LEAST_PREVENTION
    return holds and not _same_thing(timeline, preventer.trigger, effect) and not _daily(timeline, preventer)


def _daily(timeline: Timeline, preventer: Preventer) -> bool:
    """Whether its window is just a part of the day, as the hours after breakfast are."""
    if not timeline.cycle or (preventer.high - preventer.low) * timeline.step < timeline.cycle / 4:
        return False
    phases = timeline.tick[preventer.trigger.rows(timeline)] / timeline.cycle
    return bool(abs(np.exp(2j * np.pi * phases).mean()) > 0.7)


class Verdict:
    def __init__(
        self,
        timeline: Timeline,
        required: Collection[Edge],
        hidden: Sequence[HiddenCause],
        together: Collection[Edge],
    ) -> None:
        self._timeline, self._required, self._hidden, self._together = timeline, required, hidden, together

    def findings(self, models: Mapping[int, Intensity], preventions: Mapping[int, Prevention]) -> Findings:
        labels, time = self._timeline.labels, self._timeline.duration * self._timeline.unit
        rules, rates = list[Finding](), dict[str, float]()
        for effect, model in models.items():
            found, spontaneous = self._of_effect(model, preventions.get(effect))
            rules += found
            rates[labels[effect]] = spontaneous / time
        for cause in self._hidden:
            name = f"?{[labels[effect] for effect in sorted(cause.powers)]}"  # the same in any stretch
            rules += self._hidden_rules(name, cause, models)
            rates[name] = median(cause.occurrences) / time
        return Findings(rules, rates, time)

    def _of_effect(self, model: Intensity, prevention: Prevention | None) -> tuple[list[Finding], float]:
        """Its rules, and how many of its events would have come without any."""
        effect, profiles = model.effect, len(model.profiles)
        preventers, spared = [], np.ones(profiles + len(model.terms))
        if prevention:
            preventers = [each for each in prevention.found if prevents(self._timeline, each, effect)]
            spared = prevention.spared(preventers)
        rules = [self._preventer(preventer, effect) for preventer in preventers]
        spontaneous = float((model.spontaneous / spared[:profiles]).sum())
        supports = self._supports(model)
        for term, share in zip(model.terms, spared[profiles:], strict=True):
            borrowed = max((cause.share(term, effect) for cause in self._hidden), default=0)
            support = 0.0
            if self._is_required(term, effect) or (borrowed < term.support and self._believed(model, term)):
                support = max(supports[term] - borrowed, 0)
                counts = support, term.trials * share, model.loss([term])
                finding = self._finding(term.trigger, effect, _delay(model, term), *counts)
                rules.append(
                    replace(finding, burst=term.bursts(effect) and not self._is_required(term, effect))
                )
            if term.trigger.until == np.inf:
                spontaneous += term.support - (0 if term.bursts(effect) else support)
        spontaneous -= sum(
            median(c.occurrences) * c.power(effect) for c in self._hidden if effect in c.powers
        )
        return rules, max(spontaneous, 0)

    def _supports(self, model: Intensity) -> dict[Term, float]:
        """In a rate, a cause gets credit for part of the burst that its effect sets off."""
        supports = {term: term.support for term in model.terms}
        sharp = [t for t in model.terms if not (t.kernel.decays or t.bursts(model.effect))]
        if sharp and any(term.bursts(model.effect) for term in model.terms):
            supports |= dict(zip(sharp, matched(model, sharp).tolist(), strict=True))
        return supports

    def _is_required(self, term: Term, effect: int) -> bool:
        return any((cause, effect) in self._required for cause in term.trigger.causes)

    def _believed(self, model: Intensity, term: Term) -> bool:
        trigger, effect = term.trigger, model.effect
        if trigger.until < np.inf or _polled(model, term) or _in_step(model, term):
            return False
        if _swell(model, term):
            return False
        if term.kernel.prompt and all((cause, effect) in self._together for cause in trigger.causes):
            return False
        if effect in self._timeline.sets and _same_thing(self._timeline, trigger, effect):
            # A sensor is read again and a state changes back; only a timer makes that a rule.
            low, high = term.kernel.central(1 - 2 * TAIL)
            return effect not in trigger.causes and high <= 4 * low
        return True

    def _finding(self, trigger: Trigger, effect: int, delay: Sequence[float], *counts: float) -> Finding:
        labels, unit = self._timeline.labels, self._timeline.unit
        low, mean, high = (bound * unit for bound in delay)
        support, trials, evidence = counts
        causes = tuple(labels[cause] for cause in trigger.causes)
        finding = Finding(causes, labels[effect], (low, mean, high), support, trials, evidence)
        return replace(finding, within=trigger.within * unit, when=trigger.when)

    def _preventer(self, preventer: Preventer, effect: int) -> Finding:
        low, high = preventer.low + (preventer.low > 0), preventer.high
        counts = preventer.prevented, preventer.prevented / preventer.power, preventer.odds
        finding = self._finding(preventer.trigger, effect, (low, (low + high) / 2, high), *counts)
        return replace(finding, prevents=True)

    def _hidden_rules(
        self, name: str, cause: HiddenCause, models: Mapping[int, Intensity]
    ) -> Iterator[Finding]:
        """They share the evidence of the edges that they replace."""
        trials, evidence = median(cause.occurrences), 0.0
        for effect in cause.powers:
            model = models[effect]
            evidence += model.loss([term for term in model.terms if cause.resembles(term, effect)])
        for effect, delay in sorted(cause.delays().items()):
            counts = trials * cause.power(effect), trials, evidence / len(cause.powers)
            yield replace(self._finding(Trigger(()), effect, delay, *counts), causes=(name,))


def _delay(model: Intensity, term: Term) -> tuple[float, float, float]:
    """The mean between the ends of the central 95%. An exact kernel is wider than the lags in it."""
    kernel = term.kernel
    if kernel.exact and len(lags := model.lags(term.trigger, term.rows, *kernel.core)[2]):
        return (usual := float(np.median(lags))), usual, usual
    low, high = kernel.central(1 - 2 * TAIL)
    return low, kernel.mean, high


def _same_thing(timeline: Timeline, trigger: Trigger, effect: int) -> bool:
    sets = timeline.sets
    return all(sets.get(cause, cause) == sets.get(effect, effect) for cause in trigger.causes)


def _swell(model: Intensity, term: Term) -> bool:
    """Whether the cause merely marks a busy spell: most types are common before it, and the effect is too."""
    timeline, causes = model.timeline, term.trigger.causes
    if model.turbulent or model.effect in causes or not (term.kernel.prompt or term.power < FIRM):
        return False
    times, (low, high) = timeline.time[term.rows], term.kernel.central(0.8)
    before = times - high - 1, times - low
    earlier = count_between(model.times, *before).sum()
    later = count_between(model.times, times + low, times + high + 1).sum()
    if earlier < 0.4 * later or later - earlier > 4 * (later + earlier) ** 0.5:
        return False
    share = len(times) * (high + 1 - low) / timeline.duration
    others = [each for code, each in enumerate(timeline.times) if code not in (*causes, model.effect)]
    lifts = [count_between(each, *before).sum() / (share * len(each)) for each in others]
    return bool(lifts) and bool(np.quantile(lifts, 0.3) > 1.2)


def _in_step(model: Intensity, term: Term) -> bool:
    """Whether cause and effect are just two timers. A true effect follows soon, and shares the jitter."""
    cause, effect = term.trigger.causes[0], model.effect
    theirs, own = (beat(model.timeline.gaps(code)) for code in (cause, effect))
    if cause == effect or not (theirs and own):
        return False
    low, high = term.kernel.central(0.68)
    return term.kernel.mean > min(own[0], theirs[0]) / 3 or (high - low) / 2 > 1.25 * own[1] + 1


def _polled(model: Intensity, term: Term) -> bool:
    """Whether the effect is logged only at the marks of a timer, and the term merely finds those marks."""
    timeline = model.timeline
    spacing = timeline.spacing(model.effect)
    low, high = term.kernel.central(0.9)
    chance = spacing * len(model.times) / timeline.duration
    on_marks = high - low < spacing / 2 and chance < 0.9
    return spacing > 1 and on_marks and term.power < chance + 4 * (chance / term.trials) ** 0.5
