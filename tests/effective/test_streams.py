"""Long streams, and beliefs read along the way."""

import random
from itertools import product

from effective.episodes import event, learn, learner, ticks

from whyworlds.agents.effective import memory
from whyworlds.agents.effective.synchronic import Synchronic


def presses(count, effect=lambda index: "ring"):
    """A press works two units later while the power is on, among events that cause nothing."""
    draw, events, time, power = random.Random(0), [], 0, None
    for index in range(count):
        time += draw.uniform(3, 9)
        if power is None or draw.random() < 0.3:
            power = "off" if power == "on" else "on"
            events.append(event(time - draw.random(), "power", power))
        events += [event(time, "press"), event(time + draw.uniform(0, 3), draw.choice("xyz"))]
        if power == "on":
            events.append(event(time + 2, effect(index)))
    return events


def test_reading_beliefs_changes_no_later_belief():
    events, agent = presses(600), learner()
    for index, group in enumerate(ticks(events)):
        agent.observe(group)
        if index % 97 == 0:
            agent.believe(group[0].tick + 10**9)
    assert agent.believe(group[0].tick)[0].rules == learn(events) != []


def test_support_counts_each_success_once_though_the_memory_fades(monkeypatch):
    monkeypatch.setattr(memory, "SPAN", 1024)
    events = presses(3000)
    (rule,) = learn(events)
    assert str(rule) == "press -> ring after 2 when power=on"
    assert rule.support == sum(each.name == "ring" for each in events)


def test_a_long_held_rule_gives_way_to_its_successor():
    rules = learn(presses(840, lambda index: "ring" if index < 800 else "buzz"))
    assert [str(rule) for rule in rules] == ["press -> buzz after 2 when power=on"]


def test_unrelated_events_yield_no_rule():
    draw = random.Random(0)
    assert not learn(
        [event(frame, name) for frame in range(1500) for name in "abcdef" if draw.random() < 0.1]
    )


def test_synchronic_causes_are_recovered_an_instance_at_a_time():
    def works(s):
        return bool((s["A"] and (s["B"] or s["C"])) or (s["D"] and s["E"]))

    rows, context = [dict(zip("ABCDE", row, strict=True)) for row in product([0, 1], repeat=5)], Synchronic()
    random.Random(0).shuffle(rows)
    for row in rows:
        (context.confirm if works(row) else context.refute)(row)
    assert [context.predicts(row) for row in rows] == [*map(works, rows)]
    assert len(context.context) == 3


def test_crowded_scraps_of_a_log_give_rules_with_enough_instances_or_none():
    """Repeats within a tick, mixed kinds of value, and several streams."""
    for seed in range(150):
        draw = random.Random(seed)
        span, values = draw.choice([1, 5, 20]), draw.choice([[None], [None, "on", "off", 2.5]])
        events = [
            event(draw.randrange(span), draw.choice("abc"), draw.choice(values), draw.choice("112"))
            for _ in range(draw.choice([1, 3, 5, 20]))
        ]
        assert all(rule.support >= 2 for rule in learn(events, span + 5)), seed
