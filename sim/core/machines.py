"""Stick-ball machines, which the world builds and the theory reasons about.

Every ball has one cause, another ball or a hidden cause, and there are no cycles. A hidden cause has no
cause, and moves one ball or several.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import accumulate
from math import comb
from string import ascii_uppercase
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from whyworlds.core.errors import InputError
from whyworlds.core.events import TRIAL, is_hidden
from whyworlds.core.params import Name

Machine = tuple[int, ...]
"""Each ball's cause: a ball's index, or a negative number that stands for a hidden cause."""

MAX_BALLS = 1000
ALPHA, BETA = 0.47, 0.75
"""The values of Griffiths, Baraff and Tenenbaum."""


def _named(balls: Any) -> Any:
    if isinstance(balls, list | tuple):
        return balls
    if isinstance(balls, bool) or not isinstance(balls, int | float) or balls not in range(1, MAX_BALLS + 1):
        raise InputError(
            f"{balls!r} is not a set of balls", f"List their names, or give a number from 1 to {MAX_BALLS:,}."
        )
    return [ascii_uppercase[i % 26] + str(i // 26 or "") for i in range(int(balls))]


def _distinct(balls: list[str]) -> list[str]:
    for index, ball in enumerate(balls):
        if is_hidden(ball) or ball == TRIAL:
            meaning = "marks a trial" if ball == TRIAL else "would be a hidden cause"
            raise InputError(f"the name '{ball}' {meaning}", "Call the ball something else.", path=(index,))
        if ball in balls[:index]:
            raise InputError(f"there are two balls called '{ball}'", "Rename one.", path=(index,))
    return balls


Balls = Annotated[
    list[Name],
    Field(min_length=1, max_length=MAX_BALLS),
    AfterValidator(_distinct),
    BeforeValidator(_named, json_schema_input_type=list[Name | int] | int),
]


@lru_cache(maxsize=64)
def _partitions(balls: int) -> list[int]:
    """The Bell numbers up to `balls`: the ways to group that many balls under hidden causes."""
    numbers, row = [1], [1]
    for _ in range(balls):
        row = list(accumulate(row, initial=row[-1]))
        numbers.append(row[0])
    return numbers


def forests(balls: int, roots: int) -> int:
    """The ways to choose that many roots and hang the other balls from them, by Cayley's formula."""
    return int(comb(balls, roots) * roots * balls ** (balls - roots) // balls)


@lru_cache(maxsize=64)
def _by_roots(balls: int) -> list[int]:
    return [forests(balls, roots) * ways for roots, ways in enumerate(_partitions(balls))]


@lru_cache(maxsize=64)
def count(balls: int) -> int:
    """How many machines there are."""
    return sum(_by_roots(balls))


def draw(balls: int, uniform: Callable[[], float]) -> Machine:
    """One of all the machines, each as likely as any other."""

    def choose(ways: Sequence[int]) -> int:
        mark = int(uniform() * 2**53) * sum(ways) >> 53
        return next(index for index, total in enumerate(accumulate(ways)) if total > mark)

    shuffled = sorted(range(balls), key=lambda _: uniform())
    roots, causes, bell = shuffled[: choose(_by_roots(balls))], dict[int, int](), _partitions(balls)
    while left := len(roots):
        size = 1 + choose([comb(left - 1, others) * bell[left - 1 - others] for others in range(left)])
        causes |= dict.fromkeys(roots[:size], ~min(roots[:size]))
        roots = roots[size:]
    for start in range(balls):  # Wilson's algorithm: a random walk to the forest so far, its loops erased
        steps, ball = {}, start
        while ball not in causes:
            steps[ball] = ball = int(uniform() * balls)
        ball = start
        while ball not in causes:
            causes[ball] = ball = steps[ball]
    return tuple(causes[ball] for ball in range(balls))


@lru_cache(maxsize=4096)
def downwards(machine: Machine) -> list[int]:
    """The balls, each after its cause. Those on a cycle, or below one, are left out."""
    effects: dict[int, list[int]] = {}
    for ball, cause in enumerate(machine):
        effects.setdefault(max(cause, -1), []).append(ball)
    order = effects.get(-1, [])
    for ball in order:
        order.extend(effects.get(ball, ()))
    return order


def operate(
    machine: Machine, alpha: float, beta: float, lifted: Collection[int], uniform: Callable[[], float]
) -> set[int]:
    """What moves in one trial, hidden causes included. Lifting a ball does not change the others' luck."""
    moving = {cause for cause in dict.fromkeys(machine) if cause < 0 and uniform() < alpha}
    for ball in downwards(machine):
        if (uniform() < beta and machine[ball] in moving) or ball in lifted:
            moving.add(ball)
    return moving


def named_causes(machine: Machine, balls: Sequence[str]) -> dict[str, str]:
    """Each ball's cause by name, the hidden ones numbered in the order of their first balls."""
    hidden: dict[int, str] = {}
    return {
        ball: balls[cause] if cause >= 0 else hidden.setdefault(cause, f"?{len(hidden) + 1}")
        for ball, cause in zip(balls, machine, strict=True)
    }


def numbered(causes: dict[str, str], balls: Sequence[str]) -> Machine:
    """The reverse of `named_causes`. A hidden cause's number is the complement of its first ball's."""
    numbers = {ball: index for index, ball in enumerate(balls)}
    return tuple(numbers.setdefault(causes[ball], ~index) for index, ball in enumerate(balls))
