"""What a theory is: a generator of hypotheses, with their prior and their likelihood."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from whyworlds.core import params as declared
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.posterior import Distribution, Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import Action, Event
from whyworlds.core.registry import Registry

IMAGINED_OUTCOMES = 24


class Evidence(Protocol):
    """What has been seen, in the form that suits a theory. It serves every value of the parameters."""

    def observe(self, events: Sequence[Event]) -> None: ...

    def copy(self) -> Self: ...


E = TypeVar("E", bound=Evidence)
Conclusions = tuple[Posterior, *tuple[Distribution, ...]]


class Average(NamedTuple):
    """Conclusions that are a weighted mean over several settings of the parameters."""

    conclusions: Conclusions
    probabilities: Floats
    """[setting, statement]: what went into them, from which the mean's error is judged."""


class Theory(Generic[E]):
    """Subclass as `class Magnets(Theory, kind="magnets")`, declare `Params`, write `evidence` and `infer`.

    A theory holds one value of each parameter and no state. Where a user gives a prior instead of a value,
    the agent makes a theory for each of many values and shows them all the same evidence, so the constructor
    should be cheap. It may raise `InputError`. `TrialTheory` is the short way for discrete trials.
    """

    class Params(declared.Params):
        pass

    kind: ClassVar[str]
    timed: ClassVar[bool] = True
    """Whether time passing is evidence. If not, beliefs are kept until the next event."""

    curious: ClassVar[bool] = True
    """Whether an experimenter values learning the parameters, and not only when the graph waits on them."""

    def __init_subclass__(cls, kind: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if kind:
            cls.kind = kind
            THEORIES.add(kind, cls)

    def __init__(self, params: Params, briefing: Briefing) -> None:
        self.params = params
        self.briefing = briefing
        self.clock = briefing.clock

    def evidence(self) -> E:
        """An empty record, to which the agent adds each tick's events."""
        raise NotImplementedError

    def infer(self, evidence: E, now: int) -> Conclusions:
        """The posterior at tick `now`, with its `log_evidence`, and then any further beliefs."""
        raise NotImplementedError

    def log_evidence(self, evidence: E, now: int) -> float:
        """log P(evidence | parameters). Override it where it is cheaper than the whole posterior."""
        if (found := self.infer(evidence, now)[0].log_evidence) is None:
            raise InputError(
                f"the theory '{self.kind}' gives no log evidence, so it cannot learn its parameters",
                "Give each parameter a number.",
            )
        return found

    @classmethod
    def log_evidences(cls, theories: Sequence[Self], evidence: E, now: int) -> Floats:
        """`log_evidence` at many settings of the parameters. Override it to weigh them all at once."""
        return np.array([each.log_evidence(evidence, now) for each in theories])

    @classmethod
    def average(cls, theories: Sequence[Self], weights: Floats, evidence: E, now: int) -> Average:
        """`infer`, likewise. All can explain the evidence; the weights sum to 1, the largest first."""
        parts = [each.infer(evidence, now) for each in theories]
        first, *rest = (type(same[0]).mixture(same, weights.tolist()) for same in zip(*parts, strict=True))
        statements = [
            {
                (place, key): p
                for place, belief in enumerate(part)
                for key, p in belief.probabilities().items()
            }
            for part in parts
        ]
        keys = list({key: None for each in statements for key in each})
        return Average(
            (first, *rest), np.array([[each.get(key, 0.0) for key in keys] for each in statements])
        )

    def experiments(self, evidence: E) -> Sequence[Action | None]:
        """What an experimenter may do with its next turn. None is to watch."""
        return [None, *map(Action, self.briefing.description.actions)]

    def imagine(
        self, evidence: E, action: Action | None, now: int, until: int, rng: np.random.Generator
    ) -> Sequence[Sequence[Event]]:
        """One draw from the posterior of the visible events from tick `now` to `until`, a list to a tick.

        The action is done at `now`, and its own forced event is among them.
        """
        raise InputError(
            f"the theory '{self.kind}' cannot imagine what an experiment would show",
            "Give it an `imagine` method, or use the `bayes` agent.",
        )

    def gains(
        self, evidence: E, actions: Sequence[Action | None], now: int, until: int, rng: np.random.Generator
    ) -> Sequence[float]:
        """The expected information, in nats, from doing each action at `now` and watching up to `until`."""
        before = self.infer(evidence, now - 1)

        def gain(action: Action | None, luck: np.random.Generator) -> float:
            after = self.infer(extended(evidence, self.imagine(evidence, action, now, until, luck)), until)
            return sum(new.divergence(old) for new, old in zip(after, before, strict=False))

        return expected_gains(gain, actions, rng)

    def certainty(self, conclusions: Conclusions) -> float:
        """What an experimenter holds against its `confidence`: the probability of the best hypothesis."""
        hypotheses = conclusions[0].hypotheses
        return hypotheses[0].probability if hypotheses else 0.0


def by_tick(events: Iterable[Event]) -> list[list[Event]]:
    """Events in order of time, as `imagine` returns them."""
    return [list(same) for _, same in groupby(events, lambda event: event.tick)]


def extended(evidence: E, ticks: Iterable[Sequence[Event]]) -> E:
    """A copy of the evidence, with some imagined events added."""
    future = evidence.copy()
    for events in ticks:
        future.observe(events)
    return future


def expected_gains(
    gain: Callable[[Action | None, np.random.Generator], float],
    actions: Sequence[Action | None],
    rng: np.random.Generator,
    outcomes: int = IMAGINED_OUTCOMES,
) -> list[float]:
    """The mean gain of each action. All meet the same luck, so that their differences are not noise."""
    seeds = rng.integers(2**63, size=outcomes).tolist()
    return [sum(gain(action, np.random.default_rng(seed)) for seed in seeds) / outcomes for action in actions]


THEORIES: Registry[type[Theory[Any]]] = Registry("theory", "whyworlds.agents.theories")
