"""Random logs with known rules, drawn with numpy alone: a second opinion beside the `objects` generator.

It shares no code with any world and has other habits: more delay laws, effects with no background, states
with three values, sensors read on a timer, bursts that no rule of the learner's form describes, and square
days.
"""

from dataclasses import dataclass, replace

import numpy as np

from whyworlds import Rule
from whyworlds.core.clock import Clock
from whyworlds.core.events import Event
from whyworlds.core.table import EventTable
from whyworlds.core.world import Truth

CLOCK = Clock()
LAWS = {
    "exact": lambda rng, n: np.ones(n),
    "uniform": lambda rng, n: rng.uniform(0.8, 1.2, n),
    "wide": lambda rng, n: rng.uniform(0.3, 1.7, n),
    "normal": lambda rng, n: abs(rng.normal(1, 0.1, n)),
    "gamma": lambda rng, n: rng.gamma(8, 1 / 8, n),
    "lognormal": lambda rng, n: rng.lognormal(-0.08, 0.4, n),
    "exponential": lambda rng, n: rng.exponential(1, n),
}
"""Each has a mean of one."""
CENTRAL = {
    name: np.quantile(law(np.random.default_rng(0), 10**5), [0.025, 0.975]) for name, law in LAWS.items()
}
STATES = {"power": ["on", "off"], "door": ["open", "shut"], "alarm": ["set", "unset"], "mode": list("xyz")}


@dataclass(frozen=True)
class Kind:
    types: int = 30
    events: int = 40_000
    rules: int = 24
    rate: float = 0.02
    """Of a type that nothing causes."""
    noise: float = 0.3
    """The background of an effect, as a share of `rate`."""
    laws: tuple[str, ...] = ("uniform", "normal", "gamma", "lognormal")
    delay: tuple[float, float] = (0.5, 5)
    resolution: float = 1e-6
    streams: int = 1
    contexts: float = 0
    ranges: float = 0
    conjunctions: float = 0
    preventers: float = 0
    stopping: float = 0
    hidden: int = 0
    bursts: float = 0
    day: float = 0
    """The length of a day, half of which is a night with a tenth of the background."""


def draw(kind: Kind, seed: int) -> tuple[EventTable, Truth]:
    length = kind.events / (kind.types * kind.rate)
    pilot = Log(replace(kind, streams=1), seed, min(length, 300 / kind.rate))
    log = Log(kind, seed, pilot.length * kind.events / sum(map(len, pilot.times.values())))
    domains = STATES | {"level": [*range(101)]}
    return log.table(), Truth(rules=log.rules, domains=domains)


def since(times, moments, side="left"):
    return moments - np.append(-np.inf, times)[times.searchsorted(moments, side)]


