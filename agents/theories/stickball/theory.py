"""The theory of the stick-ball machine, after Griffiths, Baraff and Tenenbaum."""

from collections.abc import Iterator, Sequence
from math import exp, inf
from typing import Annotated

import numpy as np
from pydantic import Field

from whyworlds.agents.theories.stickball import graphs
from whyworlds.agents.theories.stickball.experiments import chances, exact_gain, simulated_gain
from whyworlds.agents.theories.stickball.likelihood import Patterns
from whyworlds.agents.theories.stickball.posteriors import Inference, Listed, Sampled, Summed
from whyworlds.agents.theories.stickball.sampling import Gibbs
from whyworlds.agents.theories.stickball.tally import Tally, weighted_terms
from whyworlds.core import machines
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.machines import Machine
from whyworlds.core.params import Count, Number, Probability
from whyworlds.core.seeds import one_by_one
from whyworlds.core.theory import Conclusions
from whyworlds.core.trials import Graph, Trial, Trials, TrialTheory

LISTED, SUMMED, SAMPLED = 5, 14, 60
"""The most balls for each way of finding the posterior."""
FEW, SHORTLIST = 250, 20
"""By default up to `FEW` hypotheses are all reported, and of more only a shortlist."""
RIVALS = 64
"""How many machines stand for the posterior in choosing a lift, where not all are listed."""

Weight = Annotated[Number, Field(ge=0, le=1000)]


