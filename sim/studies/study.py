"""A study file: what people were shown, what they were asked, and the candidate models."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from whyworlds.core.conditions import Test
from whyworlds.core.errors import InputError
from whyworlds.core.params import Count, Name, NonNegative, Number, Params, Positive, listed
from whyworlds.loading.scenario import OfKind, Versioned


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise InputError("this range is empty", "Write [lowest, highest].")
    return bounds


Names = Annotated[list[Name], Field(min_length=1), BeforeValidator(listed)]
Rows = Annotated[list[dict[str, Test]], BeforeValidator(listed)]


class Staging(Params):
    """A stimulus that a scenario stages. A bare name, path or scenario stands for `{scenario: ...}`."""

    scenario: Name | dict[str, Any] = Field(description="A bundled name, a path, or the scenario itself.")
    set: dict[str, Any] = Field(default={}, description="Changes to it, by dotted path.")
    group: Name | None = Field(default=None, description="The correlation is also given for each group.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        is_bare = isinstance(value, str) or (isinstance(value, dict) and "world" in value)
        return {"scenario": value} if is_bare else value


class Instruction(Params):
    """What participants were told about some of the recorded stimuli."""

    when: Rows = Field(default=[], description="Tests on the table's columns, as in a rule's `when`.")
    laws: dict[str, Any] = Field(description="The defaults of a theory's parameters for those stimuli.")


class Recorded(Params):
    """Stimuli that were logged, one to a stream, as when participants explore for themselves."""

    log: dict[str, Any] = Field(description="The parameters of a `log` world, with its `stream` column.")
    table: Path | None = Field(default=None, description="A row of facts for each stream, in such a column.")
    where: Rows = Field(default=[], description="Keep only the table's rows that pass these tests.")
    until: NonNegative | Name | None = Field(default=None, description="When each ends: a time, or a column.")
    group: Name | None = Field(default=None, description="A column; each value gets its own correlation.")
    instructions: list[Instruction] = Field(default=[], description="Later ones override earlier ones.")


class Judgements(Params):
    """The table of answers and its columns. A bare path stands for `{path: ...}`."""

    path: Path = Field(description="A CSV file, or any other format that logs can have.")
    stimulus: Names = Field(
        default=["stimulus"], description="What was judged. Predictions are averaged over stimuli that match."
    )
    question: Name = Field(default="question", description="Which pair, as A-B or AB, if `ask` is `pairs`.")
    response: Name = Field(default="response", description="The option chosen.")
    count: Name | None = Field(default=None, description="How many chose it; `count`, if there is one.")
    participant: Name | None = Field(default=None, description="Who chose; `participant`, if there is one.")

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path) else value


class Simulated(Params):
    """Made-up participants who answer as one model does, in place of `judgements`."""

    model: Name = Field(description="One of the `models`.")
    parameters: dict[str, Number] = Field(default={}, description="A value for each that it fits.")
    participants: Annotated[Count, Field(ge=1, le=100_000)] = Field(default=50, description="How many.")
    repeats: Annotated[Count, Field(ge=1, le=10_000)] = Field(
        default=1, description="How often each answers each question."
    )


class Candidate(Params):
    """A model: an observer, the parameters to fit, and the softmax that turns beliefs into choices."""

    agent: OfKind = Field(default_factory=lambda: OfKind(kind="bayes"), description="By default, `bayes`.")
    fit: dict[Name, Annotated[tuple[Number, Number], AfterValidator(_ascending)]] = Field(
        default={}, max_length=8, description="The range of each free parameter of the agent, by dotted path."
    )
    temperature: Positive | Annotated[tuple[Positive, Positive], AfterValidator(_ascending)] = Field(
        default=(0.01, 10), description="The softmax's: a range to fit it in, or a fixed value."
    )
    softmax: Literal["probability", "log-probability"] = Field(
        default="probability",
        description="What the softmax is of. The second, at temperature 1, is probability matching.",
    )


class Study(Versioned):
    """The top level of a study file."""

    title: str = Field(default="", description="One line.")
    description: str = Field(default="", description="What it tests, and where its data come from.")
    seed: Count = Field(default=0, description="For the folds, the bootstrap and simulated participants.")
    stimuli: dict[Name, Staging] = Field(default={}, description="The staged stimuli, by name.")
    recorded: Recorded | None = Field(default=None, description="Logged stimuli, in place of `stimuli`.")
    ask: Name = Field(
        default="hypotheses",
        description="The question: `hypotheses`, `pairs`, or a key of the report such as `explanations`.",
    )
    options: dict[Name, Names] | None = Field(
        default=None, description="The responses on offer, each with the model's answers that it covers."
    )
    judgements: Judgements | None = Field(default=None, description="What people answered.")
    simulate: Simulated | None = Field(default=None, description="Simulated answers, in place of those.")
    models: dict[Name, Candidate] = Field(min_length=1, description="The candidates, by name.")
    by: Literal["pooled", "participant"] = Field(
        default="pooled", description="One fit for all, or for each."
    )
    folds: Annotated[Count, Field(le=1000)] = Field(
        default=5, description="Cross-validation leaves out stimuli in this many turns; 0 for none."
    )
    bootstrap: Annotated[Count, Field(le=100_000)] = Field(
        default=200, description="How many resamples give the 95% intervals; 0 for none."
    )
    recovery: Annotated[Count, Field(le=10_000)] = Field(
        default=0, description="How many data sets to simulate from each model and fit with all."
    )

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for first, second in (("stimuli", "recorded"), ("judgements", "simulate")):
            if bool(getattr(self, first)) == bool(getattr(self, second)):
                raise InputError(f"a study needs either `{first}` or `{second}`", "Give one.", path=(second,))
        if self.folds == 1:
            raise InputError("one fold leaves nothing to fit", "Give 2 or more, or 0.", path=("folds",))
        return self
