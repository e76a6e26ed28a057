"""The theory of delays: its calibration, and its agreement with the observer of Gong and colleagues.

People's trials. Each of the 888 in ../shared/data/devices is shown whole to a fresh agent. Its posterior
over each pair (no edge, forward, backward or both) is compared with the authors', on the trials that their
code finished, less seven in which it lets one cause explain two effects. The time is CPU time, for all 888.

Calibration. Devices are drawn from the theory's prior, in which all graphs are alike, and are clicked and
watched so briefly that much doubt remains. The error is the expected calibration error in ten bins.

`--full` adds four components with no base rate, and an unknown power, which takes over an hour.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
from _calibration import FULL, TARGET, WORLDS, calibration_error, table

from whyworlds import Event, Simulation, load

DATA = Path(__file__).parents[2] / "shared" / "data" / "devices"
SHAPES = {"reliable": 200, "unreliable": 5}
DOUBLE_COUNTED = {123, 134, 407, 418, 495, 634, 713}
NOISY = {"power": 0.6, "base_rate": 0.1, "clicks": 2, "interval": 1}
CASES = [
    ("3 components, with a base rate", NOISY, False),
    ("4 components, with none", {"components": 4, "clicks": 1}, False),
    ("3 components, the power unknown", NOISY, True),
][: 3 if FULL else 1]


def scenario(world: dict, shape: float, until: float, **agent: object):
    world = {"kind": "devices", "delay": {"gamma": {"mean": 1.5, "shape": shape}}, **world}
    return load({"until": until, "world": world, "agents": {"observer": {"kind": "bayes", **agent}}})


def by_trial(name: str) -> dict[int, list[dict[str, str]]]:
    rows = defaultdict(list)
    for row in csv.DictReader((DATA / f"{name}.csv").read_text().splitlines()):
        rows[int(row["trial"])].append(row)
    return rows


def observed(trial: dict[str, str], rows: list[dict[str, str]]):
    """The posterior at the end of one person's trial."""
    loaded = scenario({"components": int(trial["n_components"])}, SHAPES[trial["delay"]], 45)
    agent = Simulation(loaded).agents["observer"]
    for row in sorted(rows, key=lambda row: float(row["time"])):
        time, forced = float(row["time"]), row["kind"] == "intervention"
        agent.observe([Event(agent.clock.ticks(time), time, row["component"], forced=forced)])
    return agent.believe(agent.clock.ticks(45))[0]


def difference(posterior, reference: dict[str, str]) -> float:
    """The two directions of a pair belong to different components' parents, so they are independent."""
    x, y = reference["pair"]
    ours = np.outer(*([1 - posterior.edges[edge], posterior.edges[edge]] for edge in ((y, x), (x, y))))
    return abs(ours.ravel() - [float(reference[k]) for k in ("none", "forward", "backward", "both")]).max()


def peoples_trials() -> Iterator[tuple]:
    trials, events, reference = map(by_trial, ("trials", "events", "reference"))
    start = process_time()
    found = {number: observed(trial, events[number]) for number, (trial,) in trials.items()}
    seconds = process_time() - start
    whole = {number for number, (trial,) in trials.items() if float(trial["reference_until"] or 0) == 45}
    gaps = [max(difference(found[n], row) for row in reference[n]) for n in whole - DOUBLE_COUNTED]
    errors = [each.approximation.error for each in found.values() if each.approximation]
    yield "People's trials", "figure", "target"
    yield "explained, whole", sum(not each.unexplained for each in found.values()), len(trials)
    yield "seconds for all", f"{seconds:.1f}", "under 30"
    yield "within 0.01 of the authors'", sum(gap <= 0.01 for gap in gaps), len(gaps)
    yield "largest difference", f"{max(gaps):.4f}", "0.01"
    yield "approximate", f"{len(errors)}, with standard errors up to {max(errors, default=0):.2g}", ""


def calibration(cases=CASES, worlds: int = WORLDS) -> Iterator[tuple]:
    yield "Calibration", "worlds", "error of the best graph", "error of the edges", "target"
    rng = np.random.default_rng(0)
    for name, world, unknown in cases:
        best, edges = [], []
        loaded = scenario(world, 5, 5, **({"power": {"prior": "beta", "a": 3, "b": 2}} if unknown else {}))
        for seed in range(worlds):
            drawn = loaded.change({"world.power": rng.beta(3, 2)}) if unknown else loaded
            simulation = Simulation(drawn, seed).run()
            (posterior,), true = simulation.beliefs("observer"), set(simulation.world.edges)
            best.append((posterior.hypotheses[0].probability, set(posterior.hypotheses[0].edges) == true))
            edges += [(p, edge in true) for edge, p in posterior.edges.items()]
        yield name, f"{worlds:,}", calibration_error(best), calibration_error(edges), TARGET


if __name__ == "__main__":
    if DATA.is_dir():
        table(*peoples_trials())
    else:
        print("The public data sets are not in ../shared/data, so people's trials are skipped.\n")
    table(*calibration())
