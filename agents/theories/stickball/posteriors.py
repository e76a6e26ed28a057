"""The posterior over machines, in three ways: by listing them, by summing over them, or by sampling."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from math import exp, inf, log
from typing import Any

import numpy as np

from whyworlds.agents.theories.stickball import graphs
from whyworlds.agents.theories.stickball.likelihood import IMPOSSIBLE
from whyworlds.agents.theories.stickball.sampling import PENALTY, Gibbs
from whyworlds.agents.theories.stickball.search import Search
from whyworlds.agents.theories.stickball.sums import Sums
from whyworlds.core.beliefs.posterior import Approximation, Hypothesis, Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.machines import Machine, count
from whyworlds.core.world import Edge

CHAINS, SWEEPS = 8, 100


class Inference:
    """A machine weighs its likelihood, over delta for each common cause. `total` is the log of their sum."""

    total: float

    def __init__(self, balls: tuple[str, ...], delta: float) -> None:
        self.balls, self.log_delta = balls, log(delta)
        self.log_priors = graphs.log_prior_total(len(balls), delta)

    def log_likelihood(self, machine: Machine) -> float:
        raise NotImplementedError

    def marginals(self) -> Floats:
        raise NotImplementedError

    def best(self, top: int) -> Sequence[Hypothesis]:
        raise NotImplementedError

    def posterior(self, top: int) -> Posterior:
        (ordered, unordered), total = graphs.links(self.balls), count(len(self.balls))
        marginals = np.minimum(self.marginals(), 1).tolist()
        return Posterior(
            self.best(top),
            dict(zip(ordered, marginals, strict=False)),
            log_evidence=self.log_evidence,
            common_causes=dict(zip(unordered, marginals[len(ordered) :], strict=True)),
            count=total if total > top else None,
            weigh=self.weigh,
            approximation=self.approximation,
            acyclic=True,
        )

    @property
    def log_evidence(self) -> float | None:
        return self.total - self.log_priors

    @property
    def approximation(self) -> Approximation | None:
        return None

    def weigh(self, edges: Sequence[Edge]) -> Hypothesis | None:
        machine = graphs.recognise(tuple(edges), self.balls)
        return None if machine is None else self.hypothesis(machine)

    def hypothesis(self, machine: Machine) -> Hypothesis:
        fit, handicap = self.log_likelihood(machine), self.log_delta * graphs.common_causes(machine)
        probability, prior = exp(min(fit - handicap - self.total, 0)), exp(-handicap - self.log_priors)
        return Hypothesis(*graphs.describe(machine, self.balls), probability, prior, fit)


class Listed(Inference):
    """Runs after every trial of every small run, so each call to numpy here has been counted."""

    def __init__(self, balls: tuple[str, ...], delta: float, factors: Floats) -> None:
        super().__init__(balls, delta)
        self.space, self._delta = graphs.space(len(balls)), delta
        self._fits = weights = self.space.factors.dot(factors)
        if self.log_delta:
            weights = weights - self.log_delta * self.space.common_causes
        peak = weights.item(weights.argmax())
        self._relative = weights - peak
        shares = np.exp(self._relative)
        self.probabilities: Floats = shares / (scale := np.add.reduce(shares))
        self.total = peak + log(scale) if peak > IMPOSSIBLE else -inf

    def log_likelihood(self, machine: Machine) -> float:
        fit: float = self._fits.item(self.space.rows[machine])
        return fit if fit > IMPOSSIBLE else -inf

    def marginals(self) -> Floats:
        return np.asarray(self.probabilities.dot(self.space.links))

    def best(self, top: int) -> Sequence[Hypothesis]:
        # Rounded, so that exact ties keep the order in which the theory generates them.
        rows = np.rint(self._relative * -1e9).argsort(kind="stable")[:top]
        known, new = graphs.catalogue(self.balls, self._delta), tuple.__new__
        return [
            new(Hypothesis, (name, edges, probability, prior, fit if fit > IMPOSSIBLE else -inf))
            for (name, edges, prior), probability, fit in zip(
                map(known.__getitem__, rows.tolist()),
                self.probabilities[rows].tolist(),
                self._fits[rows].tolist(),
                strict=True,
            )
        ]


class Summed(Inference):
    def __init__(self, balls: tuple[str, ...], delta: float, factors: Floats) -> None:
        super().__init__(balls, delta)
        edges, self._groups = np.split(np.where(factors > IMPOSSIBLE, factors, -inf), [len(balls) ** 2])
        self._edges = edges.reshape(len(balls), -1)
        common = np.bitwise_count(np.arange(len(self._groups))) > 1
        self._sums = Sums(self._edges, self._groups - self.log_delta * common)
        self.total = self._sums.total

    def log_likelihood(self, machine: Machine) -> float:
        edges = sum(self._edges.item(cause, ball) for ball, cause in enumerate(machine) if cause >= 0)
        return float(edges + sum(map(self._groups.item, graphs.groups_of(machine))))

    def marginals(self) -> Floats:
        return self._sums.marginals()

    def machines(self, top: int) -> list[Machine]:
        return list(islice(Search(self._edges, self._sums.groups), top))

    def best(self, top: int) -> Sequence[Hypothesis]:
        return Deferred(lambda: [self.hypothesis(machine) for machine in self.machines(top)])


class Sampled(Inference):
    """Errors come from the spread between independent chains."""

    def __init__(self, balls: tuple[str, ...], delta: float, gibbs: Gibbs) -> None:
        super().__init__(balls, delta)
        self._gibbs, rng = gibbs, np.random.default_rng(0)
        chains = (gibbs.chain(SWEEPS, rng) for _ in range(CHAINS))
        self._chains = [
            kept for drawn in chains if (kept := [m for m in drawn if self.log_likelihood(m) > -inf])
        ]
        self.visits = Counter(chain(*self._chains))
        self._weights = {
            m: self.log_likelihood(m) - self.log_delta * graphs.common_causes(m) for m in self.visits
        }
        # Capture and recapture: the visited machines hold as much of the posterior as one chain's draws
        # have in common with the other chains'.
        finders = Counter(chain(*map(set, self._chains)))
        self._overlaps = [np.mean([finders[m] > 1 for m in drawn]) for drawn in self._chains]
        visited = float(np.logaddexp.reduce([*self._weights.values()], initial=-inf))
        self.total = (
            visited - log(np.mean(self._overlaps)) if any(self._overlaps) else inf if finders else -inf
        )

    @cached_property
    def _means(self) -> Floats:
        return np.array([graphs.links_of(drawn).mean(axis=0) for drawn in self._chains])

    @property
    def log_evidence(self) -> float | None:
        return None if self.visits else -inf

    @property
    def approximation(self) -> Approximation | None:
        spread = np.column_stack([self._means, self._overlaps]).std(axis=0).max()
        error = spread / (len(self._chains) - 1) ** 0.5 if len(self._chains) > 1 else 0.5
        draws = self.visits.total()
        return Approximation(f"Gibbs sampling of {draws} machines", max(float(error), 1 / draws))

    def log_likelihood(self, machine: Machine) -> float:
        fit = self._gibbs.log_likelihood(machine)
        return fit if fit > PENALTY * 1e-4 else -inf

    def marginals(self) -> Floats:
        return np.asarray(self._means.mean(axis=0))

    def best(self, top: int) -> Sequence[Hypothesis]:
        return [self.hypothesis(m) for m in sorted(self._weights, key=lambda m: -self._weights[m])[:top]]


@dataclass
class Deferred(Sequence[Hypothesis]):
    """A list that is made when it is first read: most parts of a mixture are never asked for theirs."""

    make: Callable[[], list[Hypothesis]]

    @cached_property
    def _made(self) -> list[Hypothesis]:
        return self.make()

    def __getitem__(self, index: Any) -> Any:
        return self._made[index]

    def __len__(self) -> int:
        return len(self._made)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._made == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._made,)
