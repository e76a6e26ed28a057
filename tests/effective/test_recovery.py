"""On random deterministic worlds, the learner ends with each true rule."""

import pytest
from effective.episodes import LAYOUTS, STYLES, World, learn

import whyworlds


def small(style, count):
    """The first few worlds of a style that take few episodes to show. benchmarks/effective.py takes all."""
    worlds = (World(style, seed) for seed in range(200))
    return [world for world in worlds if len(world.rows) * len(world.shown) <= 24][:count]


@pytest.mark.parametrize("style", STYLES)
def test_each_true_rule_is_found_with_its_delay_and_truth_table_in_any_order(style):
    for index, world in enumerate(small(style, 12)):
        for order in range(2):
            layout = world.layouts[(index + order) % len(world.layouts)]
            assert not world.missed(learn(*world.log(layout, order))), (index, layout, order)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_neither_the_schedule_nor_the_setting_of_the_scene_becomes_a_rule(layout):
    assert not [rule for world in small("clauses", 10) for rule in world.false(learn(*world.log(layout)))]


@pytest.mark.parametrize("recipe", [{}, {"contexts": 0.6}, {"conjunctions": 0.5}])
def test_rules_are_found_among_events_that_also_come_by_themselves(recipe):
    scenario = {
        "world": {"kind": "objects", "random": recipe, "events": 3000},
        "agents": {"learner": {"kind": "effective"}},
    }
    scores = whyworlds.run(scenario, seed=2)["agents"]["learner"]["scores"]
    assert (scores["recall"], scores["false_rules"], scores["contexts_right"]) == (1, 0, 1)


@pytest.mark.parametrize("cause", [["a"], ["a", "x"]])
def test_a_rule_is_found_in_whole_frames_where_its_effect_often_comes_on_time_by_chance(cause):
    world = {
        "kind": "objects",
        "background": {"a": 0.1, "b": 0.1, "x": 0.1},
        "states": {"p": {"values": ["on", "off"], "rate": 0.02}},
        "rules": [
            {"cause": cause, "within": 2, "effect": "c", "delay": 2, "when": {"p": "on"}},
            {"cause": "b", "effect": "c", "delay": 3},
        ],
    }
    scenario = {"tick": 1, "until": 3000, "world": world, "agents": {"learner": {"kind": "effective"}}}
    scores = whyworlds.run(scenario, seed=2)["agents"]["learner"]["scores"]
    assert (scores["recall"], scores["false_rules"], scores["contexts_right"]) == (1, 0, 1)
