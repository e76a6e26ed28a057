"""The constraint-based baseline: test for dependence, then deduce which structures remain.

It knows nothing of how causes work. The skeleton is that of the stable PC algorithm. Interventions and
colliders orient it, and a dependence that runs in neither direction is put down to a hidden cause.
"""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs.constraints import ChiSquared, Constraints, Relation
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import Event
from whyworlds.core.params import Count, NonNegative, Probability
from whyworlds.core.trials import Flags, Trials, tabulate

MAX_VARIABLES = 30
Pair = frozenset[int]


class Constraint(Agent, kind="constraint"):
    """Pearson's chi-squared tests on discrete trials, and deduction from their results."""

    class Params(Agent.Params):
        level: Probability = Field(default=0.05, description="The significance level of each test.")
        min_expected: NonNegative = Field(
            default=1, description="A table is tested only if each cell's expected count is at least this."
        )
        depth: Annotated[Count, Field(le=3)] = Field(
            default=2, description="The most variables that a test holds fixed."
        )

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self.trials = Trials(names=briefing.description.laws.get("balls", ()))
        self._check_size()

    def observe(self, events: Sequence[Event]) -> None:
        self.trials.observe(events)
        self._check_size()

    def believe(self, now: int) -> Sequence[Constraints]:
        return [Deduction(self.trials, self.params).constraints()]

    def _check_size(self) -> None:
        if len(self.trials.names) > MAX_VARIABLES:
            raise InputError(
                f"the constraint agent takes up to {MAX_VARIABLES} kinds of event, and there are more",
                "Use fewer, or the statistical agent.",
            )


class Deduction:
    def __init__(self, trials: Trials, params: Constraint.Params) -> None:
        self.params, self.names = params, sorted(trials.names)
        self.happened, self.forced, self.times = tabulate(trials.counts, self.names)
        self.variables = range(len(self.names))
        # Trials with different interventions come from different distributions, so they are kept apart.
        regimes: dict[object, int] = {}
        keys = ((trial.forced, trial.forced & trial.happened) for trial in trials.counts)
        self.regimes = np.array([regimes.setdefault(key, len(regimes)) for key in keys], np.int64)
        self.tests: dict[object, ChiSquared] = {}
        self.adjacent: set[Pair] = set()
        self.separators: dict[Pair, tuple[int, ...]] = {}

    def constraints(self) -> Constraints:
        self._skeleton()
        effects = {(a, b): self._effect(a, b) for a, b in permutations(self.variables, 2)}
        for (a, b), separator in self.separators.items():
            for c in self._neighbours(a) & self._neighbours(b) - set(separator):  # a collider causes neither
                effects |= {(c, end): 1.0 for end in (a, b) if effects[c, end] is None}
        relations = {
            (self.names[a], self.names[b]): self._relations(frozenset((a, b)), effects[a, b], effects[b, a])
            for a, b in combinations(self.variables, 2)
        }
        return Constraints(relations, list(self.tests.values()))

    def _skeleton(self) -> None:
        for a, b in combinations(self.variables, 2):
            if (p := self._dependence(a, b, ())) is not None and p < self.params.level:
                self.adjacent.add(frozenset((a, b)))
            elif p is not None:
                self.separators[frozenset((a, b))] = ()
        for size in range(1, self.params.depth + 1):
            neighbours = [self._neighbours(each) for each in self.variables]
            for a, b in sorted(map(sorted, self.adjacent)):
                choices = {
                    given for end in (a, b) for given in combinations(sorted(neighbours[end] - {a, b}), size)
                }
                for given in sorted(choices):
                    if (p := self._dependence(a, b, given)) is not None and p >= self.params.level:
                        self.adjacent.remove(frozenset((a, b)))
                        self.separators[frozenset((a, b))] = given
                        break

    def _neighbours(self, variable: int) -> set[int]:
        return {other for other in self.variables if frozenset((variable, other)) in self.adjacent}

    def _relations(self, pair: Pair, forward: float | None, backward: float | None) -> list[Relation]:
        """What is left open, given the p-value of an effect in each direction."""
        if pair in self.separators:
            return ["unlinked"]
        directions: dict[Relation, float | None] = {"forward": forward, "backward": backward}
        if shown := [(p, way) for way, p in directions.items() if p is not None and p < self.params.level]:
            return [min(shown)[1]]
        left: list[Relation] = ["common cause"] if pair in self.adjacent else ["unlinked", "common cause"]
        return left + [way for way, p in directions.items() if p is None]

    def _dependence(self, a: int, b: int, given: tuple[int, ...]) -> float | None:
        """The p-value of an association, in the trials that force neither."""
        rows = ~self.forced[:, a] & ~self.forced[:, b]
        x, y, held = self.happened[rows, a], self.happened[rows, b], self.happened[:, given][rows]
        if any((column == end).all() for column in held.T for end in (x, y)):
            return None  # a copy of either variable would hide any link
        strata = self.regimes[rows] << len(given) | held @ (1 << np.arange(len(given)))
        question = f"{self.names[b]} on {self.names[a]}"
        question += f" given {', '.join(self.names[each] for each in given)}" if given else ""
        test = self._pearson(question, x, y, strata, self.times[rows], explained=bool(given))
        self.tests[a, b] = test  # the last one for each pair
        return test.p

    def _effect(self, a: int, b: int) -> float | None:
        """The p-value of a difference in b between plain observations and trials that force a alone."""
        lifted = self.forced[:, a] & self.happened[:, a]
        if frozenset((a, b)) in self.separators or not lifted.any():
            return None
        rows = self.forced.sum(axis=1) == lifted
        question, together = f"{self.names[b]} on do({self.names[a]})", np.zeros(rows.sum(), int)
        test = self._pearson(question, lifted[rows], self.happened[rows, b], together, self.times[rows])
        self.tests["do", a, b] = test
        return test.p

    def _pearson(
        self,
        question: str,
        x: Flags,
        y: Flags,
        strata: NDArray[np.int64],
        times: Floats,
        explained: bool = False,
    ) -> ChiSquared:
        """Summed over the strata whose tables are full enough.

        With `explained`, a variable that is constant within each stratum counts as independent of the other.
        """
        cells = 4 * (strata.max(initial=0) + 1)
        tables = np.bincount(4 * strata + 2 * x + y, times, cells).reshape(-1, 2, 2)
        totals = tables.sum(axis=(1, 2), keepdims=True)
        expected = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True) / totals.clip(1)
        least = expected.min(axis=(1, 2))
        full = (least > 0) & (least >= self.params.min_expected)
        statistic, freedom = float(((tables - expected)[full] ** 2 / expected[full]).sum()), int(full.sum())
        p = 1.0 if explained and not least.any() else None
        if freedom:
            from scipy.special import chdtrc

            p = float(chdtrc(freedom, statistic))
        return ChiSquared(question, int(times.sum()), statistic, freedom, p)
