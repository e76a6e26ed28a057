import pytest

from whyworlds import Simulation, load


@pytest.fixture
def play():
    """Runs one agent in a world, and gives its part of the report."""

    def run(world, agent="planner", seed=0, **more):
        agent = {"kind": agent} if isinstance(agent, str) else agent
        scenario = load({"world": world, "agents": {"a": agent}, **more})
        return Simulation(scenario, seed).run().report()["agents"]["a"]

    return run
