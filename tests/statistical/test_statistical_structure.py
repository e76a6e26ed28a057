import numpy as np
import pytest
from pytest import approx
from statistical.logbook import Log, edges

shapes = pytest.mark.parametrize("shape", [0, 25, 1], ids=["fixed", "jittered", "exponential"])


@shapes
@pytest.mark.parametrize("noise", [0, 0.01])
def test_chains_and_forks_are_explained_away(shape, noise):
    log = Log()
    a = log.add("a", log.random())
    b = log.add("b", log.after(a, 1, shape=shape), noise=noise)
    log.add("c", log.after(b, 2, shape=shape), noise=noise)
    log.add("d", log.after(a, 2.5, shape=shape), noise=noise)
    assert edges(log.rules()) == {"a>b", "b>c", "a>d"}


@shapes
def test_a_shortcut_beside_a_chain_is_kept(shape):
    log = Log()
    a = log.add("a", log.random())
    b = log.add("b", log.after(a, 1, shape=shape))
    log.add("c", log.after(b, 1, shape=shape), log.after(a, 2, 0.5, shape))
    assert edges(log.rules()) == {"a>b", "b>c", "a>c"}


@shapes
def test_both_halves_of_a_loop_are_found(shape):
    log = Log()
    waves = [log.random(0.01), log.random(0.01)]
    a, b = [waves[0]], [waves[1]]
    for _ in range(20):
        waves = [log.after(waves[1], 3, 0.5, shape), log.after(waves[0], 2, 0.6, shape)]
        a.append(waves[0])
        b.append(waves[1])
    log.add("a", *a, noise=0)
    log.add("b", *b, noise=0)
    assert edges(log.rules()) == {"a>b", "b>a"}


@pytest.mark.parametrize("types", [3, 10])
@pytest.mark.parametrize("period", [100, 2000])
def test_day_and_night_give_no_rules(types, period):
    log = Log()
    for index in range(types):
        times = log.random(0.08)
        log.add(f"e{index}", log.some(times, np.where(times % period < period / 2, 1, 0.1)), noise=0)
    assert log.rules() == []


@pytest.mark.parametrize("types", [4, 12])
def test_storms_that_lift_every_rate_give_no_rules(types):
    log = Log()
    storms = np.append(0, log.random(0.002))
    for index in range(types):
        times = log.random(0.25)
        log.add(f"e{index}", times[times - storms[storms.searchsorted(times) - 1] < 30], noise=0.015)
    assert log.rules() == []


def test_bursts_are_reported_as_such_and_give_no_rules():
    log = Log()
    for name in "abcde":
        starts = log.random(0.004)
        log.add(name, *(log.after(starts, 3, shape=1) for _ in range(10)), noise=0.002)
    rules, rates = log.beliefs()
    assert rules.rules == []
    assert {burst["event"] for burst in rates.report()["bursts"]} == {*"abcde"}


def test_streams_do_not_affect_each_other():
    log = Log()
    a = log.add("a", log.random(), stream="1")
    log.add("b", a + 1, stream="2")
    log.add("b", stream="1")
    assert log.rules() == []


def test_many_short_streams_add_up():
    log = Log(30)
    for stream in map(str, range(400)):
        a = log.add("a", noise=0.04, stream=stream)
        log.add("b", log.after(a, 2), noise=0.02, stream=stream)
        log.add("c", noise=0.04, stream=stream)
    [rule] = log.rules()
    assert (edges([rule]), rule.probability) == ({"a>b"}, approx(0.7, abs=0.07))


def test_a_rare_cause_is_found_among_common_events():
    log = Log()
    log.bystanders()
    log.add("b", log.after(log.add("a", np.sort(log.rng.uniform(0, 20_000, 12)), noise=0), 2, 0.9))
    assert edges(log.rules()) == {"a>b"}


def test_forced_events_are_causes_and_never_effects():
    log = Log()
    a = log.add("a", log.random())
    forced = log.add("b", a + 1, noise=0.02, forced=True)
    log.add("c", log.after(forced, 2))
    assert edges(log.rules()) == {"b>c"}


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(
    ("delays", "shape", "chance"),
    [
        ((1, 1, 1), 0, 0.8),
        ((1, 1, 1), 0, 1),
        ((1, 2, 4), 0, 0.8),
        ((1, 1, 1, 1), 25, 0.7),
        ((1, 2, 3), 25, 0.8),
        ((1, 1, 1), 1, 0.9),
    ],
)
def test_events_that_keep_coinciding_get_one_hidden_cause(delays, shape, chance, noise):
    log = Log()
    log.bystanders(2)
    hidden = log.random()
    for index, delay in enumerate(delays):
        log.add(f"e{index}", log.after(hidden, delay, chance, shape), noise=noise)
    rules = log.rules()
    assert edges(rules) == {f"?1>e{index}" for index in range(len(delays))}
    assert [rule.probability for rule in rules] == approx([chance] * len(delays), abs=0.1)


@shapes
@pytest.mark.parametrize("chance", [0.7, 1])
def test_no_hidden_cause_is_invented_where_a_visible_one_will_do(shape, chance):
    log = Log()
    a = log.add("a", log.random())
    for name in "bcd":
        log.add(name, log.after(a, 2, chance, shape))
    assert edges(log.rules()) == {"a>b", "a>c", "a>d"}


def test_two_hidden_causes_that_share_two_effects_stay_apart():
    log = Log()
    one, other = log.random(), log.random()
    for name, causes, delay in [
        ("a", [one], 1),
        ("b", [one, other], 2),
        ("c", [one, other], 3),
        ("d", [other], 4),
    ]:
        log.add(name, *(log.after(cause, delay, 0.8, 100) for cause in causes))
    rules = log.rules()
    groups = {"".join(sorted(r.effect for r in rules if r.cause == rule.cause)) for rule in rules}
    assert groups == {"abc", "bcd"}


def test_a_cause_gets_no_credit_for_the_burst_that_its_effect_sets_off():
    log = Log(40_000)
    waves = [np.append(log.after(log.add("a", log.random()), 2), log.random(0.01))]
    for _ in range(15):
        waves.append(log.after(waves[-1], 1, 0.5, 1))
    log.add("b", *waves, noise=0)
    [rule] = log.rules()
    assert rule.probability == approx(0.7, abs=0.05)


def test_sensors_that_are_read_on_timers_do_not_cause_each_other():
    log = Log()
    for name, phase in [("heat", 0), ("damp", 3), ("light", 20)]:
        times = np.arange(phase + 1.0, log.length, 60)
        log.add(
            name,
            times + log.rng.normal(0, 0.2, len(times)),
            noise=0,
            values=log.rng.random(len(times)).tolist(),
        )
    assert log.rules() == []
