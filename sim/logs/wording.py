"""Rules, delays and moments in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyworlds.core.clock import Clock
from whyworlds.core.conditions import show_context
from whyworlds.core.events import is_hidden
from whyworlds.core.rules import Rule
from whyworlds.core.world import World
from whyworlds.logs.timeline import Ints

_UNITS = (
    ("days", 86_400, 2),
    ("h", 3600, 1.5),
    ("min", 60, 1.5),
    ("s", 1, 1),
    ("ms", 1e-3, 1),
    ("µs", 1e-6, 0),
)
"""Each with its seconds, and how many of it a delay must be to be told in it."""


def figure(number: float) -> str:
    """Three significant digits, or all that are whole."""
    return f"{number:,.0f}" if number >= 999.5 else f"{number:.3g}"


def percent(probability: float) -> str:
    if 0.995 <= probability < 1:
        return "over 99%"
    return f"{probability:.0%}" if probability >= 0.0095 else f"{probability * 100:.1g}%"


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@dataclass(frozen=True)
class Wording:
    """For one log. With dates, time is in seconds; otherwise its unit is the log's own, and has no name."""

    clock: Clock
    origin: str | None

    @classmethod
    def of(cls, world: World) -> "Wording":
        return cls(world.kernel.clock, world.describe().laws.get("origin"))

    def unit(self, delay: float) -> tuple[str, float]:
        """The name and the length of the unit that suits a delay."""
        if self.origin is None:
            return "", 1
        return next((name, size) for name, size, least in _UNITS if (delay or 1) >= size * least)

    def duration(self, delay: float) -> str:
        name, size = self.unit(delay)
        return f"{figure(delay / size)} {name}".strip()

    def moments(self, ticks: Ints) -> list[Any]:
        """Times as the log gives them: numbers, or dates as text."""
        if self.origin is None:
            return list((ticks if self.clock.rate == 1 else ticks / self.clock.rate).tolist())
        local, plus, offset = self.origin.partition("+")
        since = (ticks * (1e6 / self.clock.rate)).round().astype("timedelta64[us]")
        texts = np.datetime_as_string(np.datetime64(local, "us") + since).tolist()
        return [text.removesuffix("000").removesuffix(".000") + plus + offset for text in texts]

    def moment(self, tick: int) -> Any:
        return self.moments(np.array([tick]))[0]

    def sentence(self, rule: Rule) -> str:
        """As in: press causes lamp=on after 2 s (1.8 s to 2.2 s), 80% of the time, when power=on."""
        causes = listing([f"a hidden cause ({name})" if is_hidden(name) else name for name in rule.cause])
        if many := len(rule.cause) > 1:
            causes += f", within {self.duration(rule.within)} of each other," if rule.within else " together"
        verb = ("prevent" if rule.prevents else "cause") + "s" * (not many)
        low, high = map(self.duration, rule.window)
        if rule.prevents:
            timing = f"from {low} to {high} later" if rule.window[0] else f"for {high}"
        elif rule.window[1]:
            timing = f"after {self.duration(rule.delay.summary[1])}" + f" ({low} to {high})" * (low != high)
        else:
            timing = "at once"
        often = "every time" if rule.probability == 1 else f"{percent(rule.probability)} of the time"
        context = f", when {when}" if (when := show_context(rule.when)) else ""
        return f"{causes} {verb} {rule.effect} {timing}, {often}{context}."