class Stickball(TrialTheory, kind="stickball"):
    """Every ball has one cause; hidden causes move by chance; a moving cause usually moves its effect."""

    class Params(TrialTheory.Params):
        balls: machines.Balls | None = Field(
            default=None,
            description="Their names, or how many; by default the world's balls, or else its actions. Any "
            "other that is seen to move joins them.",
        )
        alpha: Probability = Field(
            default=machines.ALPHA, description="The chance that a hidden cause moves in a trial."
        )
        beta: Probability = Field(
            default=machines.BETA, description="The chance that a moving cause moves its effect."
        )
        gamma: Weight = Field(default=1, description="An intervention's likelihood is raised to this power.")
        observation_weight: Weight = Field(
            default=1, description="An observation's likelihood is raised to this power."
        )
        delta: Annotated[Number, Field(ge=1e-6, le=1e6)] = Field(
            default=1, description="A graph's prior is divided by this for each hidden common cause."
        )
        top: Annotated[Count, Field(ge=1, le=40_000)] | None = Field(
            default=None,
            description=f"How many hypotheses to report. By default all, up to four balls; then {SHORTLIST}.",
        )

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        self.balls = _at_most(SAMPLED, tuple(params.balls or briefing.description.actions))
        self._weights = params.observation_weight, params.gamma

    def hypotheses(self) -> Iterator[Graph]:
        for machine in graphs.generate(len(self.balls)):
            yield Graph(
                *graphs.describe(machine, self.balls), self.params.delta ** -graphs.common_causes(machine)
            )

    def likelihood(self, graph: Graph, trial: Trial) -> float:
        machine = graphs.recognise(tuple(graph.edges), self.balls)
        moved, forced, _ = Patterns.of({trial: 1}, self.balls)
        return chances([machine], moved, forced, self.params.alpha, self.params.beta).item() if machine else 0

    def evidence(self) -> Tally:
        return Tally()

    def log_evidence(self, evidence: Trials, now: int) -> float:
        balls = _at_most(SUMMED, self._balls(evidence), " with unknown parameters")
        return (self._inference(evidence, balls).log_evidence or 0.0) if balls else 0.0

    def infer(self, evidence: Trials, now: int) -> Conclusions:
        if not (balls := self._balls(evidence)):
            return (Posterior((), {}),)
        inference = self._inference(evidence, balls)
        if inference.total > -inf:
            return (inference.posterior(self.params.top or (FEW if len(balls) < LISTED else SHORTLIST)),)
        if len(balls) > SUMMED:
            return (Posterior((), {}, "The sampler found no graph that can produce these trials.", -inf),)
        return (self.unexplained(evidence, now),)

    def gains(
        self,
        evidence: Trials,
        actions: Sequence[Action | None],
        now: int,
        until: int,
        rng: np.random.Generator,
    ) -> Sequence[float]:
        balls = self._balls(evidence)
        if not balls or any(action and action.name not in balls for action in actions):
            return [float(bool(action and action.name not in balls)) for action in actions]  # meet them first
        lifts = [balls.index(action.name) if action else None for action in actions]
        inference, laws = self._inference(evidence, balls), (self.params.alpha, self.params.beta)
        if isinstance(inference, Listed):
            return [exact_gain(inference.probabilities, len(balls), lift, *laws) for lift in lifts]
        rivals, shares = self._rivals(inference, evidence, rng)
        seed = rng.integers(2**63)  # the same luck for every lift
        return [
            simulated_gain(rivals, shares, lift, *laws, one_by_one(np.random.default_rng(seed).random))
            for lift in lifts
        ]

    def imagine(
        self, evidence: Trials, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        balls, forced = self._balls(evidence), frozenset([action.name] if action else [])
        moved = set(forced)
        if balls:
            rivals, shares = self._rivals(self._inference(evidence, balls), evidence, rng)
            lifted = [index for index, ball in enumerate(balls) if ball in forced]
            machine = rivals[rng.choice(len(rivals), p=shares)]
            moving = machines.operate(machine, self.params.alpha, self.params.beta, lifted, rng.random)
            moved.update(balls[index] for index in moving if index >= 0)
        return [Trial(frozenset(moved), forced).events(now, self.clock.time(now))]

    def _rivals(
        self, inference: Inference, evidence: Trials, rng: np.random.Generator
    ) -> tuple[list[Machine], Floats]:
        """The best machines, once they hold most of the posterior; until then, a sample of it."""
        if isinstance(inference, Listed):
            return inference.space.machines, inference.probabilities
        if isinstance(inference, Summed):
            best = {m: p for m in inference.machines(RIVALS) if (p := inference.hypothesis(m).probability)}
            if (held := sum(best.values())) > exp(-1):
                return list(best), np.array([*best.values()]) / held
        gibbs = self._gibbs(evidence, inference.balls)
        drawn = [machine for _ in range(2) for machine in gibbs.chain(RIVALS // 2, rng)]
        return drawn, np.full(len(drawn), 1 / len(drawn))

    def _balls(self, evidence: Trials) -> tuple[str, ...]:
        others = evidence.names.difference(self.balls)
        return _at_most(SAMPLED, (*self.balls, *sorted(others))) if others else self.balls

    def _inference(self, evidence: Trials, balls: tuple[str, ...]) -> Inference:
        if len(balls) > SUMMED:
            return Sampled(balls, self.params.delta, self._gibbs(evidence, balls))
        tally = evidence if isinstance(evidence, Tally) else Tally(evidence.counts)
        terms = weighted_terms(len(balls), self.params.alpha, self.params.beta, *self._weights)
        return (Listed if len(balls) <= LISTED else Summed)(
            balls, self.params.delta, tally.powers(balls).dot(terms)
        )

    def _gibbs(self, evidence: Trials, balls: tuple[str, ...]) -> Gibbs:
        patterns = Patterns.of(evidence.counts, balls)
        weighted = patterns._replace(times=np.array([self._weights]) @ patterns.times)
        return Gibbs(weighted, self.params.alpha, self.params.beta, self.params.delta)


def _at_most(limit: int, balls: tuple[str, ...], condition: str = "") -> tuple[str, ...]:
    if len(balls) > limit:
        raise InputError(
            f"the stick-ball theory takes up to {limit} balls{condition}, and there are {len(balls):,}",
            "Use fewer balls, or give each parameter a number." if condition else "Use fewer balls.",
        )
    return balls
