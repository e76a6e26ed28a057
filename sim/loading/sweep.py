"""A scenario's `sweep`: the conditions of a batch, and what to show of its results."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from whyworlds.core.errors import InputError
from whyworlds.core.params import Count, Name, NonNegative, Number, Params, Positive, listed

MAX_CONDITIONS = 100_000
MAX_RUNS = 1_000_000_000
MAX_TIMES = 10_000

Names = Annotated[list[Name], BeforeValidator(listed)]


class Interval(Params):
    min: Number = Field(description="The lowest value.")
    max: Number = Field(description="The highest value.")
    log: bool = Field(default=False, description="Spread the values evenly on a logarithmic scale.")
    whole: bool | None = Field(
        default=None, description="Whole numbers only. By default, if the parameter is one."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min >= self.max:
            raise InputError(f"nothing lies between {self.min:g} and {self.max:g}", "Put the lower first.")
        if self.log and self.min <= 0:
            raise InputError("a logarithmic scale cannot reach 0", "Raise it.", path=("min",))
        return self


class Steps(Interval):
    steps: Annotated[Count, Field(ge=2, le=MAX_CONDITIONS)] = Field(
        description="How many evenly spaced values, both ends included."
    )


def _filled(values: Any) -> Any:
    if not values:
        raise InputError("the sweep is empty here", "Give at least one value.")
    return values


_FORM = Discriminator(lambda value: "<range>" if isinstance(value, dict | Interval) else "<list>")
_Values = Annotated[list[Any], AfterValidator(_filled), Tag("<list>")]
_Times = Annotated[list[NonNegative], Field(max_length=MAX_TIMES), Tag("<list>")]


class Plot(Params):
    score: Names = Field(description="The score to show, or several that share an axis.")
    against: Name | None = Field(
        default=None,
        description="A swept path, `condition`, `agent`, or `time` for learning curves. "
        "By default, the first swept number.",
    )
    where: dict[Name, Annotated[list[Any], BeforeValidator(listed)]] = Field(
        default={}, description="Show only these values of `agent`, `condition` or a path of the grid."
    )
    title: str = Field(default="", description="Above the plot.")
    label: str = Field(default="", description="Beside the vertical axis, in place of the score's name.")
    limits: tuple[Number, Number] | None = Field(default=None, description="The ends of the scores' axis.")
    log: bool = Field(default=False, description="Give the scores a logarithmic axis.")


class Sweep(Params):
    """Every named condition is crossed with every point of the grid and every sample."""

    runs: Annotated[Count, Field(ge=1, le=MAX_RUNS)] = Field(
        default=100, description="Replications of each condition."
    )
    conditions: Annotated[dict[Name, dict[Name, Any]], AfterValidator(_filled)] | None = Field(
        default=None, description="By name, values for several paths that vary together."
    )
    grid: dict[Name, Annotated[_Values | Annotated[Steps, Tag("<range>")], _FORM]] = Field(
        default={}, description="By path, a list of values or a range with `steps`. All combinations run."
    )
    sample: dict[Name, Annotated[_Values | Annotated[Interval, Tag("<range>")], _FORM]] = Field(
        default={}, description="By path, a list of values or a range to draw from at random."
    )
    samples: Annotated[Count, Field(ge=1, le=MAX_CONDITIONS)] = Field(
        default=20, description="How many draws to make from `sample`."
    )
    curves: Annotated[_Times | Annotated[Steps, Tag("<range>")], _FORM] = Field(
        default=[], description="The times at which to note the scores, for learning curves."
    )
    timeout: Annotated[Positive, Field(le=1e6)] = Field(
        default=3600, description="The seconds after which a run is stopped and recorded as failed."
    )
    plots: Annotated[list[Plot], Field(max_length=24)] = Field(
        default=[], description="The panels of the figure. By default, one for each score."
    )
    labels: dict[Name, str] = Field(default={}, description="What the figure calls a path, score or agent.")

    @model_validator(mode="before")
    @classmethod
    def _paths_are_in_a_grid(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if "." in str(key):
                raise InputError("a path cannot stand here", "Put it under `grid:`.", path=(key,))
        return data
