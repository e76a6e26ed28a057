"""Refuses a rule set that names what cannot exist, or that could never leave one moment."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from whyworlds.core.conditions import Not, Range
from whyworlds.core.errors import InputError, suggest
from whyworlds.core.rules import Rule
from whyworlds.worlds.objects.inventory import Inventory
from whyworlds.worlds.objects.vocabulary import event_of


def check_names(rules: Sequence[Rule], inventory: Inventory) -> None:
    labels, values = inventory.labels, inventory.domains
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
