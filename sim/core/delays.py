"""Delay laws, shared by the worlds that draw from them and the theories that reason about them."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from whyworlds.core.errors import InputError
from whyworlds.core.params import NonNegative, Params, Positive

Floats = NDArray[np.float64]
TAIL = 0.025
"""The share of delays below `min`, and above `max`."""


class Law(Params):
    """A family of delays that scipy knows; it is imported only when a density is asked for."""

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        raise NotImplementedError

    def distribution(self) -> Any:
        raise NotImplementedError

    def cdf(self, delay: ArrayLike) -> Floats:
        return np.asarray(self.distribution().cdf(delay))

    def logpdf(self, delay: ArrayLike) -> Floats:
        return np.asarray(self.distribution().logpdf(delay))

    def summary(self) -> tuple[float, float, float]:
        law = self.distribution()
        return float(law.ppf(TAIL)), float(law.mean()), float(law.ppf(1 - TAIL))


def _stats() -> Any:
    from scipy import stats

    return stats


class Gamma(Law):
    mean: Positive
    shape: Positive = Field(le=1e12, description="Higher is more regular; 1 is exponential.")

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return rng.gamma(self.shape, self.mean / self.shape, size)

    # These sit in theories' inner loops, where scipy.stats is too slow to import and to call.
    def cdf(self, delay: ArrayLike) -> Floats:
        from scipy.special import gammainc

        return np.asarray(gammainc(self.shape, np.maximum(delay, 0) * (self.shape / self.mean)))

    def logpdf(self, delay: ArrayLike) -> Floats:
        from scipy.special import xlogy

        rate, x = self.shape / self.mean, np.asarray(delay, float)
        density = (
            xlogy(self.shape - 1, np.abs(x) * rate) - rate * x + math.log(rate) - math.lgamma(self.shape)
        )
        return np.where(x >= 0, density, -np.inf)

    def summary(self) -> tuple[float, float, float]:
        from scipy.special import gammaincinv

        low, high = gammaincinv(self.shape, np.array([TAIL, 1 - TAIL])) * self.mean / self.shape
        return float(low), self.mean, float(high)


class Exponential(Law):
    mean: Positive

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return rng.exponential(self.mean, size)

    def distribution(self) -> Any:
        return _stats().expon(scale=self.mean)


class Uniform(Law):
    min: NonNegative
    max: Positive

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min >= self.max:
            raise InputError("min must be below max", "For a fixed delay, write one number.", path=("min",))
        return self

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return rng.uniform(self.min, self.max, size)

    def distribution(self) -> Any:
        return _stats().uniform(self.min, self.max - self.min)


class LogNormal(Law):
    mean: Positive
    sigma: Positive = Field(description="The standard deviation of the delay's logarithm.")

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return rng.lognormal(math.log(self.mean) - self.sigma**2 / 2, self.sigma, size)

    def distribution(self) -> Any:
        return _stats().lognorm(self.sigma, scale=self.mean * math.exp(-(self.sigma**2) / 2))


class Span(Law):
    """What a learner reports, as a law: the most even spread from `min` to `max` that has this mean."""

    min: float
    mean: float
    max: float

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """The distribution function at 66 delays: an exponential tilt, and a short tail on either side."""
        width, edges = self.max - self.min, np.linspace(0, 1, 64)
        if not width:
            return np.full(2, self.min), np.array([0.0, 1.0])
        middles = (edges[1:] + edges[:-1]) / 2
        target = ((self.mean - self.min) / width - TAIL) / (1 - 2 * TAIL)
        low, high = -200.0, 200.0
        for _ in range(30):
            weights = np.exp((tilt := (low + high) / 2) * middles)
            low, high = (tilt, high) if middles @ weights < target * weights.sum() else (low, tilt)
        inside = TAIL + (1 - 2 * TAIL) * np.cumsum(weights) / weights.sum()
        tail = width * TAIL
        delays = np.concatenate(
            [[self.min - min(tail, self.min)], self.min + width * edges, [self.max + tail]]
        )
        return delays, np.concatenate([[0, TAIL], inside, [1]])

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        delays, shares = self._knots
        return np.interp(rng.random(size), shares, delays)

    def cdf(self, delay: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(delay, float), *self._knots))

    def logpdf(self, delay: ArrayLike) -> Floats:
        delays, shares = self._knots
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = np.log(np.concatenate([[0], np.diff(shares) / np.diff(delays), [0]]))
        return np.asarray(steps[np.searchsorted(delays, np.asarray(delay, float), "right")])

    def summary(self) -> tuple[float, float, float]:
        return self.min, self.mean, self.max


class Delay(Params):
    """A number, the bounds of the central 95% as `{min, mean, max}`, or one named distribution."""

    min: NonNegative | None = None
    mean: NonNegative | None = None
    max: NonNegative | None = None
    gamma: Gamma | None = None
    exponential: Exponential | None = None
    uniform: Uniform | None = None
    lognormal: LogNormal | None = None

    @classmethod
    def fixed(cls, delay: float) -> "Delay":
        return cls(min=delay, mean=delay, max=delay)

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        if isinstance(value, dict | Delay):
            return value
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise InputError(
                f"a delay must be a finite number, zero or more, but is {value!r}",
                "Write 2, {min: 1, max: 3} or {gamma: {mean: 2, shape: 10}}.",
            )
        return {"min": value, "mean": value, "max": value}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        bounds = [bound for bound in (self.min, self.mean, self.max) if bound is not None]
        if len(self._named()) + bool(bounds) != 1 or (self.min is None) != (self.max is None):
            raise InputError("a delay needs exactly one form", "Give min and max, or one distribution.")
        if bounds != sorted(bounds):
            raise InputError("a delay needs min <= mean <= max", "Put the three in that order.")
        return self

    def _named(self) -> list[Law]:
        return [law for law in (self.gamma, self.exponential, self.uniform, self.lognormal) if law]

    @cached_property
    def law(self) -> Law:
        if named := self._named():
            return named[0]
        low, high = (self.mean or 0,) * 2 if self.min is None or self.max is None else (self.min, self.max)
        return Span(min=low, mean=(low + high) / 2 if self.mean is None else self.mean, max=high)

    @cached_property
    def summary(self) -> tuple[float, float, float]:
        """The 2.5% point, the mean and the 97.5% point."""
        return self.law.summary()

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.law, Span) and self.law.min == self.law.max
