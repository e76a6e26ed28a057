from collections import Counter
from itertools import pairwise, permutations, product
from math import comb, dist, exp, floor, log, prod

import numpy as np
import pytest

import whyworlds
from whyworlds.core.beliefs.posterior import Posterior

ROW = {"a": [0, 0], "b": [1, 0], "c": [2, 0]}
CHAIN = [{"at": 2 + index / 2, "explode": can} for index, can in enumerate("abcd")]


def watch(script=None, until=10, agent=None, **world):
    world = {"kind": "nitrox", "script": script, **world}
    report = whyworlds.run(
        {"until": until, "world": world, "agents": {"o": {"kind": "bayes", **(agent or {})}}}
    )
    report.json()  # refuses NaN
    return report["agents"]["o"]


def at_once(cans, at=2, **options):
    return watch([{"at": at, "explode": "all"}], cans=cans, **options)["explanations"]


def enumerate_worlds(cans, seen, taps, frames, laws):
    """Every way that the laws could play out in frames of length 1, kept if it shows just what was seen."""
    power, quiet = laws["wave_power"], exp(-laws["spontaneous_rate"])
    last = {can: seen.get(can, frames) for can in cans}
    needs = [can for can in seen if can not in taps]

    def waves(source, can):
        journey = dist(cans[source], cans[can]) / laws["speed"]
        first, late = seen[source] + floor(journey), journey % 1
        if first > last[can]:  # it comes too late to matter
            return [(None, 1)]
        return [(None, 1 - power), ((first, first), power * (1 - late)), ((first + 1, first), power * late)]

    def hidden_causes():
        yield (), (), None, 1 - laws["hidden_prior"]
        for states in product(("out", "missed", "hit"), repeat=len(cans)):
            reach = [can for can, state in zip(cans, states, strict=True) if state != "out"]
            hit = [can for can, state in zip(cans, states, strict=True) if state == "hit"]
            p = laws["hidden_prior"] / (len(cans) + 1) / comb(len(cans), len(reach))
            p *= laws["hidden_power"] ** len(hit) * (1 - laws["hidden_power"]) ** (len(reach) - len(hit))
            wait = exp(-laws["hidden_rate"])
            for frame in range(frames + 1):
                yield reach, hit, frame, p * wait**frame * (1 - wait if frame < frames else 1)

    pairs = [(source, can) for source, can in permutations(cans, 2) if seen.get(source, frames) <= last[can]]
    pairs = [(source, can) for source, can in pairs if source in seen]
    hidden = list(hidden_causes())
    for outcome in product(*(waves(*pair) for pair in pairs)):
        strong = {pair: landing for pair, (landing, _) in zip(pairs, outcome, strict=True) if landing}
        if any(lands < last[can] for (_, can), (lands, _) in strong.items()):
            continue
        base = prod(p for _, p in outcome) * quiet ** sum(last.values())
        for fizz, (reach, hit, fires, p) in product(product((0, 1), repeat=len(needs)), hidden):
            if any(fires < last[can] for can in hit):
                continue
            causes = {}
            for can, by_itself in zip(needs, fizz, strict=True):
                earlier = {s: w for (s, c), w in strong.items() if c == can and seen[s] < seen[can]}
                if can in hit and fires == seen[can]:
                    causes[can] = "?1"
                elif any(lands == seen[can] for lands, _ in earlier.values()):
                    possible = [s for s, (_, first) in earlier.items() if first <= seen[can]]
                    causes[can] = min(possible, key=lambda s: dist(cans[s], cans[can]))
                elif by_itself:
                    causes[can] = None
            for source, can in pairs:  # enough for cascades of two
                lit = source in taps or source in causes
                if can in needs and lit and strong.get((source, can), [None])[0] == seen[can] == seen[source]:
                    causes.setdefault(can, source)
            if len(causes) == len(needs):
                weight = base * p * prod(1 - quiet if each else quiet for each in fizz)
                yield weight, reach, frozenset((cause, can) for can, cause in causes.items() if cause)


