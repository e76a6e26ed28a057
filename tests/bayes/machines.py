"""Ways to run the stick-ball world, and a brute-force posterior that shares no code with the theory."""

from itertools import product
from math import prod

from whyworlds import Simulation
from whyworlds.core.trials import Trials

UNIFORM = {"prior": "uniform"}


def simulate(world, agent=None, seed=0, **top):
    agents = {"it": {"kind": "bayes", **(agent or {})}}
    return Simulation({"world": {"kind": "stickball", **world}, "agents": agents, **top}, seed)


def posterior(world, agent=None, seed=0):
    return simulate(world, agent, seed).run().beliefs("it")[0]


def watch(simulation):
    """Runs it, and returns how often each trial was shown."""
    trials = Trials()
    simulation.subscribe(trials.observe)
    simulation.run()
    return trials.counts


def every_graph(balls):
    """Each as a mapping from ball to cause, a hidden cause being named after its first ball."""
    for choice in product([*balls, *(f"?{ball}" for ball in balls)], repeat=len(balls)):
        causes = dict(zip(balls, choice, strict=True))
        tops = list(balls)
        for _ in balls:
            tops = [causes.get(node, node) for node in tops]
        if all(top[0] == "?" and balls[choice.index(top)] == top[1:] for top in tops):
            yield causes


def chance(causes, trial, alpha, beta):
    """The sum over every state of the hidden causes."""
    hidden = sorted({cause for cause in causes.values() if cause[0] == "?"})
    total = 0
    for states in product([False, True], repeat=len(hidden)):
        moving = trial.happened | {name for name, state in zip(hidden, states, strict=True) if state}
        follows = {ball: beta * (causes[ball] in moving) for ball in causes if ball not in trial.forced}
        total = total + prod(alpha if state else 1 - alpha for state in states) * prod(
            p if ball in moving else 1 - p for ball, p in follows.items()
        )
    return total


def likelihood(causes, trials, alpha, beta, gamma=1):
    return prod(chance(causes, t, alpha, beta) ** (n * (gamma if t.forced else 1)) for t, n in trials.items())


def edges(causes):
    return [(cause, ball) for ball, cause in causes.items()]
