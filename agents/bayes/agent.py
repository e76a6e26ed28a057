"""The Bayesian observer, which is the same for every theory."""

from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict, Field

from whyworlds.core.agent import Agent, Briefing
from whyworlds.core.complaints import validated
from whyworlds.core.errors import InputError
from whyworlds.core.events import Event
from whyworlds.core.params import Name
from whyworlds.core.theory import THEORIES, Conclusions, Theory


class Bayes(Agent, kind="bayes"):
    """Weighs the hypotheses of a theory by Bayes' rule. The theory's parameters stand beside `theory`."""

    class Params(Agent.Params):
        model_config = ConfigDict(extra="allow")
        theory: Name | None = Field(default=None, description="Its kind. By default, the world's own.")

    params: Params

    def __init__(self, params: Params, briefing: Briefing) -> None:
        super().__init__(params, briefing)
        cls = _theory(params.theory or briefing.description.theory)
        laws = {key: law for key, law in briefing.description.laws.items() if key in cls.Params.model_fields}
        self.theory = cls(validated(cls.Params, laws | (params.model_extra or {})), briefing)
        self.evidence = self.theory.evidence()

    @property
    def settings(self) -> dict[str, Any]:
        """The theory's parameters as they are in force, in a scenario's form."""
        return self.theory.params.model_dump(mode="json", by_alias=True, exclude_none=True)

    def observe(self, events: Sequence[Event]) -> None:
        self.evidence.observe(events)

    def believe(self, now: int) -> Conclusions:
        return self.theory.infer(self.evidence, now)


def _theory(kind: str | None) -> type[Theory[Any]]:
    if kind is None:
        raise InputError(
            "this world suggests no theory", f"Set `theory` to one of: {', '.join(THEORIES.all())}."
        )
    try:
        return THEORIES.find(kind)
    except InputError as error:
        raise InputError(error.cause, error.mend, path=("theory",)) from None
