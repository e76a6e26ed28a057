"""The Bayesian observer, which is the same for every theory."""

from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict, Field

from whyworlds.agents.bayes.priors import find_priors
from whyworlds.agents.bayes.unknowns import Opinion, Unknowns
from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.beliefs import Belief
from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Event
from whyworlds.core.params import Name
from whyworlds.core.theory import THEORIES, Theory


class Bayes(Agent, kind="bayes"):
    """Weighs the hypotheses of a theory by Bayes' rule. The theory's parameters stand beside `theory`."""

    class Params(Agent.Params):
        model_config = ConfigDict(extra="allow")
        theory: Name | None = Field(default=None, description="Its kind. By default, the world's own.")

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        cls = _theory(params.theory or briefing.description.theory)
        declared, given = cls.Params.model_fields, params.model_extra or {}
        for key in given:
            require_known(key, {**declared, **type(params).model_fields}, "key", key)
        settings = {key: law for key, law in briefing.description.laws.items() if key in declared} | given
        priors = dict(find_priors(given))
        self._unknowns = Unknowns(cls, settings, priors, briefing) if priors else None
        self.theory = self._unknowns.typical if self._unknowns else cls(_known(cls, settings), briefing)
        """With each unknown parameter at the middle of its prior."""
        self.evidence = self.theory.evidence()
        self._held: tuple[int, Opinion] | None = None
        if self._unknowns:  # a theory that cannot learn its parameters says so before the run
            cls.log_evidences([self.theory], self.evidence, 0)

    @property
    def settings(self) -> dict[str, Any]:
        """The theory's parameters as they are in force, in a scenario's form."""
        known = self.theory.params.model_dump(mode="json", by_alias=True, exclude_none=True)
        if unknowns := self._unknowns:
            return known | {str(key): unknowns.settings[key] for key, *_ in unknowns.priors}
        return known

    def observe(self, events: Sequence[Event]) -> None:
        self.evidence.observe(events)
        self._held = None

    def believe(self, now: int) -> Sequence[Belief]:
        return self.opinion(now).conclusions

    def opinion(self, now: int) -> Opinion:
        if self._held is None or (self.theory.timed and self._held[0] != now):
            if self._unknowns:
                self._held = now, self._unknowns.opinion(self.evidence, now)
            else:
                self._held = now, Opinion(self.theory.infer(self.evidence, now), [self.theory], [1.0])
        return self._held[1]


def _theory(kind: str | None) -> type[Theory[Any]]:
    if kind is None:
        raise InputError(
            "this world suggests no theory", f"Set `theory` to one of: {', '.join(THEORIES.all())}."
        )
    try:
        return THEORIES.find(kind)
    except InputError as error:
        raise InputError(error.cause, error.mend, path=("theory",)) from None


def _known(cls: type[Theory[Any]], settings: dict[str, Any]) -> Theory.Params:
    try:
        return validated(cls.Params, settings)
    except InputError as error:
        if error.cause.startswith("expected a number"):
            error.mend += " If it is unknown, write a prior, such as {prior: uniform, min: 0, max: 1}."
        raise
