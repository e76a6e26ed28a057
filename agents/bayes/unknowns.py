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
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError, KeyPath
from whyworlds.core.theory import Conclusions, Evidence, Theory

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
                self._require(path, np.where(np.arange(len(priors)) == index, value, middle).tolist())
        self.typical = self._theory(middle.tolist())
        """The theory at the middle of the priors."""

    def opinion(self, evidence: Evidence, now: int) -> Opinion:
        def log_density(points: Floats) -> Floats:
            prior = sum(each.log_density(x) for each, x in zip(self.priors.values(), points.T, strict=True))
            made = [self._permitted(row) for row in self._values(points).tolist()]
            fits = np.full(len(points), -inf)
            if theories := [each for each in made if each]:
                fits[[each is not None for each in made]] = self.cls.log_evidences(theories, evidence, now)
            return np.asarray(prior + fits)

        if (sample := integrate(log_density, self._proposal)) is None:
            why = "No hypothesis can produce this evidence, at any value tried for the unknown parameters."
            return Opinion((Posterior((), {}, why, -inf),), (), ())
        values, weights = self._values(np.vstack(list(sample.points))), sample.weights.ravel()
        order = np.argsort(-weights, kind="stable")
        kept = order[: np.searchsorted(weights[order].cumsum(), 1 - _NEGLIGIBLE) + 1]
        theories = [self._theory(row) for row in values[kept].tolist()]
        shares = weights[kept] / weights[kept].sum()
        (posterior, *others), table = self.cls.average(theories, shares, evidence, now)
        method = f"importance sampling of the parameters at {len(weights):,} points"
        error = _error(sample, kept, table)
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
        return Opinion((posterior, *others), theories, shares.tolist())

    def _values(self, points: Floats) -> Floats:
        return np.column_stack(
            [prior.value(x) for prior, x in zip(self.priors.values(), points.T, strict=True)]
        )

    def _params(self, values: Sequence[float]) -> Theory.Params:
        return validated(
            self.cls.Params, substitute(self.settings, dict(zip(self.priors, values, strict=True)))
        )

    def _theory(self, values: Sequence[float]) -> Theory[Any]:
        return self.cls(self._params(values), self.briefing)

    def _permitted(self, values: Sequence[float]) -> Theory[Any] | None:
        try:
            return self._theory(values)
        except InputError:  # far out in a tail, past the parameter's limits
            return None

    def _require(self, path: KeyPath, values: Sequence[float]) -> None:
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


def _error(sample: Sample, kept: NDArray[np.intp], probabilities: Floats) -> float:
    """The largest standard error among the probabilities, which are known at the points that were kept."""
    table = np.zeros((sample.weights.size, probabilities.shape[1]))
    table[kept] = probabilities
    return max(sample.error(table.reshape(*sample.weights.shape, table.shape[1])), _NEGLIGIBLE)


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
