import numpy as np
import pytest
from pytest import approx
from statistical.logbook import Log, edges


@pytest.mark.parametrize(
    ("draw", "low", "mean", "high"),
    [
        (lambda rng, n: np.full(n, 2.0), 2, 2, 2),
        (lambda rng, n: rng.uniform(1, 3, n), 1.05, 2, 2.95),
        (lambda rng, n: rng.gamma(4, 0.5, n), 0.545, 2, 4.384),
        (lambda rng, n: rng.lognormal(1, 0.4, n), 1.241, 2.945, 5.953),
        (lambda rng, n: rng.exponential(2, n), 0.051, 2, 7.378),
        (lambda rng, n: 5 + rng.exponential(1, n), 5.025, 6, 8.689),
        (lambda rng, n: rng.normal(900, 0.5, n), 899.02, 900, 900.98),
    ],
    ids=["fixed", "uniform", "gamma", "lognormal", "exponential", "shifted", "long and narrow"],
)
def test_a_rule_has_the_power_and_the_delays_of_its_law(draw, low, mean, high):
    log = Log(60_000)
    log.bystanders()
    fired = log.some(log.add("a", log.random()), 0.7)
    log.add("b", fired + draw(log.rng, len(fired)))
    [rule] = log.rules()
    assert edges([rule]) == {"a>b"}
    assert rule.probability == approx(0.7, abs=0.04)
    assert rule.support == approx(len(fired), rel=0.04)
    assert rule.delay.summary == approx((low, mean, high), abs=0.12 * (high - low) + 1e-5)


def test_delays_a_thousandfold_apart_are_found_in_one_log():
    log = Log()
    log.bystanders()
    a = log.add("a", log.random())
    log.add("b", log.after(a, 0.1))
    log.add("c", log.after(a, 100, shape=100))
    assert {rule.effect: rule.delay.mean for rule in log.rules()} == approx({"b": 0.1, "c": 100}, rel=0.05)


def test_a_certain_rule_counts_every_case():
    log = Log(400)
    a = log.add("a", log.random(0.03), noise=0)
    log.add("b", a + 2, noise=0)
    [rule] = log.rules()
    assert (rule.probability, rule.support, rule.delay.summary) == (1, len(a), (2, 2, 2))


def test_a_periodic_cause_is_not_taken_for_the_time_of_day():
    log = Log(5000)
    a = log.add("a", np.arange(0.0, 5000, 10), noise=0)
    log.add("b", log.after(a, 2))
    rules = [rule for rule in log.rules() if rule.cause != [rule.effect]]
    assert edges(rules) == {"a>b"}
    assert rules[0].delay.mean == approx(2, rel=0.05)


@pytest.mark.parametrize("delay", [0, 0.4, 3])
def test_times_rounded_to_whole_units_keep_their_direction(delay):
    log = Log(resolution=1)
    log.bystanders()
    b = log.add("b", log.after(log.add("c", log.random()), delay, shape=0), noise=0.03)
    log.add("a", log.after(b, 2))
    assert edges(log.rules()) == {"c>b", "b>a"}


def test_a_grid_that_most_times_lie_on_is_no_cause():
    log = Log(600_000, resolution=1)
    for name in "abcd":
        log.add(name, (log.random(0.001) / 60).round() * 60, noise=0.0001)
    assert log.rules() == []


def test_background_rates_leave_out_what_rules_explain():
    log = Log(60_000)
    log.add("b", log.after(log.add("a", noise=0.03), 2), noise=0.01)
    assert log.beliefs()[1].background == approx({"a": 0.03, "b": 0.01}, rel=0.12)


def test_one_cause_can_have_an_effect_at_two_delays():
    log = Log(40_000)
    a = log.add("a", log.random())
    log.add("b", log.after(a, 1), log.after(a, 8))
    rules = log.rules()
    assert edges(rules) == {"a>b"}
    assert sorted(rule.delay.mean for rule in rules) == approx([1, 8], rel=0.05)
