from itertools import product
from math import dist, inf

import networkx as nx
import numpy as np
import planning.disguise  # noqa: F401
import pytest

import whyworlds
from whyworlds.agents.acting.metric import Metric
from whyworlds.worlds.navigation.terrain import Grid, obstacles

ASTAR = {"kind": "best-first", "astar": True}


def plane(**params):
    return {"kind": "navigation", **params}


def test_four_expansions_give_the_papers_rules_and_1000_more_trips_need_none():
    changes = {"world.episodes": 1002, "agents": {"planner": {"kind": "planner"}}, "expect": {}}
    planner = whyworlds.run("navigation", seed=5, set=changes)["agents"]["planner"]
    assert planner["plan"]["notes"] == [
        "After 2 expansions: F(*, *, A3, 0)",
        "After 4 expansions: F(*, *, *, 0)",
    ]
    assert (planner["scores"]["expansions"], planner["scores"]["reached"]) == (4, 1002)


@pytest.mark.parametrize("directions", [4, 7, 8, 24])
def test_on_the_open_plane_paths_are_as_short_as_best_firsts_and_bystanders_drop_out(play, directions):
    world = plane(size=30, directions=directions, bystanders=5, episodes=10)
    planner, search = play(world, seed=directions), play(world, "best-first", directions)
    assert planner["scores"]["path_length"] == pytest.approx(search["scores"]["path_length"])
    assert planner["scores"]["expansions"] <= 4
    assert [rule["when"] for rule in planner["rules"]] == [[{"RA": 0}]]


def test_a_start_on_the_edge_does_not_make_a_grid_of_the_plane(play):
    trips = [{"start": [0, 5], "goal": [10.5, 7.5]}, {"start": [5, 0], "goal": [10, 20]}]
    assert play(plane(size=20, directions=4, radius=0.75, trips=trips, episodes=6))["scores"]["reached"] == 6


@pytest.mark.parametrize("directions", [4, 8])
def test_the_worlds_shortest_path_is_dijkstras(directions):
    grid = Grid(16, directions, list(obstacles(8, 16, np.random.default_rng(directions))))
    graph = nx.Graph()
    for cell, direction in product(grid.free, range(directions)):
        graph.add_edge(cell, after := grid.move(cell, direction), weight=dist(cell, after))
    lengths = nx.single_source_dijkstra_path_length(graph, (0, 0))
    for cell in sorted(grid.free)[::5]:
        assert grid.shortest((0, 0), cell, 0.75) == pytest.approx(lengths.get(cell, inf))


def test_the_metric_of_a_kings_moves_is_the_octile_distance():
    metric = Metric([move for move in product((-1, 0, 1), repeat=2) if any(move)])
    assert metric([[7, -3], [0, 5]]) == pytest.approx([4 + 3 * 2**0.5, 5])


def test_it_reaches_every_reachable_goal_and_gives_up_on_the_rest(play):
    rng, unreachable = np.random.default_rng(0), 0
    for seed in range(16):
        rubble = [[x, y, x, y] for x, y in rng.integers(0, 15, (20 + 8 * seed, 2)).tolist()]
        field = {"obstacles": seed} if seed % 2 else {"walls": rubble}
        world = plane(size=14, directions=8 if seed % 3 else 4, episodes=5, **field)
        scores = play(world, seed=seed)["scores"]
        assert (scores["episodes"], scores["missed"]) == (5, 0)
        assert scores["said_unreachable"] == scores["unreachable"]
        assert scores.get("path_ratio", 1) <= 1.2
        unreachable += scores["unreachable"]
    assert unreachable > 3


def test_with_a_rooks_moves_it_finds_the_way_out_of_a_pocket(play):
    assert play(plane(size=10, directions=4, obstacles=5, episodes=6), seed=45)["scores"]["missed"] == 0


def test_among_obstacles_it_expands_a_tenth_of_what_astar_does(play):
    world = plane(obstacles=5, episodes=10)
    planner, astar = play(world, seed=1)["scores"], play(world, ASTAR, 1)["scores"]
    assert astar["path_ratio"] == 1
    assert planner["reached"] == astar["reached"]
    assert planner["expansions"] * 10 <= astar["expansions"]
    assert planner["path_ratio"] <= 1.2


@pytest.mark.parametrize("at", [1, 2.6, 9, 30.2])
def test_it_follows_a_goal_that_is_moved(play, at):
    world = plane(size=30, walls=[[15, 5, 15, 25]], trips=[{"start": [3, 15], "goal": [28, 15]}])
    moved = [{"at": at, "do": "goal", "args": {"x": 20, "y": 2}}]
    scores = play(world, interventions=moved)["scores"]
    assert (scores["reached"], scores["missed"]) == (1, 0)


@pytest.mark.parametrize(("count", "opaque"), [*product([0, 4], [False, True])])
def test_it_succeeds_with_renamed_shuffled_and_irrelevant_actions_and_senses(play, count, opaque):
    world = plane(size=30, obstacles=count, episodes=8)
    scores = play(world, {"kind": "disguised", "opaque": opaque}, seed=2)["scores"]
    assert (scores["episodes"], scores["missed"]) == (8, 0)
    assert scores["path_ratio"] <= 1.2
    if not (count or opaque):
        assert scores["expansions"] <= 12
