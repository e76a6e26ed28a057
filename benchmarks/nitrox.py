"""The theories of Nitro X: their calibration, and the speed of the complete one.

Complete theory. The world draws each trial from the theory's prior, and is stopped at a fixed time, so that
some cans still stand. The error is the expected calibration error in ten bins, of the three explanations, of
each can's being in the hidden cause's reach, of the waves' edges and of the best history. The laws are chosen
so that all three explanations are common. With coarse frames, waves cross several cans within one frame, and
inference is approximate.

The sigmoid. Worlds follow the paper's story, one moment to a unit of time: a can explodes with chance alpha,
or alpha + beta in the moment when a hidden cause fires. Those in which all of 2, 3 or 4 cans explode at once
are kept. The formula weighs no hidden cause against one that fires in that very moment, so the first row has
just those two kinds of world. The second adds those whose hidden cause fired at another time, which the paper
leaves out. It shows the size of that approximation, and has no target.

Speed. CPU time from a loaded scenario to its report, the slowest of five seeds.

`--full` adds a calibration with the speed and the spontaneous rate unknown, which takes ten minutes.
"""

from collections.abc import Iterator
from functools import cache
from time import process_time

import numpy as np
from _calibration import BAYES, FULL, TARGET, WORLDS, calibration_error, table

from whyworlds import Simulation, load, run

LAWS = {"cans": 4, "spontaneous_rate": 0.2, "hidden_rate": 0.5, "hidden_prior": 0.5, "wave_power": 0.4}
PRIORS = {
    "speed": {"prior": "lognormal", "median": 2, "sigma": 0.4},
    "spontaneous_rate": {"prior": "gamma", "mean": 0.2, "shape": 2},
}
CASES = [
    ("sharp frames", {}, False),
    ("coarse frames", {"resolution": 1}, False),
    ("two unknowns", {"resolution": 0.1}, True),
][: 3 if FULL else 2]
SIGMOID = {"alpha": 0.05, "beta": 0.2, "gamma": 0.05, "prior": 0.5}


def scenario(world: dict, agents: dict = BAYES, **rest: object):
    return load({"world": {"kind": "nitrox", **world}, "agents": agents, **rest})


def calibration(cases=CASES, worlds: int = WORLDS) -> Iterator[tuple]:
    yield "Complete theory", "worlds", "explanations", "reach", "edges", "best history", "target"
    rng = np.random.default_rng(0)
    for name, changes, unknown in cases:
        answers, reach, edges, best = claims = [], [], [], []
        loaded = scenario(
            LAWS | changes, {"observer": {"kind": "bayes", **(PRIORS if unknown else {})}}, until=4
        )
        for seed in range(worlds):
            drawn = {"world.speed": 2 * rng.lognormal(0, 0.4), "world.spontaneous_rate": rng.gamma(2, 0.1)}
            simulation = Simulation(loaded.change(drawn) if unknown else loaded, seed).run()
            (posterior, found), world = simulation.beliefs("observer"), simulation.world
            truth, top = world.truth(), posterior.hypotheses[0]
            answers += [(p, answer == truth.explanation) for answer, p in found.answer.items()]
            reach += [(p, can in world.reached) for can, p in found.reach.items()]
            edges += [(p, edge in truth.edges) for edge, p in posterior.edges.items()]
            best.append((top.probability, set(top.edges) == set(truth.edges)))
        yield name, f"{worlds:,}", *map(calibration_error, claims), TARGET


def simultaneous_explosions(cans: int, rng: np.random.Generator, draws: int = 1_500_000) -> np.ndarray:
    """A row for each world that is kept: its cans, the moment, a hidden cause, and its firing just then."""
    hidden, fires = rng.random(draws) < SIGMOID["prior"], rng.geometric(SIGMOID["gamma"], draws)
    moments = rng.geometric(SIGMOID["alpha"], (cans, draws))
    hit = hidden & (rng.random(moments.shape) < SIGMOID["beta"] / (1 - SIGMOID["alpha"]))
    moments = np.where(hit, np.minimum(moments, fires), moments)
    rows = np.column_stack([np.full(draws, cans), moments[0] - 1, hidden, fires == moments[0]])
    return rows[(moments == moments[0]).all(axis=0)]


def sigmoid(worlds: int = WORLDS) -> Iterator[tuple]:
    @cache
    def believed(cans: int, at: int) -> float:
        world = {"cans": cans, "resolution": 1, "script": [{"at": at, "explode": "all"}]}
        agents = {"paper": {"kind": "bayes", "theory": "simultaneous", **SIGMOID}}
        return run(scenario(world, agents))["agents"]["paper"]["explanations"]["hidden"]

    yield "The sigmoid", "worlds", "error", "target"
    rng = np.random.default_rng(0)
    every = rng.permutation(np.vstack([simultaneous_explosions(cans, rng) for cans in (2, 3, 4)]))
    for name, rows, target in (
        ("a hidden cause fires in that moment, or there is none", every[every[:, 2] <= every[:, 3]], TARGET),
        ("it may also fire at another time", every, ""),
    ):
        claims = [(believed(cans, at), hidden) for cans, at, hidden, _ in rows[:worlds].tolist()]
        yield name, f"{len(claims):,}", calibration_error(claims), target


def speed() -> Iterator[tuple]:
    yield "Speed", "cans", "seconds", "target"
    at_once = {"script": [{"at": 2, "explode": "all"}]}
    for name, world in (
        ("following the laws", {}),
        ("no waves, so all at different times", {"wave_power": 0}),
        ("all at once", at_once),
        ("all at once, with waves inside the frame", at_once | {"speed": 100}),
    ):
        for cans in (20, 200):
            loaded, seconds = scenario(world | {"cans": cans}), []
            for seed in range(5):
                start = process_time()
                Simulation(loaded, seed).run().report()
                seconds.append(process_time() - start)
            yield name, cans, f"{max(seconds):.3f}", "under 1" * (cans == 200)


if __name__ == "__main__":
    for part in (speed, sigmoid, calibration):
        table(*part())