@pytest.mark.parametrize(
    ("cans", "seen", "taps"),
    [
        ({"a": [0, 0], "b": [1.3, 0], "c": [2.7, 0]}, {"a": 0, "b": 1, "c": 2}, ""),
        ({"a": [0, 0], "b": [1.3, 0], "c": [2.7, 0]}, {"a": 0, "b": 2, "c": 3}, "a"),
        ({"a": [0, 0], "b": [2, 0], "c": [0, 1.5]}, {"a": 1, "b": 1, "c": 1}, ""),
        ({"a": [0, 0], "b": [2, 0], "c": [0, 1.5]}, {"a": 1, "b": 1}, ""),
        ({"a": [0, 0], "b": [2, 0], "c": [0, 1.5]}, {"a": 1, "b": 3, "c": 2}, "c"),
        ({"a": [0, 0], "b": [0.3, 0], "c": [0, 1.5]}, {"a": 1, "b": 1, "c": 2}, ""),
        ({"a": [0, 0], "b": [0.3, 0], "c": [0, 1.5]}, {"a": 2, "b": 2, "c": 1}, ""),
        ({"a": [0, 0], "b": [0.6, 0]}, {"a": 1, "b": 1}, "b"),
        ({"a": [0, 0], "b": [0.6, 0]}, {}, ""),
    ],
)
def test_the_posterior_matches_an_enumeration_of_all_that_could_have_happened(cans, seen, taps):
    laws = {"speed": 1, "wave_power": 0.7, "spontaneous_rate": 0.1}
    laws |= {"hidden_prior": 0.4, "hidden_rate": 0.3, "hidden_power": 0.8}
    script = [{"at": frame + 0.5, "tap" if can in taps else "explode": can} for can, frame in seen.items()]
    found = watch(script, until=4, cans=cans, resolution=1, **laws)

    sums, histories = Counter(), Counter()
    for weight, reach, edges in enumerate_worlds(cans, seen, taps, 4, laws):
        answer = "hidden" if any(cause == "?1" for cause, _ in edges) else "chain" if edges else "independent"
        histories[edges] += weight
        for statement in (answer, *reach, *edges):
            sums[statement] += weight
    total = sum(histories.values())
    assert found["scores"]["log_evidence"] == pytest.approx(log(total))
    for statement, p in (found["explanations"] | found["hidden_reach"]).items():
        assert p == pytest.approx(sums[statement] / total, abs=1e-6)
    for edge in found["edges"]:
        assert edge["probability"] == pytest.approx(sums[edge["cause"], edge["effect"]] / total, abs=1e-6)
    for each in found.get("explosions", ()):
        assert each["causes"].get("?1", 0) == pytest.approx(sums["?1", each["can"]] / total, abs=1e-6)
    for each in found["hypotheses"]:
        assert each["probability"] == pytest.approx(histories[frozenset(map(tuple, each["edges"]))] / total)
    assert found["hypotheses"][0]["probability"] == pytest.approx(max(histories.values()) / total)


def test_four_cans_that_go_as_the_waves_arrive_are_a_chain():
    found = watch(CHAIN, cans=4)
    assert found["explanations"]["chain"] > 0.95
    assert [each["cause"] for each in found["explosions"]] == ["(spontaneous)", "a", "b", "c"]


@pytest.mark.parametrize("speed", [0.7, 2, 2.5, 3, 25, 40, 1000])
@pytest.mark.parametrize("start", [0, 1.2, 2.01, 2.039999])
def test_a_chain_is_a_chain_wherever_its_waves_fall_among_the_frames(speed, start):
    script = [{"at": start + index / speed, "explode": can} for index, can in enumerate("abcd")]
    assert watch(script, cans=4, speed=speed)["explanations"]["chain"] > 0.9


@pytest.mark.parametrize("times", [(2, 2.2, 2.4, 2.6), (2, 3.3, 4.6, 5.9)])
def test_delays_that_do_not_fit_the_distances_are_not_a_chain(times):
    script = [{"at": at, "explode": can} for at, can in zip(times, "abcd", strict=True)]
    assert watch(script, cans=4)["explanations"]["chain"] < 0.05


def test_equally_near_cans_share_the_credit_for_a_wave():
    cans = {"mid": [0, 0], "n": [0, 1], "e": [1, 0], "w": [-1, 0]}
    script = [{"at": 1, "tap": ["n", "e", "w"]}, {"at": 1.5, "explode": "mid"}]
    causes = watch(script, cans=cans)["explosions"][-1]["causes"]
    assert [causes[can] for can in "new"] == pytest.approx([1 / 3] * 3, abs=0.005)


