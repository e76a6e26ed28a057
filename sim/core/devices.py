"""The laws of a causal device, shared by the world that obeys them and the theory of delays."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from whyworlds.core.delays import Delay, Gamma
from whyworlds.core.errors import InputError
from whyworlds.core.events import is_hidden
from whyworlds.core.params import Name, NonNegative, Params, Probability

MAX_COMPONENTS = 26


def _lettered(components: Any) -> Any:
    if isinstance(components, list | tuple):
        return components
    if not isinstance(components, int | float) or components not in range(2, MAX_COMPONENTS + 1):
        raise InputError(
            f"components must be a list or a whole number from 2 to {MAX_COMPONENTS}, but is {components!r}",
            "Write 3, or [A, B, C].",
        )
    return [chr(ord("A") + index) for index in range(int(components))]


def _distinct(components: list[str]) -> list[str]:
    for index, name in enumerate(components):
        if name in components[:index]:
            raise InputError(f"'{name}' is listed twice", "Remove one.", path=(index,))
        if is_hidden(name):
            raise InputError("a component cannot be hidden", "Drop the '?'.", path=(index,))
    return components


Components = Annotated[
    list[Name],
    Field(min_length=2, max_length=MAX_COMPONENTS),
    BeforeValidator(_lettered, json_schema_input_type=int | list[str]),
    AfterValidator(_distinct),
]


class Mechanics(Params):
    components: Components = Field(default=["A", "B", "C"], description="Their names, or how many.")
    power: Probability = Field(
        default=0.9, description="The chance that an activation produces one activation of each child."
    )
    base_rate: Annotated[NonNegative, Field(le=1e6)] = Field(
        default=0, description="The rate at which each component activates by itself."
    )
    delay: Delay = Field(
        default=Delay(gamma=Gamma(mean=1.5, shape=200)), description="From a cause to its effect."
    )
    edge_prior: Probability = Field(
        default=0.5, description="The chance of each edge in a random device. At 0.5, all graphs are alike."
    )
