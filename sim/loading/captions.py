"""A scenario's `captions`: what the window says, and where it stops, during a lecture."""

from pydantic import Field

from whyworlds.core.params import NonNegative, Params


class Caption(Params):
    at: NonNegative
    text: str = Field(default="", description="Shown until the next caption.")
    pause: bool = Field(default=False, description="Stop here until a key is pressed.")
