"""Simulated participants, and whether a study's design can recover their parameters and their model."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError, require_known
from whyworlds.studies.design import Data
from whyworlds.studies.likelihood import Likelihood
from whyworlds.studies.measures import bic, correlation, units
from whyworlds.studies.observers import TEMPERATURE
from whyworlds.studies.study import Simulated


def simulate(asked: Simulated, models: Mapping[str, Likelihood], rng: np.random.Generator) -> Data:
    require_known(asked.model, models, "model", "model")
    model = models[asked.model]
    for name in asked.parameters:
        require_known(name, model.observer.ranges, "free parameter", "parameters", name)
    for name, (low, high) in model.observer.ranges.items():
        if not low <= asked.parameters.get(name, np.nan) <= high:
            raise InputError(
                f"'{name}' needs a value", f"Give one from {low} to {high}.", path=("parameters", name)
            )
    totals = np.full((asked.participants, len(model.design.cells)), asked.repeats)
    counts = _answer(model, asked.parameters, totals, rng)
    return Data(model.design, counts, [str(index + 1) for index in range(asked.participants)])


def recover(
    name: str,
    temperature: float | None,
    models: Mapping[str, Likelihood],
    data: Data,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> dict[str, Any]:
    """Draw a model's parameters from their ranges, answer as noisily as the real participants, and refit."""
    model, true, found, winners = models[name], [], [], Counter(dict.fromkeys(models, 0))
    sizes = units(data).sum(axis=2).astype(int)
    for _ in range(repeats := data.design.study.recovery):
        values = model.observer.values(rng.random(len(model.observer.ranges)))
        values |= {} if temperature is None else {TEMPERATURE: temperature}
        counts = _answer(model, values, rng.choice(sizes), rng)
        estimates = {other: models[other].maximise(counts) for other in models}
        winners[
            min(models, key={other: bic(each, counts) for other, each in estimates.items()}.__getitem__)
        ] += 1
        true.append(list(values.values()))
        found.append(list(estimates[name].values.values()))
        tick()
    return {
        "best_by_bic": {other: wins / repeats for other, wins in winners.items()},
        "parameters": {
            parameter: {"r": correlation(a, b), "rmse": float(np.sqrt(np.mean((a - b) ** 2)))}
            for parameter, a, b in zip(
                model.observer.ranges, np.array(true).T, np.array(found).T, strict=True
            )
        },
    }


def _answer(model: Likelihood, values: Mapping[str, float], totals: Any, rng: np.random.Generator) -> Floats:
    # numpy gives any rounding error to the last option, so the padding goes first.
    choices = model.choices(model.log_choices(values))[:, ::-1]
    return rng.multinomial(totals, choices)[..., ::-1].astype(float)
