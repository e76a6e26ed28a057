"""Runs a second of a small model beside Mesa's `batch_run`; two workers against one; memory by batch size.

The model has about 18 events. A button is pressed ten times, at exponential intervals. Each press lights a
lamp one second later with probability `power`, which is swept over two values. An observer counts both and
estimates the power. whyworlds runs it as a World class, and again as rules in the `objects` world, where the
presses number ten on average. Mesa runs it on its event scheduler, with a DataCollector.

Each figure is wall time around the whole call, in a fresh process that has imported only its library. For
whyworlds that includes starting the workers and writing the Parquet files, the summary and the figure. Mesa
returns a list and writes nothing. Memory is the sum of the peak resident sizes of the parent and its two
workers. With --full, the batches are longer, each time is the best of three, and memory is taken at 100,000
and a million runs.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import psutil

PRESSES = 10
POWERS = [0.7, 0.9]


def with_whyworlds(world, runs, workers):
    from whyworlds import Agent, Belief, World, batch

    class Lamp(World, kind="lamp"):
        class Params(World.Params):
            power: float = 0.8

        def start(self):
            at = 0.0
            for gap, chance in zip(
                self.rng.exponential(1, PRESSES).tolist(), self.rng.random(PRESSES).tolist(), strict=True
            ):
                at += gap
                self.kernel.emit("press", after=at)
                if chance < self.params.power:
                    self.kernel.emit("lamp", after=at + 1)

    class Ratio(Belief):
        def __init__(self, counts):
            self.estimate = counts["lamp"] / max(counts["press"], 1)

        def score(self, truth):
            return {"estimate": self.estimate}

    class Counter(Agent, kind="counter"):
        def __init__(self, params, briefing):
            super().__init__(params, briefing)
            self.counts = {"press": 0, "lamp": 0}

        def observe(self, events):
            for event in events:
                self.counts[event.name] += 1

        def believe(self, now):
            return [Ratio(self.counts)]

    rules = {
        "kind": "objects",
        "background": {"press": 1},
        "rules": [{"cause": "press", "effect": "lamp", "delay": 1}],
    }
    scenario, path = {
        "class": ({"world": {"kind": "lamp"}}, "world.power"),
        "rules": ({"world": rules, "until": PRESSES}, "world.rules.0.probability"),
    }[world]
    scenario["agents"] = {"observer": {"kind": "counter"}}
    with TemporaryDirectory() as out:
        started = time.perf_counter()
        result = batch(scenario, runs // len(POWERS), out=out, sweep={path: POWERS}, workers=workers)
        seconds = time.perf_counter() - started
    assert (result.runs, result.failed) == (runs, 0)
    return seconds


def with_mesa(_, runs, workers):
    import multiprocessing

    import mesa
    from mesa.experimental.devs import DEVSimulator

    global Observer, Lamp  # Mesa's workers find the model by name

    class Observer(mesa.Agent):
        def __init__(self, model):
            super().__init__(model)
            self.counts = {"press": 0, "lamp": 0}

        def observe(self, name):
            self.counts[name] += 1

    class Lamp(mesa.Model):
        def __init__(self, power):
            super().__init__()
            self.observer, self.simulator = Observer(self), DEVSimulator()
            self.simulator.setup(self)
            self.datacollector = mesa.DataCollector({"estimate": Lamp.estimate})
            at, schedule = 0.0, self.simulator.schedule_event_absolute
            for gap, chance in zip(
                self.rng.exponential(1, PRESSES).tolist(), self.rng.random(PRESSES).tolist(), strict=True
            ):
                at += gap
                schedule(self.observer.observe, at, function_args=["press"])
                if chance < power:
                    schedule(self.observer.observe, at + 1, function_args=["lamp"])

        def estimate(self):
            return self.observer.counts["lamp"] / max(self.observer.counts["press"], 1)

        def step(self):
            self.simulator.run_until(1e9)
            self.datacollector.collect(self)
            self.running = False

    multiprocessing.set_start_method("fork", force=True)  # its fastest
    started = time.perf_counter()
    rows = mesa.batch_run(
        Lamp,
        {"power": POWERS},
        number_processes=workers,
        iterations=runs // len(POWERS),
        display_progress=False,
    )
    assert len(rows) == runs
    return time.perf_counter() - started


def command(*arguments):
    return [sys.executable, __file__, "--one", json.dumps(arguments)]


def rate(tool, world, runs, workers, rounds):
    return runs / min(
        float(subprocess.check_output(command(tool, world, runs, workers))) for _ in range(rounds)
    )


def megabytes(runs):
    peaks = Counter()
    with psutil.Popen(command("whyworlds", "class", runs, 2), stdout=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            with suppress(psutil.Error):
                for process in [parent, *parent.children()]:
                    # A child shares its parent's memory until it has started its own program.
                    if process is parent or "--one" not in process.cmdline():
                        peaks[process.pid] = max(peaks[process.pid], process.memory_info().rss)
            time.sleep(0.02)
    assert parent.returncode == 0
    return peaks.total() / 2**20


def main(full):
    runs, rounds = (400_000, 3) if full else (40_000, 1)
    entries = {
        "whyworlds, a World class": ("whyworlds", "class"),
        "whyworlds, rules in `objects`": ("whyworlds", "rules"),
    }
    if find_spec("mesa"):
        entries[f"Mesa {version('mesa')} `batch_run`"] = ("mesa", None)
    else:
        print("Mesa is not installed.\n")
    rates = {
        name: [rate(*entry, runs, workers, rounds) for workers in (1, 2)] for name, entry in entries.items()
    }
    peer = next((pair for name, pair in rates.items() if name.startswith("Mesa")), None)
    print(
        f"| {runs:,} runs | A second, 1 worker | 2 workers | 2 over 1 | Over Mesa, 1 worker | Over its best |"
    )
    print("|---|---|---|---|---|---|")
    for name, (single, double) in rates.items():
        over = f"{single / peer[0]:.2f} | {double / max(peer):.2f}" if peer else " | "
        print(f"| {name} | {single:,.0f} | {double:,.0f} | {double / single:.2f} | {over} |")
    sizes = (100_000, 1_000_000) if full else (20_000, 200_000)
    peaks = [megabytes(size) for size in sizes]
    print("\n| Runs | Peak memory, MB | Ratio |\n|---|---|---|")
    for size, peak in zip(sizes, peaks, strict=True):
        print(f"| {size:,} | {peak:.0f} | {peak / peaks[0]:.2f} |")


if __name__ == "__main__":
    if "--one" in sys.argv:
        tool, *arguments = json.loads(sys.argv[-1])
        print({"whyworlds": with_whyworlds, "mesa": with_mesa}[tool](*arguments))
    else:
        main("--full" in sys.argv)
