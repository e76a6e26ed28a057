"""Each claim of Ho's sections 2 and 3, on a log short enough to check by eye."""

import pytest
from effective.episodes import event, learn

import whyworlds


def beliefs(text, until=None, **params):
    """`text` is like "0:power=on 1:press 3:ring"."""
    events = []
    for entry in text.split():
        time, _, label = entry.partition(":")
        name, _, value = label.removesuffix("!").partition("=")
        number = float(value) if value[:1].isdigit() else value or None
        events.append(event(float(time), name, number, forced=label.endswith("!")))
    return {f"{rule}{' (implied)' * rule.implied}" for rule in learn(events, until, **params)}


def test_figure_1_typed_as_a_log_gives_its_three_rules(tmp_path):
    log = tmp_path / "figure.csv"
    log.write_text(
        "time,event,value\n2,o11,L1\n4,o12,L2\n6,o13,L3\n7,o13,no\n9,o12,no\n14,o12,L2\n16,o13,L3\n17,o13,no\n"
    )
    rules = whyworlds.learn(log, agent="effective")["agents"]["effective"]["rules"]
    assert {(*r["cause"], r["effect"], r["delay"]["mean"], r.get("implied", False)) for r in rules} == {
        ("o12=L2", "o13=L3", 2, False),
        ("o13=L3", "o13=no", 1, False),
        ("o12=L2", "o13=no", 3, True),
    }
    assert all(rule["when"] == [{"o11": "L1"}] and rule["support"] == 2 for rule in rules)


@pytest.mark.parametrize(
    ("name", "until", "when"), [("ho-figure-2", 20, [{"At(12)": "L2"}]), ("gravity", 40, [])]
)
def test_a_state_that_differs_between_successes_is_dropped_until_a_failure(name, until, when):
    report = whyworlds.run(name, set={"until": until, "expect": {}})
    assert report["agents"]["learner"]["rules"][0]["when"] == when


def test_the_number_of_instances_is_a_setting():
    once, twice = "0:a 2:b", "0:a 2:b 13:a 15:b"
    assert beliefs(once) == beliefs(twice, instances=3) == set()
    assert beliefs(once, instances=1) == beliefs(twice) == {"a -> b after 2"}


def test_causes_start_as_a_conjunction_and_become_alternatives_once_one_works_alone():
    together = "0:a 0:b 2:e 13:a 13:b 15:e"
    assert beliefs(together) == beliefs(f"{together} 21:a 37:b", 50) == {"a and b -> e after 2"}
    assert beliefs(f"{together} 21:a 23:e") == {"a -> e after 2", "b -> e after 2"}


def test_causes_shown_apart_before_they_are_shown_together_are_a_conjunction():
    log = "0:a 17:a 31:b 52:b 70:a 71:b 73:e 96:a 97:b 99:e"
    assert beliefs(log) == {"a and b (within 1) -> e after 2"}


def test_a_context_is_found_though_a_short_cut_masks_its_failures():
    """b needs p=on, but a gives c at that same moment in any case."""
    chain = "{0}:a {1}:b {2}:c"
    log = "0:p=on 3:b 4:c 15:b 16:c 22:p=off 30:b 47:b 90:p=on"
    log += "".join(f" {chain.format(t, t + 1, t + 2)}" for t in (60, 73, 101, 119))
    assert beliefs(log) == {"a -> b after 1", "a -> c after 2", "b -> c after 1 when p=on"}


def test_a_switch_that_clicks_both_ways_is_a_cause_and_no_setting_of_a_scene():
    flips = zip((0, 17, 31, 52), ["on", "off"] * 2, strict=True)
    log = " ".join(f"{t}:switch={value} {t + 1}:click {t + 4}:bark" for t, value in flips)
    assert {"switch=on -> click after 1", "switch=off -> click after 1"} <= beliefs(log)


def test_silence_counts_only_once_the_effect_is_due():
    log = "0:p=on 1:a 3:b 14:a 16:b 20:p=x 25:a 27:b 33:p=off 41:a"
    assert beliefs(log, 42) == {"a -> b after 2"}
    assert beliefs(log, 43) == {"a -> b after 2 when not p=off"}


def test_dense_values_merge_into_a_range():
    levels = [1.2, 0.4, 1.8, 2.5, 1.5, 1.0, 1.1, 2.0, 1.9]
    log = " ".join(
        f"{20 * i}:x={x} {20 * i + 1}:a" + f" {20 * i + 3}:b" * (1 < x < 2) for i, x in enumerate(levels)
    )
    assert beliefs(log) == {"a -> b after 2 when 1.1 <= x <= 1.9"}


def test_a_rule_that_stops_holding_is_dropped_and_its_successor_takes_two_instances():
    before = "0:a 2:b 11:a 13:b 25:a 27:b 37:a 42:b"
    assert beliefs(before) == set()
    assert beliefs(f"{before} 55:a 60:b") == {"a -> b after 5"}


def test_the_end_of_a_round_does_not_cause_the_next():
    log = " ".join(f"{t}:press {t + 2}:lamp=on {t + 5}:lamp=off" for t in (0, 10, 20))
    assert beliefs(log) == {
        "press -> lamp=on after 2",
        "lamp=on -> lamp=off after 3",
        "press -> lamp=off after 5 (implied)",
    }


@pytest.mark.parametrize("delay", [3, 5, 9, 12, 25])
def test_a_cause_on_a_schedule_is_found_whatever_its_delay(delay):
    assert f"a -> b after {delay}" in beliefs(" ".join(f"{t}:a {t + delay}:b" for t in range(0, 60, 10)))


def test_a_loop_that_was_forced_once_keeps_its_closing_link():
    assert beliefs("0:a! 2:b 9:a 11:b 18:a 20:b 27:a") == {"a -> b after 2", "b -> a after 7"}


def test_a_delay_of_zero_is_learned_only_where_something_shows_its_direction():
    assert beliefs("1:a 1:b 8:a 8:b") == set()
    assert beliefs("1:b! 1:a 8:b! 8:a") == {"b -> a after 0"}
    assert beliefs("0:p=on 1:b 1:a 7:b 7:a 12:p=off 15:b 24:b 30:p=on 33:b 33:a") == {
        "b -> a after 0 when p=on"
    }


def test_a_tolerance_admits_uneven_delays():
    log = "0:a 2.1:b 17:a 18.9:b 41:a 43:b"
    assert beliefs(log) == set()
    assert beliefs(log, tolerance=0.15) == {"a -> b after 1.9 to 2.1"}
