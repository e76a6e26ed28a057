"""What a scenario can say of one trial: its cans, its script and its hidden cause."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from whyworlds.core.errors import InputError, KeyPath, require_known
from whyworlds.core.nitrox import Layout, Position
from whyworlds.core.params import Name, NonNegative, Params, Positive, listed

Cans = Annotated[list[Name], BeforeValidator(listed)]


def named(names: list[str], cans: dict[str, Position]) -> list[str]:
    """The cans that a list stands for: `all` is every one, unless a can has that name."""
    return list(cans) if names == ["all"] and "all" not in cans else names


class Scene(Params):
    at: NonNegative = Field(description="When, from the start of the trial.")
    explode: Cans = Field(default=[], description="The cans that explode, or `all`.")
    tap: Cans = Field(default=[], description="The cans that are tapped, and so explode.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.explode or self.tap):
            raise InputError("nothing happens in this scene", "Add `explode` or `tap`.")
        return self


class Trial(Params):
    cans: Layout | None = Field(
        default=None, description="Positions by name, or a number: a row, 1 apart, named a, b, c..."
    )
    script: list[Scene] | None = Field(
        default=None, description="Show exactly these explosions. Without it, the cans follow the laws."
    )
    hidden: Cans | None = Field(
        default=None,
        description="The cans that a hidden cause reaches: a list, `all`, or [] for no hidden cause. "
        "Without it, they are drawn from the prior.",
    )
    duration: Positive | None = Field(
        default=None, description="Without it, a trial ends soon after its last explosion."
    )
    explanation: Literal["chain", "independent", "hidden"] | None = Field(
        default=None, description="What a script is meant to show, to score observers against."
    )

    def scenes(self, cans: dict[str, Position]) -> Iterator[tuple[KeyPath, float, str]]:
        """Each scripted explosion: its place in the script, its time and its can."""
        for index, scene in enumerate(self.script or ()):
            for key, names in (("explode", scene.explode), ("tap", scene.tap)):
                for name in named(names, cans):
                    yield ("script", index, key), scene.at, name

    def check(self, cans: dict[str, Position], *path: str | int) -> None:
        for name in named(self.hidden or [], cans):
            require_known(name, cans, "can", *path, "hidden")
        gone = set()
        for place, at, name in self.scenes(cans):
            require_known(name, cans, "can", *path, *place)
            if name in gone:
                raise InputError(
                    f"can '{name}' explodes twice",
                    "List it once; a tap explodes it too.",
                    path=(*path, *place),
                )
            if self.duration is not None and at >= self.duration:
                raise InputError(
                    f"time {at:g} is not within the trial",
                    "Raise `duration`.",
                    path=(*path, *place[:2], "at"),
                )
            gone.add(name)
