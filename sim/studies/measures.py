"""How well one model fits: likelihood, BIC, cross-validation, correlation and bootstrap intervals."""

from collections.abc import Callable, Sequence
from math import log
from typing import Any

import numpy as np

from whyworlds.core.delays import Floats
from whyworlds.studies.design import Data, Design
from whyworlds.studies.likelihood import Estimate, Likelihood

_STARTS = 3
_EDGE = 1e-3


def units(data: Data) -> Floats:
    """The counts that each get a fit of their own."""
    return data.counts if data.design.study.by == "participant" else data.counts.sum(axis=0, keepdims=True)


def bic(estimate: Estimate, counts: Floats) -> float:
    return len(estimate.point) * log(max(counts.sum(), 1)) - 2 * estimate.log_likelihood(counts)


def correlation(x: Floats, y: Floats) -> float | None:
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and np.ptp(x) > 1e-12 < np.ptp(y) else None


def measure(
    likelihood: Likelihood, data: Data, rng: np.random.Generator, tick: Callable[[], object]
) -> tuple[dict[str, Any], Floats]:
    """A model's part of the report, and the share of choices that it predicts for each cell and option."""
    design, study, fitted = data.design, data.design.study, []
    for counts in units(data):
        fitted.append((likelihood.maximise(counts, _STARTS if study.by == "pooled" else 1), counts))
        tick()
    expected = sum(
        likelihood.choices(e.log_choices) * counts.sum(axis=1, keepdims=True) for e, counts in fitted
    )
    pooled = data.counts.sum(axis=0)
    totals = np.maximum(pooled.sum(axis=1, keepdims=True), 1)
    predicted, asked = expected / totals, design.on_offer & pooled.any(axis=1, keepdims=True)
    values = np.array([list(estimate.values.values()) for estimate, _ in fitted])
    if study.by == "participant":
        resampled = [rng.choice(values, len(values)).mean(axis=0) for _ in range(study.bootstrap)]
    else:
        resampled = _bootstrap(likelihood, data, fitted[0][0], rng, tick)

    def agreement(group: str | None = None) -> float | None:
        rows = asked & np.array([group in (None, cell.group) for cell in design.cells])[:, None]
        return correlation(predicted[rows], (pooled / totals)[rows])

    report: dict[str, Any] = {
        "parameters": _parameters(
            list(likelihood.observer.ranges), values, resampled, [e for e, _ in fitted]
        ),
        "log_likelihood": sum(estimate.log_likelihood(counts) for estimate, counts in fitted),
        "bic": sum(bic(estimate, counts) for estimate, counts in fitted),
        "cross_validated": _cross_validate(likelihood, data, tick),
        "r": agreement(),
    }
    if groups := sorted({cell.group for cell in design.cells if cell.group}):
        report["r_by_group"] = {group: agreement(group) for group in groups}
    if study.by == "participant":
        report["participants"] = {
            name: {"parameters": e.values, "log_likelihood": e.log_likelihood(counts), "bic": bic(e, counts)}
            for name, (e, counts) in zip(data.participants or (), fitted, strict=True)
        }
    return report, predicted


def steps(data: Data) -> int:
    """How often `measure` calls its `tick`."""
    study = data.design.study
    return len(units(data)) * (1 + len(_folds(data.design))) + study.bootstrap * (study.by == "pooled")


def _parameters(
    names: Sequence[str], values: Floats, resampled: Sequence[Floats], estimates: Sequence[Estimate]
) -> dict[str, dict[str, Any]]:
    parameters: dict[str, dict[str, Any]] = {}
    for index, name in enumerate(names):
        parameters[name] = {"value": float(values[:, index].mean())}
        if resampled:
            low, high = np.quantile([each[index] for each in resampled], [0.025, 0.975]).tolist()
            parameters[name] |= {"min": low, "max": high}
        if all(not _EDGE < estimate.point[index] < 1 - _EDGE for estimate in estimates):
            parameters[name]["at_bound"] = True
    return parameters


def _bootstrap(
    likelihood: Likelihood, data: Data, best: Estimate, rng: np.random.Generator, tick: Callable[[], object]
) -> list[Floats]:
    """Resamples participants where they are known, since one person's answers are not independent."""
    people, pooled = len(data.counts), data.counts.sum(axis=0)
    totals, resampled = pooled.sum(axis=1), []
    for _ in range(data.design.study.bootstrap):
        if people > 1:
            counts = np.tensordot(rng.multinomial(people, np.full(people, 1 / people)), data.counts, 1)
        else:
            counts = rng.multinomial(totals.astype(int), pooled / np.maximum(totals, 1)[:, None]).astype(
                float
            )
        resampled.append(np.array(list(likelihood.climb(counts, best.point).values.values())))
        tick()
    return resampled


def _folds(design: Design) -> list[Floats]:
    """For each fold, 1 in the cells that it holds out. A stimulus's questions stay together."""
    stimuli = sorted({cell.stimulus for cell in design.cells})
    count = min(design.study.folds, len(stimuli))
    if count < 2:
        return []
    order = np.random.default_rng(design.study.seed).permutation(len(stimuli)) % count
    fold_of = dict(zip(stimuli, order, strict=True))
    return [
        np.array([[fold_of[cell.stimulus] == fold] for cell in design.cells], float) for fold in range(count)
    ]


def _cross_validate(likelihood: Likelihood, data: Data, tick: Callable[[], object]) -> float | None:
    """The log-likelihood of each stimulus's judgements, under a fit that did not see them."""
    scores = []
    for held in _folds(data.design):
        for counts in units(data):
            scores.append(likelihood.maximise(counts * (1 - held)).log_likelihood(counts * held))
            tick()
    return sum(scores) if scores else None
