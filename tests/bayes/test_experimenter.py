from itertools import combinations

import numpy as np
import pytest
from bayes.machines import UNIFORM, chance, edges, every_graph, simulate
from scipy.stats import entropy

import whyworlds
from whyworlds import Action, RunError, Theory
from whyworlds.agents.theories.stickball import experiments, theory
from whyworlds.core.trials import Graph, Trial, TrialTheory

ACTIONS = [None, Action("A"), Action("B"), Action("C")]


class Switches(TrialTheory, kind="test-switches"):
    """One switch of three lights the lamp, which also flickers by itself."""

    class Params(TrialTheory.Params):
        power: float = 0.9
        flicker: float = 0.1

    def hypotheses(self):
        return [Graph(name, [(name, "lamp")], prior) for name, prior in zip("ABC", (4, 3, 1), strict=True)]

    def likelihood(self, graph, trial):
        lit = self.params.power if graph.name in trial.happened else self.params.flicker
        return lit if "lamp" in trial.happened else 1 - lit


class Imagined(Switches, kind="test-imagined"):
    """The same, with gains found as a timed theory's are."""

    gains = Theory.gains


def lamp(**agent):
    world = {
        "kind": "objects",
        "actions": list("ABC"),
        "rules": [{"cause": "B", "effect": "lamp", "delay": 0}],
    }
    return whyworlds.Simulation({"world": world, "agents": {"it": {"kind": "experimenter", **agent}}})


def gains(simulation):
    agent = simulation.agents["it"]
    return agent.theory.gains(agent.evidence, ACTIONS, 1, 2, np.random.default_rng(0))


def information(prior, table):
    """The expected fall in entropy, for `table[outcome, hypothesis]`."""
    return entropy(prior) - sum(row.sum() * entropy(row) for row in np.array(table) * prior if row.any())


@pytest.mark.parametrize(("listed", "tolerance"), [(5, 1e-9), (0, 0.02)])
def test_a_lifts_gain_is_the_expected_fall_in_entropy(listed, tolerance, monkeypatch):
    monkeypatch.setattr(theory, "LISTED", listed)
    monkeypatch.setattr(experiments, "OUTCOMES", 1500)
    simulation = simulate({"balls": 3, "trials": [{"moved": ["A", "B"]}, {"do": "C", "moved": "A"}]}).run()
    graphs = list(every_graph("ABC"))
    prior = [simulation.beliefs("it")[0].probability(edges(graph)) for graph in graphs]
    for forced, gain in zip(["", *"ABC"], gains(simulation), strict=True):
        outcomes = {
            Trial(frozenset([*forced, *moved]), frozenset(forced))
            for n in range(4)
            for moved in combinations("ABC", n)
        }
        table = [[chance(graph, outcome, 0.47, 0.75) for graph in graphs] for outcome in outcomes]
        assert gain == pytest.approx(information(prior, table), abs=tolerance)


@pytest.mark.parametrize(("kind", "tolerance"), [("test-switches", 1e-9), ("test-imagined", 0.06)])
def test_a_users_theory_gets_its_gains_by_listing_or_by_imagining(kind, tolerance):
    lit = np.array([[0.1] * 3, *(0.1 + 0.8 * np.eye(3))])
    expected = [information([4 / 8, 3 / 8, 1 / 8], [row, 1 - row]) for row in lit]
    assert gains(lamp(theory=kind)) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    "agent",
    [
        {"theory": "test-switches"},
        {"theory": "test-imagined"},
        {"theory": "test-switches", "power": {**UNIFORM, "min": 0.5}},
    ],
)
def test_it_finds_the_cause_under_a_users_theory(agent):
    found = lamp(**agent).run().report()["agents"]["it"]
    assert (found["hypotheses"][0]["name"], found["status"]) == ("B", "sure enough")


class Restless(Switches, kind="test-restless-theory"):
    """Either the lamp flickers by itself, or it does not."""

    def hypotheses(self):
        return [Graph("flickers", [("?1", "lamp")]), Graph("steady", [])]

    def likelihood(self, graph, trial):
        lit = 0.5 * bool(graph.edges)
        return lit if "lamp" in trial.happened else 1 - lit

    def experiments(self, evidence):
        return [None]


def test_a_turn_in_which_nothing_happens_is_a_trial():
    found = lamp(theory="test-restless-theory").run().report()["agents"]["it"]
    assert found["hypotheses"][0]["probability"] == pytest.approx(1 / (1 + 0.5**5))


def test_a_likelihood_that_is_no_probability_is_refused():
    with pytest.raises(RunError, match="Return a probability"):
        lamp(theory="test-switches", power=1.5).run()


def test_it_needs_fewer_trials_than_random_interventions():
    agents = {name: {"kind": "experimenter", "strategy": name} for name in ("information", "random")}
    scenario = whyworlds.load({"world": {"kind": "stickball", "balls": 5}, "agents": agents})
    reports = [whyworlds.run(scenario, seed)["agents"] for seed in range(24)]
    chosen, random = (sum(report[name]["scores"]["trials"] for report in reports) for name in agents)
    assert chosen < 0.9 * random


def test_it_stops_at_the_first_trial_that_makes_it_sure():
    simulation, best = simulate({"balls": 3}, {"kind": "experimenter", "confidence": 0.9}), []
    simulation.subscribe(lambda _: best.append(simulation.beliefs("it")[0].hypotheses[0].probability))
    assert simulation.run().report()["agents"]["it"]["scores"]["turns"] == len(best)
    assert max(best[:-1]) < 0.9 <= best[-1]


@pytest.mark.parametrize(
    ("world", "agent", "status"),
    [
        ({"beta": 0}, {}, "no experiment can tell"),
        ({"alpha": 0, "beta": 1, "causes": {"A": "?1", "B": "?2"}}, {}, "no experiment can tell"),
        ({}, {"turns": 2}, "out of turns"),
        ({"trials": 2}, {}, "not yet sure"),
        ({"causes": "random", "trials": [{"moved": "A"}]}, {"alpha": 0}, "cannot explain"),
    ],
)
def test_it_says_why_it_stopped_unsure(world, agent, status):
    found = simulate(world, {"kind": "experimenter", "confidence": 1, **agent}).run().report()["agents"]["it"]
    assert status in found["status"]
    assert found["scores"]["turns"] < 10


class Power(Switches, kind="test-power"):
    """The graph is as good as known, so only the power is left to learn."""

    def hypotheses(self):
        return [Graph("B", [("B", "lamp")]), Graph("none", [], 1e-6)]


def test_it_values_what_an_action_teaches_about_an_unknown_parameter():
    first = lamp(theory="test-power", power=UNIFORM, confidence=1, turns=1).run().agents["it"].experiments[0]
    assert first.action == Action("B")
    assert first.gain == pytest.approx(
        1 - 1 / (2 * np.log(2)), abs=0.05
    )  # one toss of a coin of unknown bias
