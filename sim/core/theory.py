"""What a theory is: a generator of hypotheses, with their prior and their likelihood."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from whyworlds.core import params as declared
from whyworlds.core.agent import Briefing
from whyworlds.core.beliefs.posterior import Distribution, Posterior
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

    def future(self, evidence: E, action: Action | None, now: int, until: int, rng: np.random.Generator) -> E:
        """A copy of the evidence, with one imagined outcome of the action added."""
        future = evidence.copy()
        for events in self.imagine(evidence, action, now, until, rng):
            future.observe(events)
        return future

    def gains(
        self, evidence: E, actions: Sequence[Action | None], now: int, until: int, rng: np.random.Generator
    ) -> Sequence[float]:
        """The expected information, in nats, from doing each action at `now` and watching up to `until`."""
        before = self.infer(evidence, now - 1)

        def gain(action: Action | None, seed: int) -> float:
            after = self.infer(self.future(evidence, action, now, until, np.random.default_rng(seed)), until)
            return sum(new.divergence(old) for new, old in zip(after, before, strict=False))

        # Every action meets the same luck, so that differences between them are not noise.
        seeds = rng.integers(2**63, size=IMAGINED_OUTCOMES).tolist()
        return [sum(gain(action, seed) for seed in seeds) / len(seeds) for action in actions]

    def certainty(self, conclusions: Conclusions) -> float:
        """What an experimenter holds against its `confidence`: the probability of the best hypothesis."""
        hypotheses = conclusions[0].hypotheses
        return hypotheses[0].probability if hypotheses else 0.0


THEORIES: Registry[type[Theory[Any]]] = Registry("theory", "whyworlds.agents.theories")
