"""Patterns that are easily taken for one another."""

import numpy as np
import pytest
from statistical.logbook import Log, edges


@pytest.mark.parametrize("seed", range(3))
def test_rounded_timestamps_give_a_relative_no_credit_for_an_exact_delay(seed):
    log = Log(seed=seed, resolution=1e-3)
    a = log.add("a", log.random())
    # Each lag of the chain rounds either way, and their sum only one way.
    b = log.add("b", log.after(a, 1.2345, shape=0))
    log.add("c", log.after(b, 2.3455, shape=0))
    rules = log.rules()
    assert len(rules) == 2 and edges(rules) == {"a>b", "b>c"}
    assert all(rule.probability == pytest.approx(0.7, abs=0.07) for rule in rules)


def test_a_long_loose_delay_is_found_though_the_effect_comes_often_in_its_window():
    log = Log(length=60_000)
    log.bystanders(20)
    causes = log.some(log.add("a", log.random()), 0.8)
    log.add("b", causes + log.rng.uniform(320, 480, len(causes)))
    (rule,) = log.rules()
    assert edges([rule]) == {"a>b"}
    assert rule.delay.mean == pytest.approx(400, rel=0.05)


def test_a_conjunction_of_events_that_often_meet_is_no_hidden_cause():
    log = Log()
    meetings = log.random(0.01)
    a, b = meetings + log.rng.uniform(0, 2, (2, len(meetings)))
    a, b = log.add("a", a), log.add("b", b)
    completions = [x[(abs(x[:, None] - y - 1) <= 1).any(axis=1)] for x, y in ((a, b), (b, a))]
    log.add("c", log.after(np.concatenate(completions), 4, shape=300))
    (rule,) = log.rules()
    assert edges([rule]) == {"a&b>c"}
    assert rule.within == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_bursts_that_a_few_types_share_neither_make_rules_nor_hide_one(seed):
    log = Log(length=8000, seed=seed)
    starts = log.random(0.004)

    def busy():
        return log.rng.choice(starts, 200) + log.rng.uniform(0, 20, 200)

    a, *_ = (log.add(name, busy()) for name in "acdef")
    log.add("b", busy(), log.after(a, 3, shape=300))
    (rule,) = log.rules()
    assert edges([rule]) == {"a>b"}
    assert 2.5 < rule.delay.min < rule.delay.max < 3.5
