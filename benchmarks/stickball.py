"""The stick-ball theory: its speed, its calibration, the experimenter and the chi-squared baseline.

Update. Three balls, random trials of which half are lifts. After each trial, both sides give the posterior
over all 26 graphs. pgmpy has a Bayesian network for each graph and lift, with its inference engine, built
before the clock starts; a trial is one variable-elimination query to each.

Ten balls. The time to the exact marginals after 10,000 trials, counting the trials included.

Calibration. Worlds are drawn from the theory's prior, with the parameters too where they are unknown. Each
shows 12 trials, half of them lifts. The error is the expected calibration error in ten bins.

Experimenter. Turns until the best graph has 0.95, on the same random five-ball machines for each strategy.

Baseline. How often each agent names the true graph, a tie or an open question counting as a guess. The
chi-squared agent is shown at the best of three significance levels for each row.

All times are CPU times. `--full` has more runs, and adds the calibrations with six balls and with unknown
parameters; the last is slow.
"""

import gc
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from time import process_time

import numpy as np
from _calibration import BAYES, FULL, TARGET, WORLDS, calibration_error, table

from whyworlds import Simulation, load
from whyworlds.core.beliefs.graph_scores import shape
from whyworlds.core.events import is_hidden

CALIBRATED = [(3, False), (6, False), (3, True)][: 3 if FULL else 1]
"""How many balls, and whether alpha and beta are unknown."""


def scenario(agents: dict, **world: object):
    return load({"world": {"kind": "stickball", **world}, "agents": agents})


def recorded(balls: int, trials: int):
    """A fresh agent, each trial's events and the true edges."""
    loaded, ticks = scenario(BAYES, balls=balls, trials=trials, lifts=0.5), []
    simulation = Simulation(loaded)
    simulation.subscribe(ticks.append)
    simulation.run()
    return Simulation(loaded).agents["observer"], ticks, simulation.world.truth().edges


def pgmpy_engine(edges, lifted: str | None, alpha: float, beta: float):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    network = DiscreteBayesianNetwork([edge for edge in edges if edge[1] != lifted])
    network.add_nodes_from({node for edge in edges for node in edge})
    for cause in {cause for cause, _ in edges if is_hidden(cause)}:
        network.add_cpds(TabularCPD(cause, 2, [[1 - alpha], [alpha]]))
    for cause, ball in edges:
        follows = TabularCPD(ball, 2, [[1, 1 - beta], [0, beta]], [cause], [2])
        network.add_cpds(TabularCPD(ball, 2, [[0], [1]]) if ball == lifted else follows)
    return VariableElimination(network)


def update() -> None:
    if not find_spec("pgmpy"):
        print("pgmpy is not installed, so the update is not compared.\n")
        return
    agent, ticks, _ = recorded(balls=3, trials=500)
    balls, laws = agent.theory.balls, (agent.theory.params.alpha, agent.theory.params.beta)
    graphs = list(agent.theory.hypotheses())
    engines = {lift: [pgmpy_engine(graph.edges, lift, *laws) for graph in graphs] for lift in (None, *balls)}

    gc.freeze()  # or a collection on either side would search all of pgmpy's imports and networks
    start, theirs = process_time(), [np.full(len(graphs), 1 / len(graphs))]
    for events in ticks:
        lifted = next((event.name for event in events if event.forced), None)
        states = {ball: int(any(event.name == ball for event in events)) for ball in balls}
        joints = (engine.query(list(balls), show_progress=False) for engine in engines[lifted])
        weights = theirs[-1] * [joint.get_value(**states) for joint in joints]
        theirs.append(weights / weights.sum())
    peer = (process_time() - start) / len(ticks)

    agent.believe(0)  # builds the hypothesis space, as the networks were built above
    start, ours = process_time(), []
    for events in ticks:
        agent.observe(events)
        ours.append(agent.believe(events[0].tick)[0])
    own = (process_time() - start) / len(ticks)

    found = [[posterior.probability(graph.edges) for graph in graphs] for posterior in ours]
    table(
        ("Update at three balls", "whyworlds", "pgmpy", "ratio", "target", "largest difference"),
        (
            "a trial",
            f"{own * 1e6:.0f} µs",
            f"{peer * 1e6:,.0f} µs",
            f"{peer / own:.0f}x",
            "100x",
            f"{np.abs(np.array(theirs[1:]) - found).max():.0e}",
        ),
    )


