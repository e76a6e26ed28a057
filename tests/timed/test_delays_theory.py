import csv
from collections import defaultdict
from itertools import permutations, product
from math import exp, log, prod

import numpy as np
import pytest
from scipy.stats import gamma

import whyworlds
from whyworlds.agents.bayes import Bayes
from whyworlds.agents.theories.delays import few, parents
from whyworlds.core.agent import Briefing
from whyworlds.core.clock import Clock
from whyworlds.core.errors import InputError
from whyworlds.core.events import Event
from whyworlds.core.world import Description

CLOCK = Clock()


def believe(rows, until, shape=5, **params):
    """Rows are (time, name, forced), and perhaps a stream."""
    params = {"theory": "delays", "delay": {"gamma": {"mean": 1.5, "shape": shape}}} | params
    agent = Bayes(Bayes.Params(**params), Briefing("observer", Description(), CLOCK))
    for time, name, forced, *stream in sorted(rows):
        agent.observe([Event(CLOCK.ticks(time), time, name, forced=forced, stream="".join(stream))])
    return agent.believe(CLOCK.ticks(until))[0]


@pytest.fixture(params=["few", "sweep"])
def way(request, monkeypatch):
    if request.param == "sweep":
        monkeypatch.setattr(few, "MAX_STEPS", -1)


def random_rows(rng, count, span, names="ABC"):
    times = np.sort(rng.uniform(0, span, count)).round(3).tolist()
    return [(t, str(rng.choice(list(names))), i < 3 or rng.random() < 0.3) for i, t in enumerate(times)]


def by_enumeration(rows, until, shape, power, base_rate):
    """The likelihood of every graph, from each way to give each activation a cause of its own, or none."""
    law = gamma(shape, scale=1.5 / shape)
    times = np.array([time for time, _, _ in rows])
    density, miss = law.pdf(times[:, None] - times).tolist(), (1 - power * law.cdf(until - times)).tolist()

    def ways(effects, free):
        if not effects:
            return prod(miss[cause] for _, cause in free)
        effect, *rest = effects
        fits = [link for link in free if link[0] == rows[effect][1] and link[1] < effect]
        caused = sum(power * density[effect][link[1]] * ways(rest, free - {link}) for link in fits)
        return caused + (base_rate and base_rate * ways(rest, free))

    effects, pairs = [i for i, row in enumerate(rows) if not row[2]], list(permutations("ABC", 2))
    for present in product((False, True), repeat=6):
        edges = frozenset(pair for pair, there in zip(pairs, present, strict=True) if there)
        links = {(child, i) for parent, child in edges for i, row in enumerate(rows) if row[1] == parent}
        yield edges, ways(effects, links) * exp(-3 * base_rate * until)


@pytest.mark.parametrize(
    ("shape", "power", "base_rate"), [(5, 0.9, 0), (2, 0.5, 0.2), (30, 1, 0.05), (1, 0.9, 0)]
)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("way")
def test_the_posterior_matches_an_enumeration_of_graphs_and_assignments(seed, shape, power, base_rate):
    rows = [(0, "A", True), (0.01, "B", True), *random_rows(np.random.default_rng(seed), 8, 5)]
    rows.sort()
    wanted = dict(by_enumeration(rows, 5.5, shape, power, base_rate))
    total = sum(wanted.values())
    found = believe(rows, 5.5, shape, components=3, power=power, base_rate=base_rate)
    assert found.log_evidence == pytest.approx(log(total / 64))
    assert {frozenset(h.edges): h.probability for h in found.hypotheses} == pytest.approx(
        {edges: p / total for edges, p in wanted.items()}, abs=1e-9
    )
    for edge, p in found.edges.items():
        assert p == pytest.approx(sum(q for edges, q in wanted.items() if edge in edges) / total, abs=1e-9)


def test_many_overlapping_activations_match_the_permanent():
    rng = np.random.default_rng(0)
    causes, effects = rng.uniform(0, 1, 8).round(3), rng.uniform(1.1, 2.5, 8).round(3)
    weights = 0.9 * gamma(5, scale=0.3).pdf(effects[:, None] - causes)
    permanent = weights[np.arange(8), np.array(list(permutations(range(8))))].prod(axis=1).sum()
    rows = [(t, "A", True) for t in causes] + [(t, "B", False) for t in effects]
    assert believe(rows, 9, components=2).hypotheses[0].log_likelihood == pytest.approx(log(permanent))


def test_one_cause_cannot_explain_two_activations_of_one_child():
    rows = [(0, "A", True), (1.4, "B", False), (1.6, "B", False)]
    assert "one to one" in believe(rows, 9, components=2).unexplained
    assert believe(rows, 9, components=2, base_rate=0.01).edges["A", "B"] > 0.9


def test_an_activation_out_of_the_blue_is_named():
    assert "B activates at time 2" in believe([(2, "B", False)], 9, components=3).unexplained


def test_a_far_fetched_assignment_is_found_when_it_is_the_only_one():
    rows = [(0, "A", True), (2, "A", True), (3.5, "B", False), (3.52, "B", False)]
    rows += [(t + 4 * i, name, name == "A") for i in range(2, 20) for t, name in ((0, "A"), (1.5, "B"))]
    assert believe(rows, 90, 200, components=2).edges["A", "B"] == 1