def test_a_wave_does_not_act_beyond_its_range():
    assert watch(CHAIN, cans=4, wave_range=0.9)["explanations"]["chain"] == 0
    assert watch(CHAIN, cans=4, wave_range=1)["explanations"]["chain"] > 0.95


@pytest.mark.parametrize("resolution", [0.04, 0.5, 1])
def test_a_hidden_cause_gains_with_the_number_of_cans_and_loses_with_the_wait(resolution):
    by_size = [at_once(cans, resolution=resolution)["hidden"] for cans in (2, 3, 4, 6)]
    by_wait = [at_once(3, at, until=50, resolution=resolution)["hidden"] for at in (1, 5, 20, 40)]
    assert all(few < many for few, many in pairwise(by_size))
    assert all(soon > late for soon, late in pairwise(by_wait))


def test_a_blast_that_cannot_cross_the_table_in_a_frame_is_no_chain():
    assert at_once(3, speed=100)["chain"] > 0.9
    assert at_once(12, speed=100)["hidden"] > 0.99


def test_cans_that_keep_standing_count_against_a_hidden_cause():
    reach = [watch([], until, cans=ROW)["hidden_reach"]["a"] for until in (0, 5, 20, 100)]
    assert reach[0] == pytest.approx(0.25 / 2)
    assert all(sooner > later for sooner, later in pairwise(reach))


def test_the_hidden_cause_is_traced_to_the_cans_that_went_together():
    found = watch([{"at": 2, "explode": ["a", "c", "e"]}], cans=5, wave_range=0)
    assert {can for can, p in found["hidden_reach"].items() if p > 0.5} == {"a", "c", "e"}


def test_tapping_cans_together_suggests_no_hidden_cause():
    assert watch([{"at": 2, "tap": "all"}], cans=4)["explanations"]["independent"] == 1


@pytest.mark.parametrize(
    ("laws", "why"),
    [
        ({"wave_power": 1}, "outlasts the wave from a"),
        ({"spontaneous_rate": 0, "hidden_rate": 0}, "cannot account for: a"),
    ],
)
def test_impossible_evidence_is_reported_as_unexplained(laws, why):
    found = watch([{"at": 1, "explode": "a"}], cans=ROW, **laws)
    assert why in found["unexplained"]
    assert found["explanations"] == {}


def test_any_generated_world_is_explained_by_its_own_laws_even_at_their_extremes():
    rng = np.random.default_rng(0)
    choices = {"speed": [0.3, 2, 60, 1e6], "spontaneous_rate": [0, 0.05, 3], "hidden_rate": [0, 0.3, 50]}
    choices |= {name: [0, 0.5, 1] for name in ("wave_power", "hidden_power", "hidden_prior")}
    choices |= {"wave_range": [None, 0, 1.5], "resolution": [1e-6, 0.04, 2]}
    for _ in range(150):
        laws = {name: values[rng.integers(len(values))] for name, values in choices.items()}
        cans = {f"c{index}": rng.integers(0, 3, 2).tolist() for index in range(rng.integers(1, 7))}
        found = watch(cans=cans, **laws)
        assert sum(found["explanations"].values()) == pytest.approx(1), laws
        assert 0 < sum(each["probability"] for each in found["hypotheses"]) < 1 + 1e-9, laws
        for explosion in found.get("explosions", ()):
            assert sum(explosion["causes"].values()) == pytest.approx(1, abs=1e-6), laws


def test_a_cascade_of_three_is_reported_as_approximate_and_a_slow_chain_is_not():
    assert watch([{"at": 2, "explode": "all"}], cans=3, speed=100)["approximation"]["error"] < 0.01
    assert "approximation" not in watch(CHAIN, cans=4)


