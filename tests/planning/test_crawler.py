from itertools import product
from statistics import median

import networkx as nx
import planning.disguise  # noqa: F401
import pytest

from whyworlds import Simulation, load
from whyworlds.core.conditions import holds
from whyworlds.core.rules import Rule
from whyworlds.worlds.crawler.body import MOVES, Body
from whyworlds.worlds.crawler.laps import Laps

SMALL = Body(4, 1.2, 2, 2, [50, 70, 90], [-60, -20, 20, 60])
BACKWARD = {"do": "goal", "args": {"direction": "backward"}}


def robot(**params):
    return {"kind": "crawler", "steps": 250, **params}


def crawls(scores):
    return scores["gait_share"] >= 0.9 and scores["gait_steps_back"] == 0


def test_the_best_speeds_are_those_of_the_best_of_all_cycles():
    graph = nx.DiGraph()
    for pose, action in product(product(SMALL.alphas, SMALL.betas), MOVES):
        after, slide = SMALL.step(pose, action)
        graph.add_edge(pose, after, slide=slide)
    laps = [
        [graph.edges[edge]["slide"] for edge in nx.utils.pairwise(cycle, cyclic=True)]
        for cycle in nx.simple_cycles(graph)
    ]
    assert SMALL.best_speed == pytest.approx(max(sum(lap) / len(lap) for lap in laps))
    assert SMALL.best_steady_speed == pytest.approx(max(sum(lap) / len(lap) for lap in laps if min(lap) >= 0))
    assert SMALL.best_steady_speed > 0


def test_a_gait_counts_from_its_first_lap_once_a_second_confirms_it():
    body = Body(4, 1.2, 2, 2, range(30, 111, 10), range(-60, 61, 10))
    lap = ["Dec(β)"] * 4 + ["Dec(α)"] + ["Inc(β)"] * 4 + ["Inc(α)"]
    laps, found = Laps(body, pose := (70, 40)), []
    for action in ["Dec(β)"] * 2 + lap * 2:
        pose, slide = body.step(pose, action)
        laps.add(pose, slide)
        found.append(laps.scores().get("steps_to_90"))
    assert found == [None] * 21 + [12]


def test_on_random_bodies_it_crawls_well_and_long_before_the_baselines(play):
    bodies = robot(variation=0.3)
    runs = [play(bodies, seed=seed)["scores"] for seed in range(7)]
    assert all(map(crawls, runs))
    steps = median(run["steps_to_90"] for run in runs)
    for kind, lead in (("r-max", 2), ("q-learning", 20)):
        rivals = [play(bodies | {"steps": lead * steps}, kind, seed)["scores"] for seed in range(7)]
        assert sum("steps_to_90" in run for run in rivals) <= 3


def test_with_finer_joints_it_tries_a_small_share_of_the_steps(play):
    scores = play(robot(alpha_positions=33, beta_positions=49, steps=700), seed=102)["scores"]
    assert crawls(scores)
    assert scores["explored"] < 33 * 49 * 4 / 20


def test_with_every_step_tried_the_rules_say_just_when_the_body_moves_and_touches():
    scenario = load({"world": robot(steps=700), "agents": {"a": {"kind": "planner", "explore": 500}}})
    run = Simulation(scenario, 0).run()
    body = run.stage("a").world.body
    rules = {(rule["cause"][0], rule["effect"]): rule for rule in run.report()["agents"]["a"]["rules"]}
    assert rules["Dec(β)", "Fwd(R)"]["when"] == [{"Tch(A, FL)": "true"}]
    assert rules["Inc(β)", "β+=10"]["when"] == [{"β": {"max": 50}}]
    checked = 0
    for pose, action in product(product(body.alphas, body.betas), MOVES):
        after, slide = body.step(pose, action)
        gap, next_gap = body.clearance(pose), body.clearance(after)
        senses = {"α": pose[0], "β": pose[1], "Tch(A, FL)": "false" if gap else "true", "Dist(A, FL)": gap}
        truths = {"Tch(A, FL)=true": gap > 0 == next_gap, "Tch(A, FL)=false": gap == 0 < next_gap}
        if not gap:
            truths |= {"Fwd(R)": slide > 0, "Bkwd(R)": slide < 0}
        for effect, truth in truths.items() if after != pose else ():
            rule = rules.get((action, effect))
            context = rule and Rule(cause=action, effect=effect, when=rule["when"]).when
            assert bool(rule and holds(context, senses)) == truth
            checked += truth
    assert checked > 100


@pytest.mark.parametrize("seed", range(3))
def test_turning_the_goal_needs_no_new_step(play, seed):
    scores = play(robot(variation=0.2), seed=seed, interventions=[{"at": 120, **BACKWARD}])["scores"]
    assert crawls(scores)
    assert scores["explored_for_goal"] == 0


@pytest.mark.parametrize(
    ("at", "injury"),
    [(150, {"forearm": 1.4}), (150, {"beta_min": -10}), (150.6, {"alpha_min": 70}), (3.6, {"beta_max": 30})],
)
def test_it_recovers_when_its_body_changes(play, at, injury):
    interventions = [{"at": at, "do": "body", "args": injury}]
    assert crawls(play(robot(steps=400, variation=0.2), seed=3, interventions=interventions)["scores"])


@pytest.mark.parametrize("seed", range(4))
def test_it_succeeds_with_renamed_shuffled_and_irrelevant_actions_and_senses(play, seed):
    scores = play(robot(variation=0.3, steps=300), "disguised", seed)["scores"]
    assert crawls(scores)
    assert scores["relearned"] == 0


def test_it_says_so_when_its_arm_cannot_reach_the_floor(play):
    report = play(robot(height=5, alpha_positions=4, beta_positions=5))
    assert report["plan"]["unreachable"]
    assert report["scores"]["best_speed"] == 0
