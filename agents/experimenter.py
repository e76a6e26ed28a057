"""A Bayesian agent that chooses its own interventions, for any theory."""

from collections.abc import Sequence
from itertools import cycle
from math import inf, log
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from whyworlds.agents.bayes import Bayes
from whyworlds.agents.bayes.unknowns import Opinion
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.experiments import Experiment, Experiments
from whyworlds.core.events import TRIAL, Action, Event
from whyworlds.core.params import Count, Probability
from whyworlds.core.theory import Theory, expected_gains, extended
from whyworlds.core.trials import entropy

GRAPH_DRAWS, PARAMETER_DRAWS = 4, 12
"""How many settings of the unknown parameters go into each part of an action's gain."""
_LITTLE, _NOTHING = 1e-3, 1e-12


class Experimenter(Bayes, kind="experimenter"):
    """Does whatever it expects to learn most from, and stops when it is sure enough."""

    class Params(Bayes.Params):
        confidence: Probability = Field(
            default=0.95, description="It stops when its best hypothesis is this probable."
        )
        turns: Annotated[Count, Field(le=1_000_000)] = Field(
            default=1000, description="It stops after this many turns, sure or not."
        )
        strategy: Literal["information", "random"] = Field(
            default="information",
            description="Choose by expected information gain, or, as a baseline, intervene at random.",
        )

    acts = True
    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self.experiments: list[Experiment] = []
        self._last_turn = 0
        self._exhausted = self._unanswered = False

    def observe(self, events: Sequence[Event]) -> None:
        super().observe(events)
        self._unanswered = False

    def believe(self, now: int) -> Sequence[Belief]:
        opinion = self.opinion(now)
        status = self._reason_to_stop(opinion) or "not yet sure"
        return (*opinion.conclusions, Experiments(tuple(self.experiments), self._sure(opinion), status))

    def act(self, now: int) -> Action | None:
        if self._unanswered and not self.theory.timed:  # a silent turn is a trial in which nothing happened
            self.observe([Event(now - 1, self.clock.time(now - 1), TRIAL, given=True)])
        opinion = self.opinion(now - 1)
        period, self._last_turn = now - self._last_turn, now
        if not self._reason_to_stop(opinion):
            action, gain = self._choose(opinion, now, now + period - 1)
            self._exhausted = gain is not None and gain < _NOTHING and not self.theory.timed
            if not self._exhausted:
                self.experiments.append(Experiment(self.clock.time(now), action, gain))
                self._unanswered = True
                return action
        self.done = True
        return None

    def _choose(self, opinion: Opinion, now: int, until: int) -> tuple[Action | None, float | None]:
        actions = self.theory.experiments(self.evidence)
        if self.params.strategy == "random":
            interventions = [action for action in actions if action] or actions
            return interventions[int(self.rng.integers(len(interventions)))], None
        # The chain rule: what is learned of the parameters, and then of the graph, given the parameters.
        theories = self._draw(opinion, GRAPH_DRAWS)
        gains = np.mean(
            [each.gains(self.evidence, actions, now, until, self.rng) for each in theories], axis=0
        )
        if len(opinion.theories) > 1 and (self.theory.curious or gains.max() < _LITTLE):
            gains += self._parameter_gains(self._draw(opinion, PARAMETER_DRAWS), actions, now, until)
        best = int(self.rng.choice(np.flatnonzero(gains >= gains.max() - 1e-9 * abs(gains.max()))))
        return actions[best], max(float(gains[best]), 0.0) / log(2)

    def _draw(self, opinion: Opinion, draws: int) -> Sequence[Theory[Any]]:
        """Settings of the parameters, spread evenly over their posterior."""
        if len(opinion.theories) == 1:
            return opinion.theories
        marks = (np.arange(draws) + self.rng.random()) / draws
        return [opinion.theories[index] for index in np.searchsorted(np.cumsum(opinion.weights)[:-1], marks)]

    def _parameter_gains(
        self, theories: Sequence[Theory[Any]], actions: Sequence[Action | None], now: int, until: int
    ) -> list[float]:
        """How far an outcome, imagined under each of these theories in turn, would tell them apart."""
        weigh, sources = self.theory.log_evidences, cycle(theories)
        before = weigh(theories, self.evidence, now - 1)

        def gain(action: Action | None, luck: np.random.Generator) -> float:
            future = extended(self.evidence, next(sources).imagine(self.evidence, action, now, until, luck))
            if (fits := weigh(theories, future, until) - before).max() == -inf:
                return 0.0
            return log(len(theories)) - float(entropy(np.exp(fits - np.logaddexp.reduce(fits))))

        return expected_gains(gain, actions, self.rng, len(theories))

    def _sure(self, opinion: Opinion) -> bool:
        explained = not opinion.conclusions[0].unexplained
        return explained and self.theory.certainty(opinion.conclusions) >= self.params.confidence

    def _reason_to_stop(self, opinion: Opinion) -> str | None:
        if opinion.conclusions[0].unexplained:
            return "the theory cannot explain the evidence"
        if self._sure(opinion):
            return "sure enough"
        if self._exhausted:
            return "no experiment can tell the remaining hypotheses apart"
        return "out of turns" if len(self.experiments) >= self.params.turns else None