def test_the_answers_are_calibrated_on_worlds_from_the_prior():
    world = {"kind": "nitrox", "cans": 3, "spontaneous_rate": 0.3, "hidden_rate": 1, "hidden_prior": 0.6}
    scenario = whyworlds.load({"world": world | {"wave_power": 0.4}, "agents": {"o": {"kind": "bayes"}}})
    gaps = np.zeros(10)
    for seed in range(500):
        simulation = whyworlds.Simulation(scenario, seed).run()
        for name, p in simulation.beliefs("o")[1].answer.items():
            gaps[min(int(p * 10), 9)] += p - (name == simulation.world.truth().explanation)
    assert abs(gaps).sum() / 1500 < 0.03


def test_a_study_is_the_product_of_its_trials():
    rng, scripts = np.random.default_rng(1), []
    for size in rng.integers(1, 7, 30).tolist():
        scenes = [{"at": int(rng.integers(4)) / 2, "explode": can} for can in "abcdef"[:size]]
        scripts.append({"cans": size, "script": scenes[: rng.integers(size + 1)], "duration": 3})
    study = watch(until=None, trials=scripts, resolution=0.6)
    apart = [watch(until=None, resolution=0.6, **script) for script in scripts]
    assert study["trials"] == [pytest.approx(each["explanations"]) for each in apart]
    total = sum(each["scores"]["log_evidence"] for each in apart)
    assert study["scores"]["log_evidence"] == pytest.approx(total)


def test_a_speed_learned_in_one_trial_decides_what_counts_as_a_chain_in_the_next():
    def chain_after(lesson):
        taught = {"script": [{"at": 1, "tap": "a"}, {"at": 1 + lesson, "explode": "b"}]}
        test = {"script": [{"at": 1, "explode": "a"}, {"at": 2, "explode": "b"}]}
        agent = {"speed": {"prior": "loguniform", "min": 0.5, "max": 4}}
        found = watch(until=None, agent=agent, cans=2, trials=[taught] * 3 + [test], resolution=0.1)
        return found["explanations"]["chain"]

    assert chain_after(1) > 0.9
    assert chain_after(0.5) < 0.1


def test_settings_weighed_together_give_the_mean_of_their_separate_answers():
    script = [{"at": 1, "explode": ["a", "b", "c"]}, {"at": 1.6, "explode": "d"}]
    world = {"kind": "nitrox", "cans": 5, "trials": [{"script": script}, {"script": script[:1]}]}
    settings = product((1.5, 5, 6, 30), (0.25, 0.1), (0.3, 0.8))
    agents = {
        str(number): {"kind": "bayes", "speed": speed, "resolution": resolution, "wave_power": power}
        for number, (speed, resolution, power) in enumerate(settings)
    }
    simulation = whyworlds.Simulation({"world": world, "agents": agents}).run()
    theories, now = [agent.theory for agent in simulation.agents.values()], simulation.stage().now
    evidence, weights = simulation.agents["0"].evidence, np.arange(16, 0, -1) / 136
    apart = [simulation.beliefs(name) for name in agents]
    logs = theories[0].log_evidences(theories, evidence, now)
    assert logs == pytest.approx([posterior.log_evidence for posterior, _ in apart])
    together = theories[0].average(theories, weights, evidence, now).conclusions
    for place, belief in enumerate(together):
        for statement, p in belief.probabilities().items():
            assert p == pytest.approx(weights @ [each[place].probabilities()[statement] for each in apart])
    for best in together[0].hypotheses[:3]:
        assert best.probability == pytest.approx(weights @ [p.probability(best.edges) for p, _ in apart])


def test_an_experimenter_taps_cans_and_learns_the_speed():
    agent = {"kind": "experimenter", "speed": {"prior": "lognormal", "median": 3, "sigma": 0.5}, "turns": 3}
    found = watch(until=None, agent=agent, cans=2, hidden_prior=0, spontaneous_rate=0, wave_power=1)
    assert found["experiments"][0]["do"] in ("a", "b")
    assert found["parameters"]["speed"]["mean"] == pytest.approx(2, abs=0.1)


def test_two_hundred_cans_give_the_true_history_a_probability():
    simulation = whyworlds.Simulation(
        {"world": {"kind": "nitrox", "cans": 200}, "agents": {"o": {"kind": "bayes"}}}
    )
    posterior = simulation.run().beliefs("o").find(Posterior)
    assert 0 < posterior.probability(simulation.world.truth().edges) <= posterior.hypotheses[0].probability
