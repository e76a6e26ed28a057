"""Parameters are declared once, and that declaration gives the errors, the schema and the reference."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# Strict, or `true` would pass for 1.
Number = Annotated[float, Field(strict=True)]
Probability = Annotated[float, Field(strict=True, ge=0, le=1)]
Positive = Annotated[float, Field(strict=True, gt=0)]
NonNegative = Annotated[float, Field(strict=True, ge=0)]
Name = Annotated[str, Field(min_length=1)]


def _whole(value: Any) -> Any:
    return (
        int(value) if isinstance(value, float) and value.is_integer() else value
    )  # YAML reads 1e4 as a float


Count = Annotated[int, Field(strict=True, ge=0), BeforeValidator(_whole)]


def listed(value: Any) -> Any:
    """A `BeforeValidator` that lets a list of one be written without its brackets."""
    return value if isinstance(value, list | tuple) else [value]


class Params(BaseModel):
    """Base of every set of parameters. A validator may raise `InputError` with a `path` and advice."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )
