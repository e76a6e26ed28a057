"""A scenario's `captions`: what the window says, and where it stops, during a lecture."""

from typing import Annotated

from pydantic import Field

from whyworlds.core.params import NonNegative, Params


class Caption(Params):
    at: NonNegative = Field(description="When.")
    text: Annotated[str, Field(max_length=2000)] = Field(
        default="", description="Shown until the next caption."
    )
    pause: bool = Field(default=False, description="Stop here until the space bar is pressed.")
    beliefs: bool | None = Field(default=None, description="Show the beliefs from here on, or hide them.")
    truth: bool | None = Field(default=None, description="Show the truth from here on, or hide it.")