def many_balls() -> Iterator[tuple]:
    yield "Balls", "graphs", "trials", "seconds", "target", "P(true graph)"
    for balls, trials in ((10, 50), (10, 10_000), (14, 10_000)):
        agent, ticks, truth = recorded(balls, trials)
        start = process_time()
        for events in ticks:
            agent.observe(events)
        (posterior,) = agent.believe(ticks[-1][0].tick)
        posterior.report()
        seconds = process_time() - start
        yield (
            balls,
            f"{posterior.count:,}",
            f"{trials:,}",
            f"{seconds:.3f}",
            "under 1" * (balls == 10),
            f"{posterior.probability(truth):.6f}",
        )


def calibration(cases=CALIBRATED, worlds: int = WORLDS) -> Iterator[tuple]:
    yield "Calibration", "worlds", "error of the best graph", "error of the links", "target"
    rng = np.random.default_rng(0)
    for balls, unknown in cases:
        best, links = [], []
        priors = {"alpha": {"prior": "uniform"}, "beta": {"prior": "beta", "a": 3, "b": 1}} if unknown else {}
        loaded = scenario({"observer": {"kind": "bayes", **priors}}, balls=balls, trials=12, lifts=0.5)
        for seed in range(worlds):
            drawn = {"world.alpha": rng.random(), "world.beta": rng.beta(3, 1)}
            simulation = Simulation(loaded.change(drawn) if unknown else loaded, seed).run()
            (posterior,) = simulation.beliefs("observer")
            edges, groups = true = shape(simulation.world.truth().edges)
            best.append((posterior.hypotheses[0].probability, shape(posterior.hypotheses[0].edges) == true))
            links += [(p, edge in edges) for edge, p in posterior.edges.items()]
            links += [(p, any({*pair} <= g for g in groups)) for pair, p in posterior.common_causes.items()]
        name = f"{balls} balls" + ", alpha and beta unknown" * unknown
        yield name, f"{worlds:,}", calibration_error(best), calibration_error(links), TARGET


def scores(loaded, runs: int, name: str) -> np.ndarray:
    """[agent, run]"""
    reports = (Simulation(loaded, seed).run().report()["agents"] for seed in range(runs))
    return np.array([[agent["scores"][name] for agent in report.values()] for report in reports]).T


def experimenter() -> Iterator[tuple]:
    runs = 2000 if FULL else 400
    yield f"Five balls, {runs:,} machines", "mean trials", "median", "share of random's", "target"
    strategies = {name: {"kind": "experimenter", "strategy": name} for name in ("information", "random")}
    turns = scores(scenario(strategies, balls=5), runs, "turns")
    for name, row in zip(strategies, turns, strict=True):
        mean = f"{row.mean():.1f} ± {row.std() / runs**0.5:.1f}"
        yield (
            name,
            mean,
            f"{np.median(row):g}",
            f"{row.mean() / turns[1].mean():.3f}",
            "0.8" * (name != "random"),
        )


def baseline() -> Iterator[tuple]:
    yield "Balls", "trials", "bayes correct", "constraint correct"
    agents = BAYES | {str(level): {"kind": "constraint", "level": level} for level in (0.05, 0.01, 0.001)}
    for balls, trials in product((2, 4), (10, 30, 100, 1000)):
        runs = (1000 if FULL else 200) // (4 if trials > 100 else 1)
        bayes, *others = scores(
            scenario(agents, balls=balls, trials=trials, lifts=0.5), runs, "correct"
        ).mean(1)
        yield balls, f"{trials:,}", f"{bayes:.2f}", f"{max(others):.2f}"


if __name__ == "__main__":
    update()
    for part in (many_balls, calibration, experimenter, baseline):
        table(*part())