class Log:
    """Streams lie end to end on one axis, far apart."""

    def __init__(self, kind: Kind, seed: int, length: float) -> None:
        self.kind, self.length, self.span = kind, length, length / kind.streams
        self.pitch = 10 * np.ceil(self.span)
        self.plan, self.rng = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])
        self.rules, self.times, self.values = [], {}, {}
        plan, names = self.plan, [f"e{index}" for index in self.plan.permutation(kind.types)]
        self.add_states()
        first, second = np.triu_indices(kind.types, 1)
        edges = plan.choice(len(first), kind.rules, replace=False)
        parents = {name: [names[a] for a in first[edges][second[edges] == b]] for b, name in enumerate(names)}
        for number in range(1, kind.hidden + 1):
            self.times[f"?{number}"] = self.background(kind.rate * plan.uniform(0.5, 1))
            for index in plan.choice(kind.types, plan.integers(3, 6), replace=False):
                parents[names[index]].append(f"?{number}")
        for index, name in enumerate(names):
            self.add(name, parents[name], [other for other in names[:index] if other not in parents[name]])

    def random(self, rate):
        size = self.rng.poisson(rate * self.length)
        starts = self.pitch * self.rng.integers(self.kind.streams, size=size)
        return self.rounded(starts + self.rng.uniform(0, self.span, size))

    def rounded(self, times):
        times = np.round(times / self.kind.resolution) * self.kind.resolution
        return np.sort(times[times % self.pitch < self.span])

    def some(self, times, chance):
        return times[self.rng.random(len(times)) < chance]

    def background(self, rate):
        if not (day := self.kind.day):
            return self.random(rate)
        times = self.random(rate / 0.55)
        return self.some(times, np.where(times % self.pitch % day < day / 2, 1, 0.1))

    def add_states(self) -> None:
        starts = self.pitch * np.arange(self.kind.streams)
        for name, values in STATES.items() if self.kind.contexts else ():
            times = self.times[name] = np.union1d(starts, self.random(self.kind.rate / 5))
            steps = self.rng.integers(1, len(values), len(times)).cumsum()
            self.values[name] = np.array(values)[steps % len(values)]
        if self.kind.ranges:
            times = self.rounded((starts[:, None] + np.arange(0, self.span, 1 / self.kind.rate)).ravel())
            walk = self.rng.normal(0, 12, len(times)).cumsum()
            self.times["level"], self.values["level"] = times, abs(walk % 200 - 100).round(1)

    def context(self):
        plan = self.plan
        if plan.random() < self.kind.ranges:
            low = int(plan.integers(20, 50))
            return [{"level": [{"min": low, "max": low + 35}, {"min": low + 10}][plan.integers(2)]}]
        if plan.random() >= self.kind.contexts:
            return []
        tests = iter(
            [(name, STATES[name][plan.integers(2)]) for name in plan.permutation([*STATES]).tolist()]
        )
        shape = [(1,), (2,), (1, 1), (2, 1), (2, 2)][plan.integers(5)]
        when = [dict(next(tests) for _ in range(size)) for size in shape]
        for clause in when:
            if "mode" in clause and plan.random() < 0.5:
                clause["mode"] = {"not": clause["mode"]}
        return when

    def holds(self, when, moments):
        def passes(state, test):
            value = self.values[state][self.times[state].searchsorted(moments) - 1]
            if isinstance(test, str):
                return value == test
            if "not" in test:
                return value != test["not"]
            return (value >= test["min"]) & (value <= test.get("max", np.inf))

        clauses = [np.all([passes(*test) for test in clause.items()], axis=0) for clause in when]
        return np.any(clauses, axis=0) if when else np.ones(len(moments), bool)

    def add(self, name: str, parents: list[str], others: list[str]) -> None:
        kind, plan, parts, guards = self.kind, self.plan, [], []
        for parent in parents:
            power, visible = plan.uniform(0.5, 0.9), parent[0] != "?"
            mean = np.exp(plan.uniform(*np.log(kind.delay)))
            mean = round(mean / kind.resolution) * kind.resolution
            when, triggers = self.context() if visible else [], self.times[parent]
            law = plan.choice(kind.laws)
            low, high = mean * CENTRAL[law]
            delay = {"min": low, "mean": mean, "max": high}
            rule = {"cause": [parent], "effect": name, "delay": delay, "probability": power, "when": when}
            if visible and plan.random() < kind.preventers:
                rule |= {"prevents": True, "delay": plan.uniform(0.15, 0.4) / kind.rate}
            elif visible and others and plan.random() < kind.conjunctions:
                partner, within = others.pop(plan.integers(len(others))), plan.uniform(0.06, 0.2) / kind.rate
                rule |= {"cause": [parent, partner], "within": within}
                both = np.union1d(triggers, self.times[partner])
                ages = [since(self.times[cause], both, "right") for cause in rule["cause"]]
                triggers = both[np.max(ages, axis=0) <= within]
            fired = self.some(triggers[self.holds(when, triggers)], power)
            if plan.random() < kind.stopping:
                fired = fired[fired % self.pitch < plan.uniform(0.3, 0.7) * self.span]
            else:
                self.rules.append(Rule(**rule))
            if rule.get("prevents"):
                guards.append((fired, rule["delay"]))
            else:
                parts.append(fired + mean * LAWS[law](self.rng, len(fired)))
        parts.append(self.background(kind.rate * plan.uniform(0.5, 1.5) * (kind.noise if parts else 1)))
        if plan.random() < kind.bursts:
            starts = self.some(parts.pop(), 0.3)
            parts += [
                some + self.rng.uniform(0, 3, len(some))
                for some in (self.some(starts, 0.6) for _ in range(8))
            ]
        times = self.rounded(np.concatenate(parts))
        for fired, window in guards:
            times = times[since(fired, times) > window]
        self.times[name] = times

    def table(self) -> EventTable:
        types, columns = [], []
        for name in sorted(name for name in self.times if name[0] != "?"):
            times, values = self.times[name], self.values.get(name)
            codes, numbers = np.full(len(times), len(types)), np.full(len(times), np.nan)
            if name in STATES:
                codes += np.argmax(values[:, None] == STATES[name], axis=1)
            elif values is not None:
                numbers = values
            types += [Event(0, 0.0, name, value) for value in STATES.get(name, [None])]
            columns.append((times, codes, numbers))
        times, codes, numbers = map(np.concatenate, zip(*columns, strict=True))
        streams, times = np.divmod(times, self.pitch)
        ticks = np.round(times * CLOCK.rate).astype(np.int64)
        order = np.lexsort((streams, ticks))
        names = [f"{index:06}" for index in range(self.kind.streams)]
        codes, streams = codes[order].astype(np.int32), streams[order].astype(np.int32)
        return EventTable(CLOCK, types, names, ticks[order], codes, streams, numbers[order])
