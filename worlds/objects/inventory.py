"""What can happen in a world of rules, and which values its states can take."""

from collections import defaultdict
from collections.abc import Iterable

from whyworlds.core.events import Value, is_hidden
from whyworlds.core.rules import RuleSet, Term
from whyworlds.worlds.objects.vocabulary import NOWHERE, event_of

_GRID = 100


class Inventory:
    def __init__(self, rules: RuleSet, listed: Iterable[str], forced: Iterable[str]) -> None:
        effects = (rule.effect for rule in rules.rules if not rule.prevents)
        self.declared = {*rules.background, *effects, *listed}
        self.labels = sorted({*self.declared, *forced})
        """Every event that can happen, a drifting state's aside."""
        self.domains = _domains(rules, self.labels)
        """The values that each state can take; a grid, for a numeric one."""
        self.unplaced = {event.variable: NOWHERE for event in map(event_of, self.labels) if event.variable}
        settings = (f"{name}={value}" for name, drift in rules.states.items() for value in drift.values or ())
        self.actions = tuple(label for label in sorted({*self.labels, *settings}) if not is_hidden(label))
        self.senses = tuple(name for name in sorted(self.domains) if not is_hidden(name))


def _domains(rules: RuleSet, labels: Iterable[str]) -> dict[str, list[Value]]:
    found: dict[str, dict[Value, None]] = defaultdict(dict)
    for name, value in rules.initial.items():
        found[name][value] = None
    for name, drift in rules.states.items():
        low, high = drift.min or 0, drift.max or 0
        grid: list[Value] = [low + (high - low) * (step + 0.5) / _GRID for step in range(_GRID)]
        found[name].update(dict.fromkeys(drift.values or grid))
    for label in labels:
        event, increment = event_of(label), Term.parse(label).increment
        if increment is not None:
            found[event.name].update(dict.fromkeys(increment * steps for steps in range(_GRID)))
        elif event.state and event.value is not None:
            found[event.state].update(dict.fromkeys([event.value, *[NOWHERE] * bool(event.variable)]))
    return {name: list(values) for name, values in found.items()}
