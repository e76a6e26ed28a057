import numpy as np
import pytest
from pytest import approx
from statistical.logbook import Log, edges

from whyworlds.core.beliefs.rule_scores import same_context
from whyworlds.core.conditions import Not, Range, holds

DOMAINS = {
    "s": ["on", "off"],
    "t": ["on", "off"],
    "u": ["on", "off"],
    "mode": list("wxyz"),
    "heat": [*range(100)],
}


@pytest.mark.parametrize(
    "when",
    [
        [],
        [{"s": "on"}],
        [{"s": "on", "t": "off"}],
        [{"s": "on"}, {"t": "on"}],
        [{"s": "on", "t": "on"}, {"s": "on", "u": "on"}],
        [{"s": "on", "t": "off"}, {"s": "off", "t": "on"}],
        [{"s": "on", "t": "on", "u": "off"}],
        [{"mode": Not(value="x")}],
        [{"mode": "w"}, {"mode": "z"}],
        [{"heat": Range(min=20, max=45)}],
        [{"heat": Range(min=60), "s": "on"}],
        [{"heat": Range(max=20)}, {"heat": Range(min=70)}],
        [{"s": "on", "mode": Not(value="x")}, {"heat": Range(min=20, max=45)}],
    ],
    ids=str,
)
def test_contexts_are_recovered(when):
    log = Log(40_000)
    states = {name: log.state(name, None if name == "heat" else values) for name, values in DOMAINS.items()}
    a = log.add("a", log.random(0.03))
    values = zip(*(read(a).tolist() for read in states.values()), strict=True)
    log.add("b", log.after(a[[holds(when, dict(zip(states, row, strict=True))) for row in values]], 2))
    [rule] = log.rules()
    assert same_context(rule.when, when, DOMAINS), rule
    assert rule.probability == approx(0.7, abs=0.08)


def test_a_change_of_state_is_a_cause_and_a_timer_is_a_rule():
    log = Log()
    presses = log.add("press", 20 * np.unique(log.random() // 20) + 3, noise=0)
    on = log.after(presses, 1)
    log.add("lamp", on, noise=0, values=["on"] * len(on))
    log.add("lamp", on + 5, noise=0, values=["off"] * len(on))
    assert {"press>lamp=on", "lamp=on>lamp=off"} == edges(log.rules())


def latest(times, moments):
    return moments - np.append(-np.inf, times)[times.searchsorted(moments)]


def test_causes_that_must_fall_together_form_one_rule():
    log = Log(40_000)
    log.bystanders()
    a, b = log.add("a", log.random()), log.add("b", log.random())
    log.add("c", log.after(np.append(a[latest(b, a) <= 4], b[latest(a, b) <= 4]), 2))
    [rule] = log.rules()
    assert (rule.cause, rule.within, rule.probability) == (
        ["a", "b"],
        approx(4, rel=0.1),
        approx(0.7, abs=0.08),
    )


@pytest.mark.parametrize(("low", "high"), [(0, 6), (4, 10)])
def test_a_preventer_has_its_window_and_leaves_the_power_of_a_cause_alone(low, high):
    log = Log(40_000)
    log.bystanders()
    a, guard = log.add("a", log.random()), log.add("guard", log.random())
    due = np.append(log.after(a, 2), log.random(0.01))
    log.add("b", due[latest(log.some(guard, 0.9), due - low) > high - low], noise=0)
    cause, preventer = log.rules()
    assert edges([cause, preventer]) == {"a>b", "guard|b"}
    assert (cause.probability, preventer.probability) == approx((0.7, 0.9), abs=0.08)
    assert preventer.window == approx((low, high), abs=0.8)


def test_users_can_require_and_forbid_edges():
    log = Log()
    log.bystanders(1)
    log.add("b", log.after(log.add("a", log.random()), 2))
    assert edges(log.rules(forbid=[("a", "b")])) == set()
    assert edges(log.rules(require=[("n0", "b")])) == {"a>b", "n0>b"}


def test_a_state_that_is_set_to_one_value_again_and_again_is_an_effect():
    log = Log()
    on = log.after(log.add("press", log.random()), 2)
    log.add("lamp", on, noise=0, values=["on"] * len(on))
    assert edges(log.rules()) == {"press>lamp=on"}


def test_an_effect_that_needs_a_state_does_not_cause_its_end():
    log = Log(60_000)
    mode, a = log.state("mode", ["0", "1"]), log.add("a", log.random())
    log.add("b", log.after(a[mode(a) == "1"], 2), noise=0)
    assert edges(log.rules()) == {"a>b"}


def test_a_state_that_is_first_seen_late_is_still_a_context():
    log = Log()
    changes, a = np.arange(2000.0, log.length, 700), log.add("a", log.random())
    log.add("s", changes, noise=0, values=["on", "off"] * len(changes))
    log.add("b", log.after(a[changes.searchsorted(a) % 2 == 1], 2), noise=0)
    assert [rule.when for rule in log.rules() if rule.effect == "b"] == [[{"s": "on"}]]


def test_a_conjunction_is_found_though_neither_cause_stands_out_alone():
    log = Log(60_000)
    log.bystanders()
    a, b = log.add("a"), log.add("b")
    log.add("c", log.after(np.append(a[latest(b, a) <= 4], b[latest(a, b) <= 4]), 2), noise=0.03)
    assert edges(log.rules()) == {"a&b>c"}
