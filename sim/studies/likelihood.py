"""The softmax likelihood of a model's choices, and its maximum."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import log_softmax, xlogy

from whyworlds.core.delays import Floats
from whyworlds.studies.design import Design
from whyworlds.studies.observers import TEMPERATURE, Observer

_FLOOR = 1e-12
"""Under a softmax of logarithms, no answer is less likely than this, or one slip would sink a model."""
_TEMPERATURES = 9


class Estimate(NamedTuple):
    point: Floats
    values: dict[str, float]
    log_choices: Floats
    """The log probability of choosing each option in each cell."""

    def log_likelihood(self, counts: Floats) -> float:
        return float(np.vdot(counts, self.log_choices))


class Likelihood:
    def __init__(self, observer: Observer, design: Design) -> None:
        self.observer, self.design = observer, design
        self._beliefs = lru_cache(maxsize=256)(lambda free: design.beliefs(observer.answers(free)))

    def log_choices(self, values: Mapping[str, float]) -> Floats:
        candidate, on_offer = self.observer.candidate, self.design.on_offer
        beliefs = self._beliefs(self.observer.free(values))
        appeal = beliefs if candidate.softmax == "probability" else np.log(np.maximum(beliefs, _FLOOR))
        temperature = values.get(TEMPERATURE, candidate.temperature)
        return np.where(on_offer, log_softmax(np.where(on_offer, appeal / temperature, -np.inf), axis=1), 0)

    def at(self, point: Floats) -> Estimate:
        values = self.observer.values(point)
        return Estimate(point, values, self.log_choices(values))

    def choices(self, log_choices: Floats) -> Floats:
        return np.where(self.design.on_offer, np.exp(log_choices), 0)

    def maximise(self, counts: Floats, starts: int = 1) -> Estimate:
        """The best of the climbs from the most promising points of a coarse survey."""
        promising = sorted(self._survey, key=lambda estimate: -estimate.log_likelihood(counts))[:starts]
        return max(
            (self.climb(counts, each.point) for each in promising), key=lambda e: e.log_likelihood(counts)
        )

    def climb(self, counts: Floats, start: Floats) -> Estimate:
        """Least squares on deviance residuals is maximum likelihood, and needs few runs of the observer."""
        if not len(start):
            return self.at(start)
        totals = counts.sum(axis=1, keepdims=True)
        saturated = xlogy(counts, counts / np.maximum(totals, 1))

        def residuals(shifted: Floats) -> Floats:
            log_choices = self.at(shifted - 1).log_choices
            excess = counts - totals * self.choices(log_choices)
            deviance = 2 * (saturated - counts * log_choices - excess)
            return np.asarray(np.sign(excess) * np.sqrt(np.maximum(deviance, 0))).ravel()

        # The cube is shifted to [1, 2], because scipy's differences are relative to the point.
        found = least_squares(
            residuals,
            start + 1,
            bounds=(1, 2),
            diff_step=np.full(len(start), 1e-5),
            ftol=1e-7,
            xtol=1e-6,
            max_nfev=100,
        )
        return self.at(found.x - 1)

    @cached_property
    def _survey(self) -> list[Estimate]:
        from scipy.stats.qmc import Sobol

        free = len(self.observer.candidate.fit)
        size = min(3 + free, 7)
        points = Sobol(free, scramble=False).random_base2(size) + 0.5 / 2**size if free else np.empty((1, 0))
        fitted = TEMPERATURE in self.observer.ranges
        temperatures = (
            (np.arange(_TEMPERATURES)[:, None] + 0.5) / _TEMPERATURES if fitted else np.empty((1, 0))
        )
        return [
            self.at(np.concatenate([point, temperature])) for point in points for temperature in temperatures
        ]
