import json
import pickle
from fractions import Fraction
from itertools import islice
from math import log

import numpy as np
import pytest
from bayes.machines import UNIFORM, edges, every_graph, likelihood, posterior, simulate, watch
from scipy.stats import binomtest

import whyworlds
from whyworlds import InputError
from whyworlds.agents.theories.stickball import theory
from whyworlds.core.beliefs.graph_scores import shape
from whyworlds.core.trials import Trial

GRAPHS = ["independent causes", "common cause", "A causes B", "B causes A"]


def trial(moved, forced=""):
    return Trial(frozenset(moved), frozenset(forced))


def table_1(a, b):
    """As printed in the paper, for Graphs 0, 1 and 2; Graph 3 is Graph 2 with the balls exchanged."""
    return {
        trial("AB"): [(a * b) ** 2, a * b**2, a * b**2, a * b**2],
        trial("B"): [a * b * (1 - a * b), a * b * (1 - b), 0, a * b * (1 - b)],
        trial("A"): [a * b * (1 - a * b), a * b * (1 - b), a * b * (1 - b), 0],
        trial(""): [(1 - a * b) ** 2, 1 - 2 * a * b + a * b**2, 1 - a * b, 1 - a * b],
        trial("AB", "B"): [a * b, a * b, a * b, b],
        trial("AB", "A"): [a * b, a * b, b, a * b],
    }


@pytest.mark.parametrize(("alpha", "beta"), [(0.47, 0.75), (0.1, 0.3), (1, 1), (0, 0.5), (0.6, 0)])
def test_the_principles_give_table_1(alpha, beta):
    held = simulate({"alpha": alpha, "beta": beta}).agents["it"].theory
    assert [graph.name for graph in held.hypotheses()] == GRAPHS
    for event, row in table_1(alpha, beta).items():
        assert [held.likelihood(graph, event) for graph in held.hypotheses()] == pytest.approx(row)


@pytest.mark.parametrize(
    ("column", "causes"), [(0, ("?1", "?2")), (1, ("?1", "?1")), (2, ("?1", "A")), (3, ("B", "?1"))]
)
def test_simulated_frequencies_agree_with_table_1(column, causes):
    seen = watch(simulate({"causes": dict(zip("AB", causes, strict=True)), "trials": 6000, "lifts": 0.5}))
    for event, row in table_1(0.47, 0.75).items():
        chances = sum(times for other, times in seen.items() if other.forced == event.forced)
        assert binomtest(seen.get(event, 0), chances, row[column]).pvalue > 1e-4


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("common", {}, [0.036228, 0.742421, 0.110675, 0.110675]),
        ("independent", {}, [0.954852, 0.045148, 0, 0]),
        ("one-cause", {}, [0.165153, 0.165153, 0.504540, 0.165153]),
        ("pointing", {}, [0.687088, 0.312912, 0, 0]),
        ("common", {"gamma": 4, "delta": 2, "alpha": 0.4}, [0.048657, 0.950337, 0.000503, 0.000503]),
    ],
)
def test_the_kushnir_conditions_give_the_reference_posteriors(name, changes, expected):
    report = whyworlds.run(f"stickball-{name}", set={f"agents.observer.{k}": v for k, v in changes.items()})
    found = {each["name"]: each["probability"] for each in report["agents"]["observer"]["hypotheses"]}
    assert [found[graph] for graph in GRAPHS] == pytest.approx(expected, abs=1e-6)


@pytest.fixture(params=["listed", "summed"])
def way(request, monkeypatch):
    if request.param == "summed":
        monkeypatch.setattr(theory, "LISTED", 0)


@pytest.mark.usefixtures("way")
@pytest.mark.parametrize(
    ("alpha", "beta", "gamma", "delta"),
    [
        (0.47, 0.75, 1, 1),
        (0.8, 0.4, 2, 3),
        (1, 0.5, 1, 1),
        (0.5, 1, 0, 0.5),
        (0, 0.7, 1, 1),
        (0.3, 0, 1, 1),
        (1, 1, 1, 1),
    ],
)
def test_the_posterior_is_that_of_brute_force(alpha, beta, gamma, delta):
    world = {"balls": 4, "alpha": alpha, "beta": beta, "trials": 7, "lifts": 0.4}
    simulation = simulate(
        world, {"gamma": gamma, "delta": delta, "top": 30}, seed=round(10 * alpha + 100 * beta)
    )
    trials, graphs = watch(simulation), list(every_graph("ABCD"))
    priors = np.array([delta ** -sum(len(group) > 1 for group in shape(edges(g))[1]) for g in graphs], float)
    joint = priors / priors.sum() * [likelihood(graph, trials, alpha, beta, gamma) for graph in graphs]
    expected, (found,) = joint / joint.sum(), simulation.beliefs("it")
    assert found.log_evidence == pytest.approx(log(joint.sum()))
    assert [found.probability(edges(graph)) for graph in graphs] == pytest.approx(expected)
    best = [each.probability for each in found.hypotheses]
    assert best + [0] * (30 - len(best)) == pytest.approx(sorted(expected, reverse=True)[:30])
    assert len({each.name for each in found.hypotheses}) == len(best)
    for each in found.hypotheses:
        assert each.prior * np.exp(each.log_likelihood) / joint.sum() == pytest.approx(each.probability)
    for (cause, effect), p in found.edges.items():
        assert p == pytest.approx(expected @ [graph[effect] == cause for graph in graphs], abs=1e-12)
    for (a, b), p in found.common_causes.items():
        assert p == pytest.approx(expected @ [g[a] == g[b] and "?" in g[a] for g in graphs], abs=1e-12)


