"""Runs a second of a small model beside Mesa's `batch_run`; two workers against one; memory by batch size.

The model has about 18 events. A button is pressed ten times, at exponential intervals. Each press lights a
lamp one second later with probability `power`, which is swept over two values. An observer counts both and
estimates the power. whyworlds runs it as a World class, and again as rules in the `objects` world, where the
presses number ten on average. Mesa runs it on its event scheduler, with a DataCollector.

Each figure is wall time around the whole call, in a fresh process that has imported only its library. For
whyworlds that includes starting the workers and writing the Parquet files, the summary and the figure. Mesa
returns a list and writes nothing. Memory is the sum of the peak resident sizes of the parent and its two
workers.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from itertools import accumulate
from statistics import mean
from tempfile import TemporaryDirectory

import psutil
from packaging.version import Version

RUNS = 200_000
PRESSES = 10
POWERS = [0.7, 0.9]


def presses(rng, power):
    """The time of each press, and whether it lights the lamp."""
    times = accumulate(rng.exponential(1, PRESSES).tolist())
    return zip(times, [chance < power for chance in rng.random(PRESSES).tolist()], strict=True)


def with_whyworlds(world, runs, workers):
    from whyworlds import Agent, Belief, World, batch

    class Lamp(World, kind="lamp"):
        class Params(World.Params):
            power: float = 0.8

        def start(self):
            for at, lights in presses(self.rng, self.params.power):
                self.kernel.emit("press", after=at)
                if lights:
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

    import mesa.batchrunner

    global Observer, Lamp  # Mesa's workers find the model by name

    class Observer(mesa.Agent):
        presses = lamps = 0

        def see_press(self):
            self.presses += 1

        def see_lamp(self):
            self.lamps += 1

    class Lamp(mesa.Model):
        def __init__(self, power, rng):
            super().__init__(rng=rng)
            self.observer = observer = Observer(self)
            self.datacollector = mesa.DataCollector({"estimate": Lamp.estimate})
            # In thousands of seconds, so that the whole run falls in one step and Mesa pays for no more.
            for at, lights in presses(self.rng, power):
                self.schedule_event(observer.see_press, at=at / 1000)
                if lights:
                    self.schedule_event(observer.see_lamp, at=(at + 1) / 1000)

        def estimate(self):
            return self.observer.lamps / max(self.observer.presses, 1)

        def step(self):
            self.datacollector.collect(self)
            self.running = False

    mesa.batchrunner.Pool = multiprocessing.get_context("fork").Pool  # faster than the spawning it asks for
    started = time.perf_counter()
    rows = mesa.batch_run(
        Lamp,
        {"power": POWERS},
        number_processes=workers,
        rng=range(runs // len(POWERS)),
        display_progress=False,
    )
    seconds = time.perf_counter() - started
    assert len(rows) == runs and abs(mean(row["estimate"] for row in rows) - mean(POWERS)) < 0.02
    return seconds


def command(*arguments):
    return [sys.executable, __file__, "--one", json.dumps(arguments)]


def rate(tool, world, workers):
    return RUNS / float(subprocess.check_output(command(tool, world, RUNS, workers)))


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


def main():
    entries = {
        "whyworlds, a World class": ("whyworlds", "class"),
        "whyworlds, rules in `objects`": ("whyworlds", "rules"),
    }
    if find_spec("mesa") and Version(version("mesa")) >= Version("3.5"):
        entries[f"Mesa {version('mesa')} `batch_run`"] = ("mesa", None)
    else:
        print("Mesa 3.5 is not installed (it needs Python 3.12).\n")
    rates = {name: [rate(*entry, workers) for workers in (1, 2)] for name, entry in entries.items()}
    peer = next((pair for name, pair in rates.items() if name.startswith("Mesa")), None)
    print(
        f"| {RUNS:,} runs | A second, 1 worker | 2 workers | 2 over 1 | Over Mesa, 1 worker | Over its best |"
    )
    print("|---|---|---|---|---|---|")
    for name, (single, double) in rates.items():
        over = f"{single / peer[0]:.2f} | {double / max(peer):.2f}" if peer else " | "
        print(f"| {name} | {single:,.0f} | {double:,.0f} | {double / single:.2f} | {over} |")
    sizes = (100_000, 1_000_000)
    peaks = [megabytes(size) for size in sizes]
    print("\n| Runs | Peak memory, MB | Ratio |\n|---|---|---|")
    for size, peak in zip(sizes, peaks, strict=True):
        print(f"| {size:,} | {peak:.0f} | {peak / peaks[0]:.2f} |")


if __name__ == "__main__":
    if "--one" in sys.argv:
        tool, *arguments = json.loads(sys.argv[-1])
        print({"whyworlds": with_whyworlds, "mesa": with_mesa}[tool](*arguments))
    else:
        main()
