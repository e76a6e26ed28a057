import json

import pytest

import whyworlds
from whyworlds import InputError, Rule, Simulation
from whyworlds.logs.attribution import Attribution
from whyworlds.logs.held_out import check
from whyworlds.logs.replaying import timeline_of
from whyworlds.logs.wording import Wording

ABOUT_2 = {"min": 1.8, "mean": 2, "max": 2.2}
RULES = [
    {
        "cause": ["press"],
        "effect": "lamp=on",
        "delay": ABOUT_2,
        "when": [{"power": "on"}],
        "probability": 0.8,
    },
    {"cause": ["lamp=on", "dark"], "within": 5, "effect": "moth", "delay": 1},
    {"cause": ["spray"], "effect": "moth", "prevents": True, "delay": 10},
]
LOG = """time,event,value,stream
0,press,,a
1,power,on,a
1,press,,a
10,press,,a
11,dark,,a
12,lamp,on,a
12,lamp,on,b
13,moth,,a
20,press,,a
30,spray,,a
31,dark,,a
32,lamp,on,a
50,press,,a
51,tick,,a
"""
WORLD = [
    {"cause": "a", "effect": "b", "delay": ABOUT_2, "when": {"x": {"min": 3}, "s": {"not": "off"}}},
    {"cause": ["b", "c"], "within": 4, "effect": "d", "delay": 1},
    {"cause": "c", "effect": "e", "delay": {"gamma": {"mean": 5, "shape": 50}}, "probability": 0.6},
    {"cause": "p", "effect": "f", "prevents": True, "delay": 6},
    *(
        {"cause": "?1", "effect": effect, "delay": delay}
        for effect, delay in zip("ghi", (1, 2, 3), strict=True)
    ),
]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """A run in which b, d and e have no other source than their rules."""
    folder = tmp_path_factory.mktemp("explain") / "run"
    world = {
        "kind": "objects",
        "rules": WORLD,
        "background": {"a": 0.1, "c": 0.1, "p": 0.03, "f": 0.2, "?1": 0.02, "g": 0.02},
        "states": {"x": {"min": 0, "max": 10}, "s": {"values": ["on", "off"]}},
        "streams": 3,
    }
    whyworlds.run({"until": 3000, "world": world}, out=folder)
    return folder, Simulation({"world": {"kind": "log", "path": str(folder)}}).run()


def test_explain_gives_the_chain_the_missing_the_prevented_and_the_due(write):
    told = whyworlds.explain(write(LOG), RULES)
    lamp, moth = told["chains"]
    assert (lamp["time"], lamp["stream"], moth["event"]) == (12, "a", "moth")
    assert [(step["event"], step["time"]) for step in moth["causes"]] == [("lamp=on", 12), ("press", 10)]
    assert moth["causes"][0]["with"] == [{"event": "dark", "time": 11}]
    assert [(each["event"], each["from"], each["to"]) for each in told["missing"]] == [
        ("lamp=on", 21.8, 22.2)
    ]
    assert [(each["from"], each["by"]["event"]) for each in told["prevented"]] == [(33, "spray")]
    assert [(each["from"], each["probability"]) for each in told["due"]] == [(51.8, 0.8)]
    assert "moth at 13.0 <- lamp=on at 12.0 and dark at 11.0 <- press at 10.0" in str(told)


def test_an_effect_that_is_half_way_through_its_window_is_less_likely_to_come(write):
    (due,) = whyworlds.explain(write(LOG + "52,tick,,a\n"), RULES)["due"]
    assert due["probability"] == pytest.approx(0.8 * 0.5 / (1 - 0.8 * 0.5), abs=0.005)


def test_why_keeps_to_one_event_and_dates_stay_dates(write, cli):
    log = write("time,event\n2024-01-01T10:00:00+01:00,a\n2024-01-01T09:00:02Z,b\n2024-01-01T09:10:00Z,b\n")
    rules = write("- {cause: a, effect: b, delay: 2}", "rules.yaml")
    chains = json.loads(cli("explain", log, "--rules", rules, "--why", "b", "--json").out)["chains"]
    assert [[step["time"] for step in chain["causes"]] for chain in chains] == [
        ["2024-01-01T09:00:00+00:00"],
        [],
    ]


def test_one_cause_explains_one_effect_even_among_ties_and_loops(write):
    text = "time,event,id\n" + "".join(
        f"{t},{e},{i}\n" for t, e, n in [(0, "a", 30), (1, "b", 40)] for i in range(n)
    )

    assert whyworlds.explain(write(text), [{"cause": "a", "effect": "b"}])["explained"] == 30
    loop = [{"cause": "a", "effect": "b", "delay": 0}, {"cause": "b", "effect": "a", "delay": 0}]
    assert len(whyworlds.explain(write("time,event\n0,a\n0,b\n9,c\n"), loop)["chains"][0]["causes"]) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("title: x", "no list of `rules`"), ("rules:\n- {cause: a, efect: b}", r"rules.yaml:2: .*'effect'")],
)
def test_bad_rules_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        whyworlds.explain(write(LOG), write(text, "rules.yaml"))


def test_occasions_are_those_on_which_the_objects_world_acted(replayed):
    folder, simulation = replayed
    timeline = timeline_of(simulation)
    found = Attribution([Rule.model_validate(rule) for rule in WORLD], timeline)
    for index, effect in enumerate("bd"):
        assert (
            0 <= len(found.occasions[index]) - len(timeline.rows(effect)) <= 3
        )  # some are still on their way
    for index, effect in enumerate("bde"):
        assert (found.rule[timeline.rows(effect)] == index).mean() > 0.98
    hidden = (folder / "events.jsonl").read_text().count('"?1"')
    assert len(found.occasions[4]) == pytest.approx(hidden, rel=0.03)
    assert found.background["g"] == pytest.approx(0.02, rel=0.2)


def test_the_held_out_check_passes_true_rules_and_fails_false_ones(replayed):
    _, simulation = replayed
    false = [
        {"cause": "p", "effect": "a", "delay": ABOUT_2, "probability": 0.5},
        {"cause": "c", "effect": "a", "prevents": True, "delay": 5},
    ]
    overstated = WORLD[2] | {"probability": 0.95}
    for rules, verdicts in [(WORLD[:4] + false, ["holds"] * 4 + ["fails"] * 2), ([overstated], ["weaker"])]:
        found = Attribution([*map(Rule.model_validate, rules)], timeline_of(simulation))
        trials = check(found, simulation.clock.ticks(1500), Wording.of(simulation.world))["rules"]
        assert [trial["verdict"] for trial in trials] == verdicts
