import pickle

import numpy as np
import pytest
from pytest import approx
from statistical.logbook import Log, edges, learner

from whyworlds.core.beliefs import Beliefs


def household(length):
    log = Log(length)
    power = log.state("power", ["on", "off"])
    press = log.add("press", log.random())
    log.add("ring", log.after(press[power(press) == "on"], 2))
    return log


@pytest.mark.parametrize("memory", [1000, 1_000_000])
def test_beliefs_depend_on_the_events_alone(memory):
    table = household(40_000).table()
    whole, ticks, pieces = (learner(memory=memory) for _ in range(3))
    whole.observe_table(table)
    for events in table.by_tick():
        ticks.observe(events)
    for start in range(0, len(table), 700):
        pieces.observe_table(table[start : start + 700])
        pieces.believe(0)
    reports = [Beliefs(agent.believe(int(table.tick[-1]))).report() for agent in (whole, ticks, pieces)]
    assert reports[0] == reports[1] == reports[2]
    assert reports[0]["rules"][0]["when"] == [{"power": "on"}]


def test_memory_is_bounded_and_forgotten_events_still_count():
    sizes = []
    for length in (60_000, 240_000):
        log, agent = household(length), learner(memory=2000)
        agent.observe_table(log.table())
        sizes.append(len(pickle.dumps(agent)))
    [bounded], [whole] = agent.believe(0)[0].rules, log.rules()
    assert max(sizes) < 2000 * 32 < len(pickle.dumps(log.table())) / 4  # a row takes 24 bytes
    assert (bounded.support, bounded.probability) == approx((whole.support, whole.probability), rel=0.02)


def test_a_cause_too_rare_for_any_one_stretch_is_found_over_many():
    log = Log(300_000)
    log.bystanders(3)
    log.add("b", log.after(log.add("a", np.sort(log.rng.uniform(0, 300_000, 9)), noise=0), 2, 1, 400))
    assert edges(log.rules(memory=8000)) == {"a>b"}


@pytest.mark.parametrize("memory", [1000, 1_000_000])
def test_a_rule_that_stops_is_dropped_and_its_successor_is_learned(memory):
    log = Log(40_000)
    a = log.add("a", log.random())
    early, late = a[a < 36_000], a[a >= 36_000]
    log.add("b", log.after(early, 2))
    log.add("c", log.after(late, 2))
    log.add("d", log.after(early, 1), log.after(late, 5))
    rules = log.rules(memory=memory)
    assert edges(rules) == {"a>c", "a>d"}
    assert sorted(rule.delay.mean for rule in rules) == approx([2, 5], rel=0.08)
    assert [rule.probability for rule in rules] == approx([0.7, 0.7], abs=0.12)


@pytest.mark.parametrize("times", [[], [5], [5, 5, 5], [0, 1e9], [-3, -2, -1]])
def test_next_to_nothing_gives_no_rules(times):
    log, agent = Log(), learner()
    log.add("s", np.zeros(1), noise=0, values=["on"], given=True)
    log.add("a", np.array(times, float), noise=0)
    log.add("b", np.array(times[:1], float), noise=0)
    agent.observe_table(log.table())
    assert agent.believe(0)[0].rules == []


def test_an_edge_cannot_be_both_required_and_forbidden():
    with pytest.raises(ValueError, match="both required and forbidden"):
        learner(require=[("a", "b")], forbid=[("a", "b")])
