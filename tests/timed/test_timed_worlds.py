from collections import Counter
from math import dist

import numpy as np
import pytest

import whyworlds
from whyworlds.core.errors import InputError


def play(world, seed=0, **scenario):
    simulation, events = whyworlds.Simulation({"world": world, **scenario}, seed), []
    simulation.subscribe(lambda tick: events.extend(e for e in tick if not e.given), hidden=True)
    return simulation.run().world, events


def test_a_staged_table_shows_exactly_its_script():
    script = [{"at": 1, "tap": "a"}, {"at": 2, "explode": ["c", "b"]}]
    _, events = play({"kind": "nitrox", "cans": 5, "spontaneous_rate": 9, "script": script}, until=10)
    assert [(e.time, e.name, e.forced) for e in events] == [(1, "a", True), (2, "b", False), (2, "c", False)]


def test_a_waves_delay_is_its_distance_over_its_speed():
    cans = {"a": [0, 0], "b": [3, 4], "c": [-1, 1], "far": [50, 0]}
    laws = {"speed": 4, "wave_power": 1, "wave_range": 6, "spontaneous_rate": 0, "hidden": []}
    world, events = play({"kind": "nitrox", "cans": cans, **laws}, interventions=[{"at": 1, "do": "a"}])
    assert {e.name: e.time for e in events} == pytest.approx(
        {c: 1 + dist([0, 0], cans[c]) / 4 for c in "abc"}
    )
    assert world.truth().explanation == "chain"


def test_cans_explode_by_themselves_at_the_spontaneous_rate():
    _, events = play({"kind": "nitrox", "cans": 1000, "wave_range": 0, "hidden": [], "spontaneous_rate": 0.5})
    assert len({event.name for event in events} - {"all"}) == 1000
    assert np.mean([event.time for event in events]) == pytest.approx(2, rel=0.1)


def test_a_hidden_cause_fires_once_and_detonates_only_cans_in_its_reach():
    reach = [f"c{index}" for index in range(200)]
    cans = {name: [index, 0] for index, name in enumerate([*reach, "other"])}
    laws = {"hidden": reach, "hidden_power": 0.7, "spontaneous_rate": 0, "wave_power": 0}
    world, (cause, *blasts) = play({"kind": "nitrox", "cans": cans, **laws})
    assert cause.hidden
    assert {blast.time for blast in blasts} == {cause.time}
    assert "other" not in world.explosions
    assert len(blasts) == pytest.approx(140, abs=20)


def test_each_trial_has_fresh_cans():
    _, events = play({"kind": "nitrox", "cans": 3, "trials": 5})
    assert Counter(event.name for event in events if not event.hidden) == {"a": 5, "b": 5, "c": 5}


@pytest.mark.parametrize(
    ("world", "complaint"),
    [
        ({"kind": "nitrox", "script": [{"at": 1, "explode": "z"}]}, "unknown can 'z'"),
        ({"kind": "nitrox", "script": [{"at": 1, "tap": "a"}, {"at": 2, "explode": "a"}]}, "explodes twice"),
        ({"kind": "nitrox", "trials": [{"cans": 1, "hidden": "b"}]}, "trials.0.hidden: unknown can"),
        ({"kind": "nitrox", "cans": 0}, "from 1 to 1,000"),
        ({"kind": "devices", "causes": {"B": "X"}}, "unknown component 'X'"),
        ({"kind": "devices", "causes": {"B": "B"}}, "its own cause"),
        ({"kind": "devices", "components": ["A", "A"]}, "listed twice"),
    ],
)
def test_a_world_that_makes_no_sense_is_refused(world, complaint):
    with pytest.raises(InputError, match=complaint):
        play(world)


def test_a_device_follows_its_power_and_its_delay():
    laws = {"causes": {"B": "A"}, "power": 0.6, "delay": {"gamma": {"mean": 2, "shape": 25}}}
    _, events = play({"kind": "devices", "components": 2, "clicks": 2000, "interval": 10, **laws})
    delays = [event.time % 10 for event in events if not event.forced]
    assert (len(delays), np.mean(delays), np.std(delays)) == pytest.approx((600, 2, 0.4), rel=0.1)


def test_components_activate_by_themselves_at_the_base_rate():
    _, events = play({"kind": "devices", "causes": {}, "base_rate": 2, "clicks": 0}, until=200)
    assert len(events) == pytest.approx(3 * 2 * 200, rel=0.1)


def test_a_device_whose_activations_multiply_stops_and_says_so():
    world, events = play({"kind": "devices", "edge_prior": 1, "power": 1}, until=1000)
    assert events[-1].time < 45
    assert "overloaded" in world.truth().notes[0]
