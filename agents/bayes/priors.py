"""Priors for unknown parameters, each a density over the whole real line and a map from there to a value."""

from collections.abc import Iterator, Mapping
from math import lgamma, log, pi, sqrt
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from whyworlds.core.complaints import validated
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError, KeyPath, require_known
from whyworlds.core.params import Number, Params, Positive

Shape = Annotated[Number, Field(ge=0.05, le=1e9)]


class Prior(Params):
    def value(self, x: Floats) -> Floats:
        return np.exp(np.clip(x, -200, 200))

    def log_density(self, x: Floats) -> Floats:
        raise NotImplementedError

    def bulk(self) -> tuple[float, float]:
        """The centre and scale of a logistic distribution that covers the density, tails and all."""
        raise NotImplementedError

    def extremes(self) -> Floats:
        """A low and a high point, both of which the parameter must be able to take."""
        centre, scale = self.bulk()
        return np.array([centre - 3 * scale, centre + 3 * scale])


class UniformPrior(Prior):
    """`{prior: uniform}`: any value between two bounds is as likely as any other."""

    min: Number = Field(default=0, description="The lowest value.")
    max: Number = Field(default=1, description="The highest value.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min >= self.max:
            raise InputError("min must be below max", "For a known value, write one number.", path=("min",))
        return self

    def value(self, x: Floats) -> Floats:
        return self.min + (self.max - self.min) * _share(x)

    def log_density(self, x: Floats) -> Floats:
        return log_logistic(x)

    def bulk(self) -> tuple[float, float]:
        return 0, 1

    def extremes(self) -> Floats:
        return np.array([-14.0, 14.0])


class LogUniformPrior(UniformPrior):
    """`{prior: loguniform}`: any order of magnitude between two bounds is as likely as any other."""

    min: Positive = Field(description="The lowest value.")
    max: Positive = Field(description="The highest value.")

    def value(self, x: Floats) -> Floats:
        return np.exp(log(self.min) + (log(self.max) - log(self.min)) * _share(x))


class BetaPrior(Prior):
    """`{prior: beta}`: for a probability, with a mean of a / (a + b)."""

    a: Shape = Field(description="Imagined successes.")
    b: Shape = Field(description="Imagined failures.")

    def value(self, x: Floats) -> Floats:
        return _share(x)

    def log_density(self, x: Floats) -> Floats:
        scale = lgamma(self.a + self.b) - lgamma(self.a) - lgamma(self.b)
        return np.asarray(scale - self.a * np.logaddexp(0, -x) - self.b * np.logaddexp(0, x))

    def bulk(self) -> tuple[float, float]:
        return log(self.a / self.b), max(sqrt((1 / self.a + 1 / self.b) / 2), 1 / self.a, 1 / self.b)


class GammaPrior(Prior):
    """`{prior: gamma}`: for a rate, or any other positive number."""

    mean: Positive = Field(description="The expected value.")
    shape: Shape = Field(description="Higher is surer; 1 is exponential.")

    def log_density(self, x: Floats) -> Floats:
        scaled = x + log(self.shape) - log(self.mean)
        return self.shape * scaled - self.value(scaled) - lgamma(self.shape)

    def bulk(self) -> tuple[float, float]:
        return log(self.mean), max(sqrt(0.5 / self.shape), 1 / self.shape)

    def extremes(self) -> Floats:
        factor = 1 + 3 / sqrt(self.shape)
        return np.log([self.mean / factor, self.mean * factor])


class LogNormalPrior(Prior):
    """`{prior: lognormal}`: for a positive number that is known to within some factor."""

    median: Positive = Field(description="The middle value.")
    sigma: Annotated[Number, Field(ge=1e-6, le=20)] = Field(
        description="The standard deviation of the value's logarithm."
    )

    def log_density(self, x: Floats) -> Floats:
        return -(((x - log(self.median)) / self.sigma) ** 2) / 2 - log(self.sigma * sqrt(2 * pi))

    def bulk(self) -> tuple[float, float]:
        return log(self.median), 0.8 * self.sigma


FAMILIES: dict[str, type[Prior]] = {
    "beta": BetaPrior,
    "gamma": GammaPrior,
    "lognormal": LogNormalPrior,
    "loguniform": LogUniformPrior,
    "uniform": UniformPrior,
}


def find_priors(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Prior]]:
    """Every `{prior: FAMILY, ...}` among some parameters, at any depth."""
    if path and isinstance(data, dict) and isinstance(family := data.get("prior"), str):
        require_known(family, FAMILIES, "prior", *path, "prior")
        try:
            prior = validated(FAMILIES[family], {key: data[key] for key in data if key != "prior"})
        except InputError as error:
            raise InputError(error.cause, error.mend, path=(*path, *error.path)) from None
        yield path, prior
    elif isinstance(data, dict | list):
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from find_priors(inner, (*path, key))


def substitute(data: Any, values: Mapping[KeyPath, float]) -> Any:
    """A copy of the parameters with numbers at those places."""
    for path, value in values.items():
        data = _replaced(data, path, value)
    return data


def log_logistic(x: Floats) -> Floats:
    return np.asarray(-np.logaddexp(0, x) - np.logaddexp(0, -x))


def _replaced(data: Any, path: KeyPath, value: float) -> Any:
    if not path:
        return value
    copy = data.copy()
    copy[path[0]] = _replaced(data[path[0]], path[1:], value)
    return copy


def _share(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(x, -200, 200))))
