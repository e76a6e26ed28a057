"""Refuses a rule set that names what cannot exist, or that could never leave one moment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from whyworlds.core.conditions import Not, Range
from whyworlds.core.errors import InputError, suggest
from whyworlds.core.events import Value
from whyworlds.core.rules import Rule, RuleSet, Term
from whyworlds.worlds.objects.vocabulary import NOWHERE, event_of

Domains = dict[str, list[Value]]


def domains(rules: RuleSet, labels: Iterable[str]) -> Domains:
    """The values that each state can take, given the events that can happen; a grid, for a numeric one."""
    found: dict[str, dict[Value, None]] = defaultdict(dict)
    for name, value in rules.initial.items():
        found[name][value] = None
    for name, drift in rules.states.items():
        low, high = drift.min or 0, drift.max or 0
        found[name].update(
            dict.fromkeys(drift.values or [low + (high - low) * (i + 0.5) / 100 for i in range(100)])
        )
    for label in labels:
        event, increment = event_of(label), Term.parse(label).increment
        if increment is not None:
            found[event.name].update(dict.fromkeys(increment * steps for steps in range(100)))
        elif event.state and event.value is not None:
            found[event.state].update(dict.fromkeys([event.value, *[NOWHERE] * bool(event.variable)]))
    return {name: list(values) for name, values in found.items()}


def check_names(rules: Sequence[Rule], labels: Iterable[str], values: Mapping[str, Sequence[Value]]) -> None:
    possible = {event_of(label).label for label in labels} | set(values)
    possible |= {f"{name}={value}" for name in values for value in values[name] if isinstance(value, str)}
    for index, rule in enumerate(rules):
        for place, cause in enumerate(rule.cause):
            if event_of(cause).label not in possible:
                raise InputError(
                    f"nothing makes '{cause}' happen",
                    guess(cause, possible) + "Give it a `background` rate, or list it in `actions`.",
                    path=("rules", index, "cause", place),
                )
        for place, clause in enumerate(rule.when):
            for name, test in clause.items():
                path = ("rules", index, "when", place, name)
                if name not in values:
                    mend = f"{guess(name, values)}Give it a value in `initial` or `states`."
                    raise InputError(f"nothing sets the state '{name}'", mend, path=path)
                wanted = test.value if isinstance(test, Not) else test
                categories = [value for value in values[name] if isinstance(value, str)]
                if isinstance(wanted, Range) and len(categories) == len(values[name]):
                    raise InputError(f"'{name}' is never a number", suggest("", categories), path=path)
                if (
                    isinstance(wanted, str)
                    and wanted not in categories
                    and (advice := guess(wanted, categories))
                ):
                    mend = f"{advice}If not, list '{name}={wanted}' in `actions`."
                    raise InputError(f"'{name}' is never '{wanted}'", mend, path=path)


def check_loops(rules: Sequence[Rule]) -> None:
    """A loop that depends on chance or on a context may end, so the kernel watches those as they run."""
    instant = {
        (rule.cause[0], rule.effect): index
        for index, rule in enumerate(rules)
        if rule.delay.max == 0 and rule.probability == 1 and len(rule.cause) == 1
        if not (rule.prevents or rule.when or rule.since or rule.until)
    }
    order: TopologicalSorter[str] = TopologicalSorter()
    for cause, effect in instant:
        order.add(effect, cause)
    try:
        order.prepare()
    except CycleError as error:
        loop = error.args[1]
        raise InputError(
            f"the rules {' -> '.join(loop)} form a loop with no delay, so time could never move on",
            "Give one of them a delay.",
            path=("rules", instant[loop[0], loop[1]], "delay"),
        ) from None


def guess(word: str, options: Iterable[str]) -> str:
    advice = suggest(word, sorted(options))
    return f"{advice} " if advice.endswith("?") else ""
