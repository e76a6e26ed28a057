"""Random rule sets, for testing learners on worlds that nobody chose."""

from math import log
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from whyworlds.core.conditions import Range, Test
from whyworlds.core.delays import Delay, Gamma
from whyworlds.core.errors import InputError
from whyworlds.core.params import Count, NonNegative, Params, Positive, Probability
from whyworlds.core.rules import Drift, Rule, RuleSet

_CONTEXT_SHAPES = ((1,), (2,), (1, 1), (2, 1))
"""How many states each clause of a generated context tests."""


class Recipe(Params):
    """How to draw a rule set. Shares are of the rules; they may overlap where that makes sense."""

    types: Annotated[Count, Field(ge=2, le=10_000)] = Field(default=8, description="How many event types.")
    rules: Annotated[Count, Field(le=100_000)] | None = Field(
        default=None, description="How many rules; 0.8 of `types` unless given."
    )
    rate: NonNegative = Field(
        default=0.02, description="The background rate of each type, give or take a half."
    )
    probability: tuple[Probability, Probability] = Field(
        default=(1, 1), description="The range of causal powers."
    )
    delay: tuple[Positive, Positive] = Field(
        default=(1, 3), description="The range of mean delays, on a log scale."
    )
    jitter: NonNegative = Field(
        default=0, description="A delay's standard deviation, as a share of its mean."
    )
    contexts: Probability = Field(
        default=0, description="The share with an AND/OR context over on/off states."
    )
    ranges: Probability = Field(default=0, description="The share whose context is a range of a measurement.")
    conjunctions: Probability = Field(
        default=0, description="The share with two causes that must fall close together."
    )
    preventers: Probability = Field(default=0, description="The share that suppress their effect.")
    bursts: Probability = Field(default=0, description="The share of types that also set themselves off.")
    hidden: Annotated[Count, Field(le=1000)] = Field(
        default=0, description="How many hidden causes, of 3 or 4 effects each."
    )

    @property
    def count(self) -> int:
        return min(round(0.8 * self.types), self.pairs) if self.rules is None else self.rules

    @property
    def pairs(self) -> int:
        return self.types * (self.types - 1) // 2

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.count > self.pairs:
            raise InputError(
                f"{self.types} types allow {self.pairs} rules at most", "Add types.", path=("rules",)
            )
        if self.hidden and self.types < 4:
            raise InputError("a hidden cause needs four types to choose from", "Add types.", path=("hidden",))
        for name, (low, high) in (("probability", self.probability), ("delay", self.delay)):
            if low > high:
                raise InputError("this range runs backwards", "Put the lower number first.", path=(name,))
        return self


def generate(recipe: Recipe, rng: np.random.Generator) -> RuleSet:
    """Rules run down a random order of the types, so that only bursts form loops."""
    names = [f"e{index}" for index in rng.permutation(recipe.types) + 1]
    pairs = _pairs(recipe, rng)
    states: dict[str, Drift] = {}

    def some(share: float, among: int) -> set[int]:
        return set(rng.permutation(among)[: round(share * among)].tolist())

    def law(mean: float | None = None) -> dict[str, Any]:
        mean = mean or float(f"{np.exp(rng.uniform(log(recipe.delay[0]), log(recipe.delay[1]))):.3g}")
        delay = Delay(gamma=Gamma(mean=mean, shape=recipe.jitter**-2)) if recipe.jitter else Delay.fixed(mean)
        return {"delay": delay, "probability": round(rng.uniform(*recipe.probability), 2)}

    shares = (recipe.contexts, recipe.ranges, recipe.conjunctions, recipe.preventers)
    contexts, ranges, conjunctions, preventers = (some(share, len(pairs)) for share in shares)
    rules, taken = [], set(pairs)
    for index, (cause, effect) in enumerate(pairs):
        fields = {"cause": [names[cause]], "effect": names[effect], **law()}
        # Windows scale with the gaps between events; in a much shorter one, nothing would ever be seen.
        gap = 1 / recipe.rate if recipe.rate else recipe.delay[1]
        if index in preventers:
            fields |= {
                "prevents": True,
                "delay": Delay(min=0, max=float(f"{gap * rng.uniform(0.1, 0.2):.3g}")),
            }
        elif index in conjunctions and (
            free := [other for other in range(effect) if (other, effect) not in taken]
        ):
            taken.add((other := free[rng.integers(len(free))], effect))
            fields |= {"cause": sorted([names[cause], names[other]]), "within": float(f"{gap * 0.1:.3g}")}
        if index in ranges:
            fields["when"] = _range(recipe, states, rng)
        elif index in contexts:
            fields["when"] = _context(recipe, states, rng)
        rules.append(Rule(**fields))
    for index in sorted(some(recipe.bursts, recipe.types)):
        delay = Delay(gamma=Gamma(mean=recipe.delay[0], shape=1))
        rules.append(Rule(cause=[names[index]], effect=names[index], delay=delay, probability=0.5))
    background = {
        f"e{index + 1}": float(f"{recipe.rate * rng.uniform(0.5, 1.5):.3g}") for index in range(recipe.types)
    }
    for number in range(1, recipe.hidden + 1):
        background[f"?{number}"] = recipe.rate
        for index in rng.permutation(recipe.types)[: rng.integers(3, 5)]:
            rules.append(Rule(cause=[f"?{number}"], effect=names[index], **law()))
    return RuleSet(rules=rules, background=background, states=dict(sorted(states.items())))


def _pairs(recipe: Recipe, rng: np.random.Generator) -> list[tuple[int, int]]:
    codes = rng.choice(recipe.pairs, recipe.count, replace=False)
    effects = ((1 + np.sqrt(1 + 8 * codes)) // 2).astype(int)
    return sorted(zip((codes - effects * (effects - 1) // 2).tolist(), effects.tolist(), strict=True))


def _context(recipe: Recipe, states: dict[str, Drift], rng: np.random.Generator) -> list[dict[str, Test]]:
    tested = iter(rng.permutation(5) + 1)
    shape = _CONTEXT_SHAPES[rng.integers(len(_CONTEXT_SHAPES))]
    states.update({f"s{index}": Drift(values=["on", "off"], rate=recipe.rate / 4) for index in range(1, 6)})
    return [{f"s{next(tested)}": ("on", "off")[rng.integers(2)] for _ in range(size)} for size in shape]


def _range(recipe: Recipe, states: dict[str, Drift], rng: np.random.Generator) -> list[dict[str, Test]]:
    states.update({f"x{index}": Drift(min=0, max=100, rate=recipe.rate / 2) for index in (1, 2)})
    low = int(rng.integers(10, 41))
    return [{f"x{rng.integers(1, 3)}": Range(min=low, max=low + int(rng.integers(30, 51)))}]
