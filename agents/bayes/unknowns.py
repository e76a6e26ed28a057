"""Integrates unknown parameters out of any theory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import hypot, inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.agents.bayes.priors import Prior, substitute
from whyworlds.agents.bayes.quadrature import Proposal, Sample, integrate
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.posterior import Approximation, Estimate, Hypothesis, Posterior
from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError, KeyPath
from whyworlds.core.theory import Conclusions, Evidence, Theory
from whyworlds.core.trials import Floats

MAX_UNKNOWNS = 8
_NEGLIGIBLE = 1e-5
"""The weight of the points at which no posterior is worked out."""


class Opinion(NamedTuple):
    """What an agent concludes, and behind it a weighted theory for each setting of the parameters."""

    conclusions: Conclusions
    theories: Sequence[Theory[Any]]
    weights: Sequence[float]


class Unknowns:
    """A theory whose `settings` have a prior at each of some places."""

    def __init__(
        self, cls: type[Theory[Any]], settings: Any, priors: Mapping[KeyPath, Prior], briefing: Briefing
    ) -> None:
        if len(priors) > MAX_UNKNOWNS:
            raise InputError(
                f"{len(priors)} parameters are unknown", f"Give numbers to all but {MAX_UNKNOWNS} of them."
            )
        self.cls, self.settings, self.priors, self.briefing = cls, settings, priors, briefing
        centre, scales = np.array([prior.bulk() for prior in priors.values()], float).T
        self._proposal = Proposal(centre, np.diag(scales))
        middle = self._values(centre[None])[0]
        for index, (path, prior) in enumerate(priors.items()):
            for value in prior.value(prior.extremes()):
                self._require(path, np.where(np.arange(len(priors)) == index, value, middle))
        self.typical = self._theory(middle)
        """The theory at the middle of the priors."""

    def opinion(self, evidence: Evidence, now: int) -> Opinion:
        def log_density(points: Floats) -> Floats:
            prior = sum(each.log_density(x) for each, x in zip(self.priors.values(), points.T, strict=True))
            fits = [self._log_evidence(row, evidence, now) for row in self._values(points)]
            return np.asarray(prior + np.array(fits))

        if (sample := integrate(log_density, self._proposal)) is None:
            why = "No hypothesis can produce this evidence, at any value tried for the unknown parameters."
            return Opinion((Posterior((), {}, why, -inf),), (), ())
        values, weights = self._values(np.vstack(list(sample.points))), sample.weights.ravel()
        order = np.argsort(-weights, kind="stable")
        kept = order[: np.searchsorted(weights[order].cumsum(), 1 - _NEGLIGIBLE) + 1]
        theories, shares = (
            [self._theory(row) for row in values[kept]],
            (weights[kept] / weights[kept].sum()).tolist(),
        )
        parts = [theory.infer(evidence, now) for theory in theories]
        posterior, *others = (type(same[0]).mixture(same, shares) for same in zip(*parts, strict=True))
        method, error = (
            f"importance sampling of the parameters at {len(weights):,} points",
            _error(sample, kept, parts),
        )
        if inner := posterior.approximation:
            method, error = f"{inner.method}, and {method}", hypot(error, inner.error)
        posterior = replace(
            posterior,
            hypotheses=[_marginal(each, sample.log_integral) for each in posterior.hypotheses],
            log_evidence=sample.log_integral,
            approximation=Approximation(method, error),
            parameters={
                ".".join(map(str, path)): _estimate(column, weights)
                for path, column in zip(self.priors, values.T, strict=True)
            },
        )
        return Opinion((posterior, *others), theories, shares)

    def _values(self, points: Floats) -> Floats:
        return np.column_stack(
            [prior.value(x) for prior, x in zip(self.priors.values(), points.T, strict=True)]
        )

    def _params(self, values: Floats) -> Theory.Params:
        numbers = dict(zip(self.priors, values.tolist(), strict=True))
        return validated(self.cls.Params, substitute(self.settings, numbers))

    def _theory(self, values: Floats) -> Theory[Any]:
        return self.cls(self._params(values), self.briefing)

    def _log_evidence(self, values: Floats, evidence: Evidence, now: int) -> float:
        try:
            theory = self._theory(values)
        except InputError:  # far out in a tail, past the parameter's limits
            return -inf
        return theory.log_evidence(evidence, now)

    def _require(self, path: KeyPath, values: Floats) -> None:
        try:
            self._params(values)
        except InputError as error:
            if error.path != path or error.cause.startswith("unknown key"):
                raise
            raise InputError(
                f"this prior does not suit the parameter: {error.cause}",
                "Give it a number, or a prior over values that it can take (beta, for a probability).",
                path=path,
            ) from None


def _error(sample: Sample, kept: NDArray[np.intp], parts: Sequence[Conclusions]) -> float:
    """The largest standard error among the probabilities."""
    statements = [
        {(place, key): p for place, belief in enumerate(part) for key, p in belief.probabilities().items()}
        for part in parts
    ]
    keys = list({key: None for each in statements for key in each})
    table = np.zeros((sample.weights.size, len(keys)))
    table[kept] = [[each.get(key, 0.0) for key in keys] for each in statements]
    return max(sample.error(table.reshape(*sample.weights.shape, len(keys))), _NEGLIGIBLE)


def _marginal(hypothesis: Hypothesis, log_evidence: float) -> Hypothesis:
    """With its likelihood averaged over the parameters' prior, from Bayes' rule read backwards."""
    probability, prior = hypothesis.probability, hypothesis.prior
    fit = (log(probability / prior) + log_evidence if probability else -inf) if prior else None
    return hypothesis._replace(log_likelihood=fit)


def _estimate(values: Floats, weights: Floats) -> Estimate:
    mean, order = float(weights @ values), values.argsort()
    low, high = np.interp(
        [0.025, 0.975], weights[order].cumsum() - weights[order] / 2, values[order]
    ).tolist()
    return Estimate(mean, float(weights @ (values - mean) ** 2) ** 0.5, low, high)
