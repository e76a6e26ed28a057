"""Sets bare rules going, so that a world given nothing but its laws still shows them at work."""

from collections import defaultdict
from collections.abc import Sequence

from whyworlds.core.conditions import Not, Range, Test
from whyworlds.core.events import Value
from whyworlds.core.rules import Drift, Rule, RuleSet
from whyworlds.worlds.objects.vocabulary import NOWHERE, event_of

QUIET = 10
"""A root cause comes once in this many of the longest delays, so that its effects seldom overlap."""


def prompted(laws: RuleSet) -> RuleSet:
    """With a background rate for each cause, and a drift for each tested state, that nothing supplies."""
    effects = [event_of(rule.effect) for rule in laws.rules if not rule.prevents]
    supplied = {*laws.states, *laws.initial, *(event.state or event.name for event in effects)}
    rate = 1 / (QUIET * (max(rule.window[1] for rule in laws.rules) or 1))
    tests: dict[str, list[Test]] = defaultdict(list)
    roots = []
    for label in dict.fromkeys(label for rule in laws.rules for label in _needed(rule)):
        event = event_of(label)
        if isinstance(event.value, str) and not event.variable and event.name not in supplied:
            tests[event.name].append(event.value)
        elif event.name not in laws.states and all(event.label != effect.label for effect in effects):
            roots.append(label)
    for name, test in (each for rule in laws.rules for clause in rule.when for each in clause.items()):
        if name not in supplied:
            tests[name].append(test)
    drifts = {name: _drift(name, found, rate) for name, found in tests.items()}
    background = {label: rate for label in roots if label not in drifts}
    return laws.model_copy(update={"background": background, "states": drifts | laws.states})


def _needed(rule: Rule) -> list[str]:
    """What must happen for the rule to show."""
    return [*rule.cause, *[rule.effect] * rule.prevents]


def _drift(name: str, tests: Sequence[Test], rate: float) -> Drift:
    """Values that pass each test, and values that fail it."""
    ranges = [test for test in tests if isinstance(test, Range)]
    if bounds := [bound for test in ranges for _, bound in test if bound is not None]:
        margin = max(bounds) - min(bounds) or abs(bounds[0]) or 1
        return Drift(min=min(bounds) - margin, max=max(bounds) + margin, rate=rate)
    values: list[Value] = [t.value if isinstance(t, Not) else t for t in tests if not isinstance(t, Range)]
    values = list(dict.fromkeys(values))
    if len(values) == 1:
        values.append(NOWHERE if name.startswith("At(") else f"not-{values[0]}")
    return Drift(values=values, rate=rate)
