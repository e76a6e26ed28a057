"""Other spellings for the few names that a scenario would read as something else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from whyworlds.core.conditions import Not, Test
from whyworlds.core.events import Value
from whyworlds.core.rules import Rule, Term
from whyworlds.logs.timeline import Timeline


@dataclass
class Spelling:
    """Only what changes is listed."""

    labels: dict[str, str] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def for_scenario(cls, timeline: Timeline) -> "Spelling":
        """There, `mode=1` would be a measurement, `a+=1` an increment and `Move(x)` half a movement."""
        spelling = cls()
        for event in timeline.table.types:
            if event.variable:
                continue
            name, value = re.sub(r"^(App|Disapp|Move)\(", r"\1 (", event.name), event.value
            head, term = name.partition("=")[0], Term.parse(name)
            if "=" in name and (event.name in timeline.states or term[:2] != (head, name[len(head) + 1 :])):
                name = name.replace("=", "\N{FULLWIDTH EQUALS SIGN}")
            if isinstance(value, str) and Term.parse(f"x={value}").value != value:
                spelling.values[value] = f"'{value}'"
            if name != event.name:
                spelling.states[event.name] = name
            label = name if value is None else f"{name}={spelling.value(value)}"
            if label != event.label:
                spelling.labels[event.label] = label
        return spelling

    def inverse(self) -> "Spelling":
        return Spelling(*(_inverted(each) for each in (self.labels, self.states, self.values)))

    def label(self, label: str) -> str:
        return self.labels.get(label, label)

    def state(self, name: str) -> str:
        return self.states.get(name, name)

    def value(self, value: Value) -> Value:
        return self.values.get(value, value) if isinstance(value, str) else value

    def rule(self, rule: Rule) -> Rule:
        when = [{self.state(name): self._test(test) for name, test in each.items()} for each in rule.when]
        changes = {"cause": [*map(self.label, rule.cause)], "effect": self.label(rule.effect), "when": when}
        return rule.model_copy(update=changes)

    def _test(self, test: Test) -> Test:
        if isinstance(test, Not):
            return Not(value=self.value(test.value))
        return self.value(test) if isinstance(test, str) else test


def _inverted(mapping: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in mapping.items()}
