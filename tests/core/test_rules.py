import numpy as np
import pytest

from whyworlds.core.beliefs.rule_scores import rule_scores
from whyworlds.core.conditions import holds
from whyworlds.core.delays import Delay
from whyworlds.core.rules import Rule, Term
from whyworlds.core.world import Truth

EXAMPLE = {
    "cause": ["press"],
    "effect": "lamp=on",
    "prevents": False,
    "delay": {"min": 1.8, "mean": 2.0, "max": 2.2},
    "when": [{"power": "on", "door": {"not": "open"}}, {"temperature": {"min": 20, "max": 25}}],
    "probability": 0.8,
    "support": 412,
}


def rule(cause, effect, **rest):
    return Rule.model_validate({"cause": cause, "effect": effect, **rest})


def test_a_reported_rule_reads_back_unchanged():
    assert Rule.model_validate(EXAMPLE).report() == EXAMPLE


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ({"power": "on", "door": "shut"}, True),
        ({"power": "on", "door": "open"}, False),
        ({"power": "on"}, False),
        ({"temperature": 20}, True),
        ({"temperature": 25.01}, False),
        ({"temperature": "unavailable"}, False),
    ],
)
def test_a_context_is_an_or_of_ands_and_an_unseen_state_meets_nothing(states, expected):
    assert holds(Rule.model_validate(EXAMPLE).when, states) is expected


def test_open_bounds_leave_their_ends_out():
    context = rule("a", "b", when={"x": {"above": 0, "max": 1}}).when
    assert [holds(context, {"x": x}) for x in (0, 0.5, 1)] == [False, True, True]


def test_rules_print_in_hos_notation():
    when = [{"At(12)": "L2", "At(11)": "L1"}, {"At(12)": "L2", "At(14)": "L4"}]
    assert str(rule("App(12, L2)", "App(13, L3)", delay=2, when=when)) == (
        "App(12, L2) -> App(13, L3) after 2 when At(12, L2) and (At(11, L1) or At(14, L4))"
    )


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("a", ("a", None, None)),
        ("a=on", ("a", "on", None)),
        ("a=2", ("a", 2, None)),
        ("a-=2", ("a", None, -2)),
    ],
)
def test_effects_emit_set_or_increment(label, parts):
    assert Term.parse(label) == parts


@pytest.mark.parametrize(
    "form",
    [
        {"min": 1, "max": 3},
        {"min": 1, "mean": 1.4, "max": 3},
        {"min": 1, "mean": 2.7, "max": 3},
        {"gamma": {"mean": 1.5, "shape": 5}},
        {"exponential": {"mean": 2}},
        {"uniform": {"min": 1, "max": 2}},
        {"lognormal": {"mean": 2, "sigma": 0.4}},
    ],
)
def test_a_delays_samples_summary_and_density_agree(form):
    delay = Delay.model_validate(form)
    samples = delay.law.sample(np.random.default_rng(0), 200_000)
    low, mean, high = delay.summary
    assert samples.mean() == pytest.approx(mean, rel=0.01)
    assert ((samples < low).mean(), (samples > high).mean()) == pytest.approx((0.025, 0.025), abs=0.002)
    grid = np.linspace(0, high, 20_000)
    assert np.trapezoid(np.exp(delay.law.logpdf(grid)), grid) == pytest.approx(0.975, abs=0.003)
    assert delay.law.cdf(high) == pytest.approx(0.975, abs=0.003)


def test_scores_count_misses_and_false_rules_but_not_implied_ones():
    truth = Truth(
        rules=[rule("a", "b", delay=2), rule("b", "c"), rule("c", "d"), rule("d", "e", prevents=True)]
    )
    learned = [rule("a", "b", delay=2.2), rule("b", "c"), rule("a", "c", implied=True), rule("d", "e")]
    scores = rule_scores(learned, truth)
    assert (scores["precision"], scores["recall"], scores["false_rules"]) == (2 / 3, 1 / 2, 1)
    assert scores["delay_error"] == pytest.approx(0.05)


def test_a_hidden_cause_is_known_by_its_effects():
    truth = Truth(rules=[rule("?1", effect) for effect in "abc"] + [rule("?2", effect) for effect in "xyz"])
    swapped = [rule("?2", effect) for effect in "abc"] + [rule("?1", effect) for effect in "xyz"]
    assert rule_scores(swapped, truth)["f1"] == 1
    assert rule_scores([rule("?1", effect) for effect in "abcxyz"], truth)["f1"] == 0.5


def test_contexts_are_compared_by_truth_table():
    truth = Truth(rules=[rule("a", "b", when={"s": "on"})], domains={"s": ["on", "off"], "t": ["on", "off"]})
    same = rule("a", "b", when=[{"s": {"not": "off"}, "t": "on"}, {"s": "on", "t": "off"}])
    narrower = rule("a", "b", when={"s": "on", "t": "on"})
    assert [rule_scores([each], truth)["contexts_right"] for each in (same, narrower)] == [1, 0]
