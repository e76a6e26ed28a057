"""On random deterministic worlds, the learner ends with each true rule."""

from itertools import permutations, product

import pytest
from effective.episodes import LAYOUTS, STYLES, World, event, learn

import whyworlds
from whyworlds.core.conditions import holds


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


def shown(episodes, period=20):
    """The rules from episodes of (time, name) or (time, name, value), one in each period."""
    events = [
        event(index * period + time, *what)
        for index, episode in enumerate(episodes)
        for time, *what in episode
    ]
    return learn(events, len(episodes) * period)


@pytest.mark.parametrize(("before", "after", "delay"), [(2, 2, 2), (3, 6, 2), (6, 2, 3), (30, 2, 3)])
def test_on_a_beat_a_successor_is_not_taken_for_a_delay_of_several_rounds(before, after, delay):
    rules = shown([[(0, "a"), (2, "b")]] * before + [[(0, "a"), (delay, "c")]] * after)
    assert [*map(str, rules)] == [f"a -> c after {delay}"]


def test_on_a_beat_a_conjunction_is_found_in_every_order_of_its_episodes():
    episodes = {"a": [(0, "a")], "b": [(1, "b")], "+": [(0, "a"), (1, "b"), (4, "e")]}
    for order in sorted(set(permutations("aabb++")))[::3]:
        rules = shown([episodes[each] for each in order])
        assert any((r.cause, r.effect, r.delay.mean) == (["a", "b"], "e", 3) for r in rules), order


def test_what_a_rule_leaves_behind_is_not_its_context_when_all_the_failures_come_first():
    rows = sorted(product(["off", "on"], repeat=4), key=lambda row: row.count("on") > 1)
    rules = shown(
        [
            [*((0, name, value) for name, value in zip("pqrs", row, strict=True)), (1, "press")]
            + [(3, "lamp", "on")] * (row.count("on") > 1)
            for row in rows
            for _ in range(2)
        ]
    )
    (rule,) = rules
    for row in rows:
        assert holds(rule.when, dict(zip("pqrs", row, strict=True))) == (row.count("on") > 1)


def test_a_button_that_is_pressed_and_released_on_a_beat_is_not_taken_for_the_scene():
    rules = shown(
        [
            [(0, "power", power), (5, "button", "down"), (6, "button", "up")]
            + [(8, "ring")] * (power == "on")
            for power in ["on", "off", "off", "on", "off", "on"]
        ],
        period=50,
    )
    assert ["button=down"] in [r.cause for r in rules if r.effect == "ring" and r.delay.mean == 3]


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


def test_a_third_cause_is_found_for_an_effect_that_fills_half_of_all_frames():
    world = {"kind": "objects", "random": {"types": 12, "rate": 0.1, "contexts": 0.3}, "events": 4000}
    scenario = {"tick": 1, "world": world, "agents": {"learner": {"kind": "effective"}}}
    scores = whyworlds.run(scenario, seed=2)["agents"]["learner"]["scores"]
    assert (scores["recall"], scores["contexts_right"]) == (1, 1)
