"""The laws of Nitro X, shared by the world that obeys them and the theories that reason about them."""

from collections.abc import Mapping
from itertools import count, islice
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from whyworlds.core.clock import Clock
from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.events import TRIAL, is_hidden
from whyworlds.core.params import Name, NonNegative, Number, Params, Positive, Probability

HIDDEN = "?1"
"""The name of a trial's hidden cause."""
MAX_CANS = 1000

Coordinate = Annotated[Number, Field(ge=-1e9, le=1e9)]
Rate = Annotated[NonNegative, Field(le=1e9)]
Position = tuple[float, float]


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def _row(cans: Any) -> Any:
    if isinstance(cans, Mapping):
        return cans
    if isinstance(cans, bool) or not isinstance(cans, int | float) or cans not in range(1, MAX_CANS + 1):
        raise InputError(
            f"cans must be a whole number from 1 to {MAX_CANS:,}, or positions by name, but is {cans!r}",
            "Write 4, or {a: [0, 0], b: [1, 0]}.",
        )
    names = (name for name in map(_letters, count()) if name != "all")  # in a script, that means every can
    return {name: (index, 0) for index, name in enumerate(islice(names, int(cans)))}


def _well_named(cans: dict[str, Position]) -> dict[str, Position]:
    for name in cans:
        if is_hidden(name) or name == TRIAL:
            raise InputError(f"a can cannot be called '{name}'", "Give it another name.", path=(name,))
    return cans


Layout = Annotated[
    dict[Name, tuple[Coordinate, Coordinate]],
    Field(min_length=1, max_length=MAX_CANS),
    BeforeValidator(_row, json_schema_input_type=int | dict[str, Position]),
    AfterValidator(_well_named),
]


class Physics(Params):
    speed: Annotated[Positive, Field(ge=1e-9)] = Field(default=2, description="Of a pressure wave.")
    wave_power: Probability = Field(default=0.9, description="The chance that a wave detonates a can.")
    wave_range: NonNegative | None = Field(
        default=None, description="How far a wave travels. Without it, there is no limit."
    )
    spontaneous_rate: Rate = Field(default=0.05, description="The rate at which a can explodes by itself.")
    hidden_prior: Probability = Field(
        default=0.25,
        description="The chance that a trial has a hidden cause. Any number of cans is as likely to be "
        "within its reach as any other.",
    )
    hidden_rate: Rate = Field(default=0.05, description="The rate at which a hidden cause fires, once.")
    hidden_power: Probability = Field(
        default=0.9, description="The chance that a hidden cause detonates a can within its reach."
    )
    resolution: Annotated[Positive, Field(le=1e9)] = Field(
        default=0.04, description="An observer sees time in frames of this length."
    )

    def frame(self, clock: Clock) -> int:
        """The length of a frame, in ticks."""
        return max(1, clock.ticks(self.resolution))

    @property
    def wave_limit(self) -> float:
        """The range, with room for rounding."""
        return np.inf if self.wave_range is None else self.wave_range * (1 + 1e-12)

    def draw(self, distances: Floats, clock: Clock, rng: np.random.Generator) -> "Fate":
        rates = [self.hidden_rate, *[self.spontaneous_rate] * len(distances)]
        with np.errstate(divide="ignore", over="ignore"):
            waits = np.floor(rng.exponential(size=len(rates)) / rates * clock.rate)
        strong = rng.random(distances.shape) < self.wave_power
        waves = np.where(strong, journeys(distances, self.speed, self.wave_limit, clock), np.inf)
        return Fate(waits[0], waits[1:], waves)


class Fate(NamedTuple):
    """How many ticks each thing would take. Infinite means never."""

    hidden: float
    """Until a hidden cause fires."""
    spontaneous: Floats
    """Until each can explodes by itself."""
    waves: Floats
    """[source, can]: from an explosion until its wave detonates the can."""


def journeys(distances: Floats, speed: float | Floats, limit: float | Floats, clock: Clock) -> Floats:
    """The ticks that a wave takes over each distance; infinite beyond its limit."""
    return np.where(distances <= limit, np.rint(distances / speed * clock.rate), np.inf)


def distances(cans: Mapping[str, Position]) -> Floats:
    x, y = np.array(list(cans.values()), float).T
    return np.asarray(np.hypot(x[:, None] - x, y[:, None] - y))
