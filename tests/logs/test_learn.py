import csv
import json
import random

import networkx as nx
import pandas as pd
import pytest

import whyworlds
from whyworlds import Rule
from whyworlds.core.clock import Clock
from whyworlds.logs.wording import Wording

CAUSE, EFFECT = "=cmd:$\\x{ <b>", "App(x"


def pairs(report):
    (agent,) = report["agents"].values()
    return {(*rule["cause"], rule["effect"]): rule for rule in agent["rules"]}


@pytest.fixture(scope="module")
def frame():
    """One rule, in one context, among names that other formats would take for something else."""
    rng, rows, mode = random.Random(1), [], "0"
    for _ in range(700):
        time = (rows[-1][0] if rows else 0) + 3 + rng.expovariate(1 / 60)
        name = rng.choice([CAUSE, CAUSE, CAUSE, "noise", "mode"])
        mode = "10"[int(mode)] if name == "mode" else mode
        rows.append((time, name, mode if name == "mode" else None))
        if name == CAUSE and mode == "1" and rng.random() < 0.8:
            rows.append((time + rng.gauss(2, 0.1), EFFECT, None))
    return pd.DataFrame(rows, columns=["time", "event", "value"])


@pytest.fixture(scope="module")
def learned(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learn") / "out"
    return whyworlds.learn(frame, categories="mode", out=folder), folder


def test_learn_reports_one_agent_named_after_its_kind_and_how_the_log_was_read(frame, write, cli):
    code, out, err = cli("learn", write(frame.to_csv(index=False)), "--category", "mode", "--json")
    report = json.loads(out)
    assert (code, err, report["format"], report["events"]) == (0, "", 1, len(frame))
    assert [*report["agents"]] == ["statistical"]
    assert pairs(report)[CAUSE, EFFECT]["when"] == [{"mode": "1"}]
    assert report["notes"][0].startswith(f"Read {len(frame)} rows")


def test_edges_can_be_required_and_forbidden_though_names_have_colons(frame, write, cli):
    log = write(frame.to_csv(index=False))
    found = pairs(
        json.loads(
            cli("learn", log, "--forbid", f"{CAUSE}:{EFFECT}", "--require", f"noise:{CAUSE}", "--json").out
        )
    )
    assert ("noise", CAUSE) in found
    assert (CAUSE, EFFECT) not in found
    for edge, message in [("nose:mode", "Did you mean 'noise'"), ("noise", "CAUSE:EFFECT")]:
        code, _, err = cli("learn", log, "--require", edge)
        assert (code, message in err) == (2, True)


def test_out_holds_the_report_the_pictures_the_causes_and_the_check(learned, frame):
    report, folder = learned
    assert json.loads((folder / "report.json").read_text()) == report
    assert (CAUSE, EFFECT) in nx.read_graphml(folder / "graph-statistical.graphml").edges
    assert all((folder / name).read_bytes().startswith(b"\x89PNG") for name in ("graph.png", "delays.png"))
    rows = list(csv.DictReader((folder / "causes.csv").read_text(encoding="utf-8").splitlines()))
    causes = [row["cause"] for row in rows if row["event"] == EFFECT]
    assert len(rows) == len(frame)
    assert causes.count(f"'{CAUSE}") > 0.97 * len(causes)  # with an apostrophe, or it would be a formula
    assert report["held_out"]["rules"][0]["verdict"] == "holds"
    assert pairs(whyworlds.run(folder / "scenario.yaml")) == pairs(report)


def test_learning_from_a_run_of_the_exported_scenario_gives_the_same_rules_back(learned):
    report, folder = learned
    again = whyworlds.run(folder / "learned.yaml")
    assert again["agents"]["statistical"]["scores"]["f1"] == 1
    (before,), (after,) = pairs(report).values(), pairs(again).values()
    assert after["when"] == [{"mode": "'1'"}]
    assert after["probability"] == pytest.approx(before["probability"], abs=0.05)
    assert after["delay"] == pytest.approx(before["delay"], rel=0.05)


def test_a_skewed_measurement_keeps_its_context_in_the_export_and_the_folder_stands_alone(write, tmp_path):
    rng, rows, time = random.Random(2), [], 0
    for _ in range(500):
        time += 5 + rng.expovariate(1 / 60)
        watts = round(rng.lognormvariate(2, 3), 2)
        rows += [(time, "watts", watts), (press := time + rng.uniform(0, 200), "press", None)]
        time = press + 3
        rows += [(press + rng.gauss(2, 0.1), "lamp", "on")] * (watts < 7)
    log = write(pd.DataFrame(rows, columns=["time", "event", "value"]).to_csv(index=False))
    report = whyworlds.learn(log, out=tmp_path / "out")
    log.unlink()
    assert pairs(whyworlds.run(tmp_path / "out" / "scenario.yaml")) == pairs(report)
    again = pairs(whyworlds.run(tmp_path / "out" / "learned.yaml"))
    assert again["press", "lamp=on"]["when"] == pairs(report)["press", "lamp=on"]["when"] != []


def test_explain_takes_the_folder_the_report_or_the_exported_scenario(learned, frame):
    report, folder = learned
    saved = (report, folder, folder / "report.json", folder / "learned.yaml")
    first, *others = (whyworlds.explain(frame, rules, categories="mode") for rules in saved)
    assert first["explained"] > 0.97 * (frame.event == EFFECT).sum()
    assert others == [first] * 3


def test_rules_read_as_sentences_in_human_units():
    sentence = Wording(Clock(), "2024-01-01T00:00:00").sentence
    rule = {"cause": "press", "effect": "lamp=on", "delay": {"min": 0.5, "mean": 120, "max": 7200}}
    assert sentence(Rule(**rule, probability=0.8, when={"power": "on"})) == (
        "press causes lamp=on after 2 min (500 ms to 2 h), 80% of the time, when power=on."
    )
    assert sentence(Rule(cause=["a", "b"], within=3, effect="c", prevents=True, delay=172_800)) == (
        "a and b, within 3 s of each other, prevent c for 2 days, every time."
    )


def test_a_failure_leaves_no_folder_behind(write, cli, tmp_path):
    code, out, err = cli("learn", write("when,what\n1,a\n"), "--out", tmp_path / "out")
    assert (code, out, "--time" in err) == (2, "", True)
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]