def test_sums_keep_their_accuracy_where_a_determinant_would_cancel(monkeypatch):
    """A and B move only together, so a cycle between them outweighs every forest by hundreds of nats."""
    monkeypatch.setattr(theory, "LISTED", 0)
    staged = [
        {"moved": ["A", "B"], "repeat": 3000},
        {"moved": ["A", "B", "C"], "repeat": 1000},
        {"repeat": 6000},
    ]
    simulation = simulate({"balls": 3, "alpha": 0.5, "beta": 0.75, "trials": staged})
    trials, graphs = watch(simulation), list(every_graph("ABC"))
    exact = [likelihood(graph, trials, Fraction(1, 2), Fraction(3, 4)) for graph in graphs]
    total = sum(exact)
    expected = np.array([float(each / total) for each in exact])
    marginals = simulation.beliefs("it")[0].edges
    assert 0.1 < marginals["A", "B"] < 0.9
    for (cause, effect), p in marginals.items():
        assert p == pytest.approx(expected @ [graph[effect] == cause for graph in graphs], abs=1e-9)


def test_ten_balls_stay_right_after_ten_thousand_trials():
    simulation = simulate({"balls": 10, "trials": 10_000, "lifts": 0.2}, seed=1).run()
    (found,), causes = simulation.beliefs("it"), simulation.world.causes
    assert found.count == 6_861_571_205
    assert shape(found.hypotheses[0].edges) == shape(edges(causes))
    assert found.edges == pytest.approx({(c, e): float(causes[e] == c) for c, e in found.edges}, abs=1e-9)
    shared = {(a, b): float(causes[a] == causes[b] and "?" in causes[a]) for a, b in found.common_causes}
    assert found.common_causes == pytest.approx(shared, abs=1e-9)
    assert pickle.loads(pickle.dumps(found.hypotheses)) == list(found.hypotheses)


def test_the_best_graphs_are_found_among_billions_of_near_ties():
    """Nine balls never move, so any chain among them fits as well as any other."""
    found = posterior({"balls": 11, "trials": [{"moved": ["A", "B"], "repeat": 4}, {"do": "A", "repeat": 2}]})
    assert len({each.name for each in found.hypotheses}) == 20
    assert [each.probability for each in found.hypotheses] == pytest.approx(
        [found.hypotheses[0].probability] * 20, rel=1e-6, abs=0
    )


def test_sampling_agrees_with_the_exact_sums_within_its_stated_error(monkeypatch):
    world, agent = {"balls": 7, "trials": 25, "lifts": 0.4}, {"delta": 2, "gamma": 1.5}
    exact = posterior(world, agent)
    monkeypatch.setattr(theory, "SUMMED", 0)
    sampled = posterior(world, agent)
    assert exact.approximation is None
    assert 0 < (error := sampled.approximation.error) < 0.05
    assert sampled.probabilities() == pytest.approx(exact.probabilities(), abs=4 * error)
    for each in islice(exact.hypotheses, 3):
        assert sampled.probability(each.edges) == pytest.approx(each.probability, abs=4 * error)


def test_twenty_balls_are_found_by_sampling():
    report = simulate({"balls": 20, "trials": 800, "lifts": 0.5}).run().report()["agents"]["it"]
    assert report["scores"]["p_true"] > 0.95
    assert "Gibbs" in report["approximation"]["method"]


def test_the_theory_is_calibrated_on_worlds_from_its_prior():
    scenario = simulate({"balls": 3, "trials": 10, "lifts": 0.5}).scenario
    claims = []
    for seed in range(1000):
        simulation = whyworlds.Simulation(scenario, seed).run()
        claims += [
            (p, simulation.world.causes[e] == c) for (c, e), p in simulation.beliefs("it")[0].edges.items()
        ]
    probability, true = np.array(claims).T
    gaps = np.bincount(np.minimum(probability * 10, 9).astype(int), probability - true)
    assert np.abs(gaps).sum() / len(claims) < 0.03


@pytest.mark.parametrize("balls", [2, 7, 15])
def test_impossible_evidence_is_reported_as_such(balls):
    report = (
        simulate({"balls": balls, "alpha": 0, "trials": [{}, {"moved": "B"}, {"do": "A"}]}).run().report()
    )
    found = json.loads(report.json())["agents"]["it"]
    assert (found["hypotheses"], found["edges"], found["scores"]) == ([], [], {"unexplained": 1})
    assert ("[B]" if balls < 15 else "no graph") in found["unexplained"]


def test_reading_beliefs_on_the_way_changes_nothing():
    world = {"balls": 6, "trials": 30, "lifts": 0.5}
    stepped = simulate(world)
    while stepped.step():
        stepped.beliefs("it")
    assert stepped.report() == simulate(world).run().report()


def test_a_log_gives_the_beliefs_of_the_same_trials_live(tmp_path):
    rows = [f"{time},{ball},false" for time in (1, 2) for ball in "AB"] + ["3,trial,false", "4,A,true"]
    (tmp_path / "log.csv").write_text("\n".join(["time,event,forced", *rows]))
    agents = {"it": {"kind": "bayes", "theory": "stickball"}}
    logged = whyworlds.run({"world": {"kind": "log", "path": str(tmp_path / "log.csv")}, "agents": agents})
    live = posterior({"trials": [{"moved": ["A", "B"], "repeat": 2}, {}, {"do": "A"}]})
    assert logged.beliefs["it"][0] == live


@pytest.mark.parametrize(
    ("balls", "agent", "limit"), [(61, {}, "up to 60 balls"), (15, {"alpha": UNIFORM}, "up to 14 balls")]
)
def test_too_many_balls_are_refused_before_the_run(balls, agent, limit):
    with pytest.raises(InputError, match=limit):
        simulate({"balls": balls}, agent)
