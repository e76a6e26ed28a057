"""Events a second through the full path, beside Mesa, salabim and SimPy, and memory over a long run.

The model is the same everywhere: each of N sources fires again after an exponential delay, and each event is
a typed record that reaches two subscribers. whyworlds runs it as a scenario: the `objects` world with one
rule a source and two agents. The peers get delays drawn in advance and no rules to interpret. Set-up is not
timed. The figure is the best of five interleaved rounds, in CPU time.
"""

import resource
import time
from importlib.metadata import version
from itertools import cycle
from typing import NamedTuple

import numpy as np
import simpy

from whyworlds import Agent, Simulation

EVENTS = 200_000
ROUNDS = 5
next_delay = cycle(np.random.default_rng(0).exponential(1, 100_003).tolist()).__next__


class Record(NamedTuple):
    time: float
    name: str


class Tally:
    count = 0

    def observe(self, _):
        self.count += 1


class Listener(Tally, Agent, kind="listener"):
    pass


def scenario(sources, until):
    names = [f"source{index}" for index in range(sources)]
    rules = [{"cause": name, "effect": name, "delay": {"exponential": {"mean": 1}}} for name in names]
    return {
        "until": until,
        "world": {"kind": "objects", "rules": rules},
        "agents": {"first": {"kind": "listener"}, "second": {"kind": "listener"}},
        "interventions": [{"at": 0, "do": name} for name in names],
    }


def with_whyworlds(sources, until):
    simulation = Simulation(scenario(sources, until))
    return simulation.run, lambda: simulation.world.kernel.events


def with_simpy(sources, until):
    env, first, second = simpy.Environment(), Tally(), Tally()

    def effect(name):
        yield env.timeout(next_delay())
        record = Record(env.now, name)
        first.observe(record)
        second.observe(record)
        env.process(effect(name))

    for index in range(sources):
        env.process(effect(f"source{index}"))
    return lambda: env.run(until), lambda: first.count


def with_salabim(sources, until):
    import salabim

    salabim.yieldless(False)
    env, first, second = salabim.Environment(trace=False), Tally(), Tally()

    class Source(salabim.Component):
        def process(self):
            name = self.name()
            while True:
                yield self.hold(next_delay())
                record = Record(env.now(), name)
                first.observe(record)
                second.observe(record)

    for index in range(sources):
        Source(name=f"source{index}")
    return lambda: env.run(till=until), lambda: first.count


def with_mesa(sources, until):
    import mesa

    model, first, second = mesa.Model(), Tally(), Tally()

    class Source:
        def __init__(self, name):
            self.name = name
            model.schedule_event(self.fire, after=next_delay())

        def fire(self):
            record = Record(model.time, self.name)
            first.observe(record)
            second.observe(record)
            model.schedule_event(self.fire, after=next_delay())

    # Mesa holds callbacks weakly, and would otherwise also run an empty step at each unit of time.
    model.sources = [Source(f"source{index}") for index in range(sources)]
    model._default_schedule.cancel()
    return lambda: model.run_until(until), lambda: first.count


def rate(build, sources):
    run, count = build(sources, EVENTS / sources)
    start = time.process_time()
    run()
    return count() / (time.process_time() - start)


def memory():
    simulation = Simulation(scenario(1000, 10_000))
    for until in (1_000, 10_000):
        simulation.run(until)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"Peak memory after {simulation.world.kernel.events:,} events: {peak:.1f} MB")


def main():
    memory()
    systems = {"whyworlds": with_whyworlds}
    for name, build in (("simpy", with_simpy), ("salabim", with_salabim), ("mesa", with_mesa)):
        try:
            build(1, 1)
            systems[f"{name} {version(name)}"] = build
        except (ImportError, AttributeError):
            print(f"{name} is not installed, or is too old (Mesa 3.5 needs Python 3.12)")
    best = dict.fromkeys(((name, sources) for name in systems for sources in (1, 1000)), 0)
    for _ in range(ROUNDS):
        for name, sources in best:
            best[name, sources] = max(best[name, sources], rate(systems[name], sources))
    print("\n| Million events a second | 1 source | Our lead | 1,000 sources | Our lead |")
    print("|---|---|---|---|---|")
    for name in systems:
        cells = (
            f"{best[name, n] / 1e6:.2f} | {best['whyworlds', n] / best[name, n]:.1f}x" for n in (1, 1000)
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
