"""Logs built with numpy alone, so that the learner is checked against something other than our worlds."""

import numpy as np

from whyworlds.agents.statistical import Statistical
from whyworlds.core.agent import Briefing
from whyworlds.core.clock import Clock
from whyworlds.core.events import Event, delivery_order
from whyworlds.core.table import EventTable
from whyworlds.core.world import Description

CLOCK = Clock()


def learner(**params):
    return Statistical(Statistical.Params(**params), Briefing("learner", Description(), CLOCK))


def edges(rules):
    return {f"{'&'.join(rule.cause)}{'|' if rule.prevents else '>'}{rule.effect}" for rule in rules}


class Log:
    def __init__(self, length=20_000, seed=0, resolution=1e-6):
        self.rng, self.length, self.resolution, self.events = (
            np.random.default_rng(seed),
            length,
            resolution,
            [],
        )

    def random(self, rate=0.02):
        return np.sort(self.rng.uniform(0, self.length, self.rng.poisson(rate * self.length)))

    def some(self, times, chance):
        return times[self.rng.random(len(times)) < chance]

    def after(self, times, mean, chance=0.7, shape=25):
        kept = self.some(times, chance)
        return kept + (self.rng.gamma(shape, mean / shape, len(kept)) if shape else mean)

    def add(self, name, *parts, noise=0.01, values=None, **fields):
        """Log these times and some random ones, and return them all."""
        times = np.sort(np.concatenate([*parts, self.random(noise)]))
        for index, time in enumerate(times.tolist()):
            tick = CLOCK.ticks(round(time / self.resolution) * self.resolution)
            value = None if values is None else values[index]
            self.events.append(Event(tick, CLOCK.time(tick), name, value, **fields))
        return times

    def bystanders(self, count=4):
        for index in range(count):
            self.add(f"n{index}", self.random())

    def state(self, name, values):
        """A state that changes by itself. Returns the function that gives its value at some times."""
        times = np.append(0, self.random(0.01))
        if values is None:
            taken = self.rng.uniform(0, 100, len(times)).round(1)
        else:
            taken = np.array(values)[self.rng.integers(1, len(values), len(times)).cumsum() % len(values)]
        self.add(name, times, noise=0, values=taken.tolist())
        return lambda moments: taken[times.searchsorted(moments) - 1]

    def table(self):
        return EventTable.of(sorted(self.events, key=lambda e: (e.tick, delivery_order(e))), CLOCK)

    def beliefs(self, **params):
        agent, table = learner(**params), self.table()
        agent.observe_table(table)
        return agent.believe(int(table.tick[-1]))

    def rules(self, **params):
        return self.beliefs(**params)[0].rules