@pytest.mark.usefixtures("way")
@pytest.mark.parametrize("delay", [0.05, 5, 19])
def test_a_delay_deep_in_the_tail_is_unlikely_but_not_impossible(delay):
    found = believe([(1, "A", True), (1 + delay, "B", False)], 45, 200, components=2)
    fit = gamma(200, scale=1.5 / 200).logpdf(delay) + log(0.9)
    assert found.log_evidence == pytest.approx(fit + log((1 + 0.1) / 4))


def test_streams_do_not_cause_each_other():
    rows = [(0, "A", True, "one"), (1.5, "B", False, "two")]
    assert believe(rows, 9, components=2).unexplained


def test_components_default_to_the_events_seen_and_a_list_that_misses_them_all_is_reported():
    rows = [(0, "switch", True), (1.5, "lamp", False)]
    assert believe(rows, 9).edges["switch", "lamp"] == 1
    assert "the first is 'switch'" in believe(rows, 9, components=["A", "B"]).unexplained


def test_too_many_components_are_refused():
    with pytest.raises(InputError, match="can weigh 14"):
        believe([], 1, components=20)


def test_the_reported_error_of_thinning_covers_the_real_one(monkeypatch):
    strays = []
    for seed in range(8):
        rows = random_rows(np.random.default_rng(seed), 20, 9)
        monkeypatch.setattr(parents, "EFFORTS", (2**20,))
        exact = believe(rows, 9, components=3, base_rate=0.3, power=0.5)
        monkeypatch.setattr(parents, "EFFORTS", (200,))
        monkeypatch.setattr(few, "MAX_STEPS", -1)
        rough = believe(rows, 9, components=3, base_rate=0.3, power=0.5)
        assert exact.approximation is None
        strays.append(
            max(abs(p - exact.edges[e]) for e, p in rough.edges.items()) / rough.approximation.error
        )
    assert 0.2 < np.median(strays) < 2
    assert max(strays) < 4


@pytest.mark.parametrize(
    "world",
    [
        {"components": 7, "causes": {"B": "A", "C": ["A", "E"], "E": "D", "D": "C", "G": "F"}},
        {
            "causes": {"B": "A", "C": "B", "A": "C"},
            "base_rate": 0.05,
            "delay": {"gamma": {"mean": 1.5, "shape": 5}},
        },
        {"causes": {"B": "A", "C": "B"}, "delay": 1.5},
        {"causes": {"B": "A", "C": "A"}, "delay": {"min": 1, "max": 2}},
    ],
)
def test_the_true_graph_is_found(world):
    world = {"kind": "devices", "clicks": 35, **world}
    report = whyworlds.run({"world": world, "agents": {"o": {"kind": "bayes"}}})
    assert report["agents"]["o"]["scores"]["p_true"] > 0.95


def test_the_edges_are_calibrated_on_devices_from_the_prior():
    world = {"kind": "devices", "clicks": 1, "power": 0.6, "base_rate": 0.1}
    world["delay"] = {"gamma": {"mean": 1.5, "shape": 5}}
    scenario = whyworlds.load({"until": 5, "world": world, "agents": {"o": {"kind": "bayes"}}})
    gaps = np.zeros(10)
    for seed in range(400):
        simulation = whyworlds.Simulation(scenario, seed).run()
        for edge, p in simulation.beliefs("o")[0].edges.items():
            gaps[min(int(p * 10), 9)] += p - (edge in simulation.world.edges)
    assert abs(gaps).sum() / 2400 < 0.04


def test_an_unknown_delay_is_learned():
    world = {"kind": "devices", "components": 2, "causes": {"B": "A"}, "clicks": 6}
    delay = {"gamma": {"mean": {"prior": "lognormal", "median": 1, "sigma": 0.5}, "shape": 200}}
    report = whyworlds.run({"world": world, "agents": {"o": {"kind": "bayes", "delay": delay}}})
    assert report["agents"]["o"]["parameters"]["delay.gamma.mean"]["mean"] == pytest.approx(1.5, abs=0.2)


def test_an_experimenter_that_stops_sure_reports_the_belief_that_made_it_so():
    for seed in range(3):
        found = whyworlds.run("devices-experimenter", seed)["agents"]["scientist"]
        assert found["status"] == "sure enough"
        assert found["hypotheses"][0]["probability"] >= 0.95


def test_a_sample_of_peoples_trials_matches_the_authors_observer(data):
    tables = defaultdict(list)
    for name in ("trials", "events", "reference"):
        for row in csv.DictReader((data / "devices" / f"{name}.csv").read_text().splitlines()):
            tables[name, int(row["trial"])].append(row)
    compared = 0
    for number in range(1, 889, 8):
        (trial,) = tables["trials", number]
        rows = [
            (float(r["time"]), r["component"], r["kind"] == "intervention") for r in tables["events", number]
        ]
        shape = 200 if trial["delay"] == "reliable" else 5
        edges = believe(rows, 45, shape, components=int(trial["n_components"])).edges
        assert edges
        if trial["reference_until"] == "45" and number != 713:  # there, one cause explains two effects
            for row in tables["reference", number]:
                x, y = row["pair"]
                both = float(row["both"])
                assert edges[x, y] == pytest.approx(float(row["forward"]) + both, abs=0.01)
                assert edges[y, x] == pytest.approx(float(row["backward"]) + both, abs=0.01)
            compared += 1
    assert compared > 90
