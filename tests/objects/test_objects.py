import math
from collections import Counter

import pytest

import whyworlds
from whyworlds import InputError, RunError, Simulation


def events_of(world, do=(), hidden=False, **top):
    interventions = [{"at": at, "do": action} for at, action in do]
    simulation = Simulation({"world": {"kind": "objects", **world}, "interventions": interventions, **top})
    events = []
    simulation.subscribe(events.extend, hidden=hidden)
    simulation.run()
    return [event for event in events if not event.given]


def times(events, label):
    return [event.time for event in events if event.label == label]


def rule(cause, effect, **rest):
    return {"cause": cause, "effect": effect, **rest}


def test_a_context_is_the_state_just_before_the_causes_tick():
    world = {"initial": {"power": "on"}, "rules": [rule("press", "ring", when={"power": "on"})]}
    do = [(0, "press"), (5, "power=off"), (5, "press"), (8, "power=on"), (8, "press"), (9, "press")]
    assert times(events_of(world, do), "ring") == [1, 6, 10]


def test_an_initial_state_is_no_cause():
    world = {"initial": {"door": "open"}, "rules": [rule("door=open", "draught"), rule("door", "creak")]}
    events = events_of(world, [(3, "door=shut"), (6, "door=open")])
    assert (times(events, "draught"), times(events, "creak")) == ([7], [4, 7])


def test_a_conjunction_needs_its_window_and_runs_from_the_last_cause():
    world = {"rules": [rule(["a", "b"], "c", within=2)]}
    do = [(0, "a"), (2, "b"), (10, "b"), (13, "a"), (20, "a"), (20, "b")]
    assert times(events_of(world, do), "c") == [3, 21]


def test_a_preventer_suppresses_the_effect_only_in_its_window():
    world = {"rules": [rule("a", "b"), rule("stop", "b", prevents=True, delay={"min": 2, "max": 4})]}
    do = [(0, "stop")] + [(at, "a") for at in range(5)]
    assert times(events_of(world, do), "b") == [1, 5]


def test_objects_appear_move_and_vanish_and_their_places_are_contexts():
    world = {"rules": [rule("tap", "ring", when={"At(11)": "L2"})]}
    steps = ["tap", "App(11,L1)", "tap", "Move(11, L1, L2)", "tap", "Disapp(11, L2)", "tap"]
    assert times(events_of(world, enumerate(steps)), "ring") == [5]


def test_increments_add_up_even_within_one_tick():
    world = {"initial": {"n": 10}, "rules": [rule("a", "n+=1"), rule("b", "n+=5")]}
    events = events_of(world, [(0, "a"), (0, "b"), (2, "n=0"), (3, "a")])
    assert [event.value for event in events if event.name == "n"] == [11, 16, 0, 1]


def test_rules_change_mid_run():
    world = {"rules": [rule("a", "b", until=5), rule("a", "c", since=5)]}
    events = events_of(world, [(4, "a"), (5, "a")])
    assert (times(events, "b"), times(events, "c")) == ([5], [6])


def test_a_script_shows_exactly_what_it_lists():
    world = {"script": [{"at": 1, "event": "a"}], "rules": [rule("a", "b")], "background": {"c": 5}}
    assert [event.label for event in events_of(world)] == ["a"]


def test_frequencies_follow_the_rates_and_the_causal_power():
    world = {"background": {"?1": 1, "b": 0.5}, "rules": [rule("?1", "a", probability=0.3)], "streams": 2}
    counts = Counter((event.stream, event.name) for event in events_of(world, until=5000))
    expected = {(stream, name): rate * 5000 for stream in "12" for name, rate in (("a", 0.3), ("b", 0.5))}
    assert counts.keys() == expected.keys()
    assert all(abs(counts[key] - mean) < 4 * math.sqrt(mean) for key, mean in expected.items())


def test_a_rhythm_moves_events_into_the_day():
    world = {"background": {"a": 1}, "rhythm": {"period": 100, "depth": 1}}
    arrivals = times(events_of(world, until=10_000), "a")
    assert len(arrivals) == pytest.approx(10_000, rel=0.04)
    assert sum(time % 100 < 50 for time in arrivals) / len(arrivals) == pytest.approx(
        0.5 + 1 / math.pi, abs=0.015
    )


def test_an_intervention_leaves_the_background_as_it_was():
    world = {"background": {"a": 1}, "actions": ["x"], "rules": [rule("x", "y", probability=0.5)]}
    assert times(events_of(world, until=50), "a") == times(events_of(world, [(3, "x")], until=50), "a")


def test_random_rules_follow_the_seed():
    def rules(seed):
        return whyworlds.run({"world": {"kind": "objects", "events": 1}}, seed)["truth"]["rules"]

    assert rules(1) == rules(1) != rules(2)


def test_a_certain_loop_with_no_delay_is_refused_before_the_run():
    with pytest.raises(InputError, match="loop with no delay"):
        events_of({"rules": [rule("a", "b", delay=0), rule("b", "a", delay=0)]}, [(1, "a")])


def test_a_world_that_cannot_end_asks_for_until():
    with pytest.raises(InputError, match=r"never end.*until"):
        events_of({"background": {"a": 1}})
    with pytest.raises(RunError, match=r"had not ended.*until"):
        events_of({"rules": [rule("a", "a")]}, [(0, "a")], max_events=5000)


def test_rules_alone_are_set_going_in_every_context():
    when = [{"power": "on", "door": {"not": "open"}}, {"heat": {"min": 20, "max": 25}}]
    rules = [
        {"cause": "press", "effect": "flash", "delay": 2, "when": when},
        {"cause": "flash", "effect": "hum", "delay": 1},
    ]
    simulation = whyworlds.Simulation({"world": {"kind": "objects", "rules": rules}})
    events = []
    simulation.subscribe(events.extend)
    simulation.run()
    ticks = {name: {e.tick for e in events if e.name == name} for name in ("press", "flash", "hum")}
    assert 0.2 < len(ticks["flash"]) / len(ticks["press"]) < 0.8
    assert {tick - 2_000_000 for tick in ticks["flash"]} <= ticks["press"]
    assert {tick - 1_000_000 for tick in ticks["hum"]} <= ticks["flash"]
