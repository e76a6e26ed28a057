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
STYLES = ["tables", "clauses", "ranges", "chains", "conjunctions", "resets"]
LAYOUTS = ["regular", "irregular", "whole-gaps", "streams", "overlapping"]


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
    causes: tuple
    effect: str
    delay: float
    works: frozenset
    """The rows of the truth table in which it works."""


class World:
    """Each style adds one feature to single causes with shared effects and contexts over a few states.

    tables: any truth table, exclusive or included. clauses: an OR of ANDs, with negations.
    ranges: a measurement within bounds. chains: effects are causes too. conjunctions: pairs of causes.
    resets: effects set states, which the experimenter sets back before each episode.
    """

    def __init__(self, style, seed):
        self.random = draw = random.Random(f"{style} {seed}")
        self.style = style
        # Where episodes overlap, a middle event or a partner would meet the wrong episode's states.
        self.layouts = LAYOUTS[:-1] if style in ("chains", "conjunctions") else LAYOUTS
        self.domains = {
            f"s{i}": ["off", "on"] if draw.random() < 0.75 else ["red", "green", "blue"]
            for i in range(draw.randint(0, 2 if style == "ranges" else 4))
        }
        if style == "ranges":
            self.domains["x"] = [i * 1.5 - 3 for i in range(draw.randint(4, 12))]
        self.rows = list(product(*self.domains.values()))
        self.unit = draw.choice([1, 1, 1, 0.001, 0.37, 3600])
        roots = [(f"c{i}",) for i in range(draw.randint(1, 4))]
        pairs = [(f"a{i}", f"b{i}") for i in range(draw.randint(1, 2) if style == "conjunctions" else 0)]
        self.shown = [*roots, *pairs, *((half,) for pair in pairs for half in pair)]
        stateful = 1 if style == "resets" else 0.3
        effects = [f"e{i}=lit" if draw.random() < stateful else f"e{i}" for i in range(draw.randint(1, 4))]
        delays = draw.choice([[1, 2, 3], [1, 2, 3, 4, 5, 6], [0.25, 0.5, 1.5, 2.75, 4.2]])
        links = {
            (causes, draw.choice(effects), draw.choice(delays))
            for causes in roots + pairs
            for _ in range(draw.choice([1, 1, 2]))
        }
        self.laws = [Law(c, e, d, self._context()) for c, e, d in sorted(links)]
        for i in range(draw.randint(1, 3) if style == "chains" else 0):
            # A middle event is also shown by itself, or it would not be seen in every context.
            self.shown.append((draw.choice(self.laws).effect,))
            self.laws.append(Law(self.shown[-1], f"f{i}", draw.choice(delays), self._context()))
        if style == "chains" and draw.random() < 0.5:
            # A short cut that ends with the chain. It must always work, or the chain could hide its context.
            last = self.laws[-1]
            first = next(law for law in self.laws if (law.effect,) == last.causes)
            self.laws.append(Law(first.causes, last.effect, first.delay + last.delay, frozenset(self.rows)))
        self.shown = list(dict.fromkeys(self.shown))

    def _context(self):
        draw, domains = self.random, list(self.domains.values())

        def columns(least):
            return draw.sample(
                range(len(domains)), draw.randint(min(least, len(domains)), min(3, len(domains)))
            )

        def allowed(values):
            if not isinstance(values[0], str):
                low, high = sorted(draw.sample(range(len(values)), 2))
                return values[low : high + 1]
            value = draw.choice(values)
            return [value] if draw.random() < 0.7 else [other for other in values if other != value]

        if self.style == "tables":
            tested = columns(0)
            cells = sorted({tuple(row[i] for i in tested) for row in self.rows})
            chosen = draw.sample(cells, draw.randint(1, max(1, len(cells) - 1)))
            clauses = [{i: [value] for i, value in zip(tested, cell, strict=True)} for cell in chosen]
        else:
            clauses = [{i: allowed(domains[i]) for i in columns(1)} for _ in range(draw.randint(0, 3))] or [
                {}
            ]
        return frozenset(row for row in self.rows if any(all(row[i] in c[i] for i in c) for c in clauses))

    def log(self, layout, order=0):
        """Each cause at least twice in each context. The states are set by ordinary events just before it."""
        draw = random.Random(f"{self.laws[0].delay} {len(self.rows)} {self.unit} {order}")
        episodes = [*product(self.shown, self.rows, range(draw.choice([2, 2, 3])))]
        if draw.random() < 0.8:
            draw.shuffle(episodes)
        stagger, only_changes, forced = draw.choice([0, 0.1]), draw.random() < 0.3, draw.random() < 0.2
        events, start, states, apart = [], 0, {}, draw.choice([0, 0.5])
        resets = sorted({law.effect[:2] for law in self.laws}) if self.style == "resets" else []

        def happen(time, label, value=None, **fields):
            name, _, text = label.partition("=")
            events.append(event(time * self.unit, name, text or value, stream, **fields))
            states[stream, name] = text or value

        def follow(time, causes):
            for law in self.laws:
                outcome = law.effect, round(time + law.delay, 6)
                if law.causes == causes and row in law.works and outcome not in done:
                    done.add(outcome)
                    happen(time + law.delay, law.effect)
                    follow(time + law.delay, (law.effect,))

        for index, (causes, row, _) in enumerate(episodes):
            stream, done = str(index) if layout == "streams" else "", set()
            settings = [*zip(self.domains, row, strict=True), *((name, "dark") for name in resets)]
            for place, (name, value) in enumerate(settings):
                if not only_changes or states.get((stream, name)) != value:
                    happen(start + place * stagger, name, value)
            for place, cause in enumerate(causes):
                happen(start + 1 + place * apart, cause, forced=forced)
            follow(start + 1 + place * apart, causes)
            start += {
                "streams": 0,
                "irregular": draw.uniform(30, 80),
                "whole-gaps": draw.randint(30, 90),
                "overlapping": draw.uniform(2.1, 5),
            }.get(layout, 50)
        return events, (start + 30) * self.unit

    def missed(self, rules):
        """The laws for which no rule has the right delay and truth table."""
        return [law for law in self.laws if not any(self._states(rule, law) for rule in rules)]

    def false(self, rules):
        """The direct rules that are no law. A fork looks just like a chain through its first effect."""
        forks = [
            Law((first.effect,), second.effect, second.delay - first.delay, second.works)
            for first, second in product(self.laws, repeat=2)
            if first.causes == second.causes and first.delay < second.delay
        ]
        return [
            r for r in rules if not r.implied and not any(self._links(r, law) for law in self.laws + forks)
        ]

    def _links(self, rule, law):
        on_time = abs(rule.delay.mean - law.delay * self.unit) < 3e-6
        return tuple(rule.cause) == law.causes and rule.effect == law.effect and on_time

    def _states(self, rule, law):
        return self._links(rule, law) and all(
            holds(rule.when, dict(zip(self.domains, row, strict=True))) == (row in law.works)
            for row in self.rows
        )
