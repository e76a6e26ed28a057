"""Random deterministic worlds, written out as logs by code that shares nothing with the learner."""

import random
from itertools import groupby, product
from typing import NamedTuple

from whyworlds.agents.effective import Effective
from whyworlds.core.agent import Briefing
from whyworlds.core.clock import Clock
from whyworlds.core.conditions import holds
from whyworlds.core.events import Event, delivery_order
from whyworlds.core.world import Description

CLOCK = Clock()
LAYOUTS = ["regular", "irregular", "whole-gaps", "streams", "streams-in-turn", "overlapping"]


def event(time, name, value=None, stream="", **fields):
    return Event(CLOCK.ticks(time), time, name, value, stream=stream, **fields)


def learner(**params):
    return Effective(Effective.Params(**params), Briefing("learner", Description(), CLOCK))


def ticks(events):
    ordered = sorted(events, key=lambda each: (each.tick, delivery_order(each)))
    return [list(group) for _, group in groupby(ordered, lambda each: each.tick)]


def learn(events, until=None, **params):
    agent = learner(**params)
    for group in ticks(events):
        agent.observe(group)
    return agent.believe(max(each.tick for each in events) if until is None else CLOCK.ticks(until))[0].rules


class Law(NamedTuple):
    cause: str
    effect: str
    delay: float
    works: frozenset
    """The rows of the truth table in which it works."""


class World:
    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.domains = {
            f"s{i}": ["off", "on"] if draw.random() < 0.75 else ["red", "green", "blue"]
            for i in range(draw.randint(1, 4))
        }
        self.rows = list(product(*self.domains.values()))
        self.unit = draw.choice([1, 1, 1, 0.001, 0.37, 3600])
        self.causes = [f"c{i}" for i in range(draw.randint(1, 4))]
        effects = [draw.choice([f"e{i}", f"e{i}", f"lamp{i}=lit"]) for i in range(draw.randint(1, 4))]
        links = {
            (cause, draw.choice(effects), draw.randint(1, 6))
            for cause in self.causes
            for _ in range(draw.choice([1, 1, 2]))
        }
        self.laws = [Law(c, e, d * self.unit, self._table()) for c, e, d in sorted(links)]

    def _table(self):
        draw = self.random
        columns = draw.sample(range(len(self.domains)), draw.randint(0, min(3, len(self.domains))))
        cells = sorted({tuple(row[i] for i in columns) for row in self.rows})
        chosen = draw.sample(cells, draw.randint(1, max(1, len(cells) - 1)))
        return frozenset(row for row in self.rows if tuple(row[i] for i in columns) in chosen)

    def log(self, layout, repeats=2):
        """Each cause in each context. The states are set by ordinary events just before it."""
        draw, unit = self.random, self.unit
        episodes = [(cause, row) for cause in self.causes for row in self.rows for _ in range(repeats)]
        if draw.random() < 0.75:
            draw.shuffle(episodes)
        stagger, only_changes, forced = draw.choice([0, 0.1]), draw.random() < 0.3, draw.random() < 0.2
        events, start, states = [], 0, {}
        for index, (cause, row) in enumerate(episodes):
            stream = str(index) if layout.startswith("streams") else ""
            for place, (name, value) in enumerate(zip(self.domains, row, strict=True)):
                if not only_changes or states.get((stream, name)) != value:
                    events.append(event((start + place * stagger) * unit, name, value, stream))
                states[stream, name] = value
            at = (start + 1) * unit
            events.append(event(at, cause, None, stream, forced=forced))
            for law in self.laws:
                if law.cause == cause and row in law.works:
                    name, _, value = law.effect.partition("=")
                    events.append(event(at + law.delay, name, value or None, stream))
            start += {
                "streams": 0,
                "irregular": draw.uniform(10, 40),
                "whole-gaps": draw.randint(15, 60),
                "overlapping": draw.uniform(1.1, 4),
            }.get(layout, 20)
        return events, (start + 10) * unit

    def missed(self, rules):
        """The laws for which no rule has the right delay and truth table."""
        return [law for law in self.laws if not any(self._states(rule, law) for rule in rules)]

    def false(self, rules):
        return [r for r in rules if not r.implied and not any(self._links(r, law) for law in self.laws)]

    def _links(self, rule, law):
        on_time = abs(rule.delay.mean - law.delay) < 3e-6
        return rule.cause == [law.cause] and rule.effect == law.effect and on_time

    def _states(self, rule, law):
        return self._links(rule, law) and all(
            holds(rule.when, dict(zip(self.domains, row, strict=True))) == (row in law.works) for row in self.rows
        )
