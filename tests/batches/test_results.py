import csv
import json
import shlex
import subprocess
import sys
from textwrap import dedent

import pandas as pd
import pytest
from scipy import stats

import whyworlds
from whyworlds.batches import store, table
from whyworlds.runs.figures import png

HOSTILE = '=$\\frac$ <b>"it\'s"'
SWEEP = {
    "runs": 40,
    "conditions": {
        HOSTILE: {"world.throws": 4, "world.note": [1, {"a": "?1"}]},
        "_long": {"agents.two.weight": 3},
    },
    "grid": {"world.p": [0.25, 0.75]},
    "curves": [2, 4, 20],
}
PATHS = ["world.throws", "world.note", "world.p", "agents.two.weight"]


@pytest.fixture(scope="module")
def done(new_lab):
    lab = new_lab()
    lab.write(sweep=SWEEP, title=HOSTILE)
    return lab, lab.batch(csv=True)


def test_there_is_one_row_for_each_run_and_agent(done):
    lab, result = done
    frame = lab.table()
    assert list(frame.columns) == ["run", "seed", "agent", "condition", *PATHS, "error", "hits"]
    assert list(zip(frame.run, frame.agent, strict=True)) == [
        (r, a) for r in range(160) for a in ("one", "two")
    ]
    pd.testing.assert_frame_equal(frame, result.frame())


def test_every_condition_and_agent_gets_the_same_seeds(done):
    seeds = done[1].frame().groupby(["condition", "world.p", "agent"]).seed.apply(frozenset)
    assert len(seeds) == 8
    assert [len(each) for each in set(seeds)] == [40]


def test_a_row_holds_all_that_it_takes_to_repeat_its_run(done, cli):
    lab, result = done
    for row in result.frame().tail(8).to_dict("records"):
        sets = [word for path in PATHS if pd.notna(row[path]) for word in ("--set", f"{path}={row[path]}")]
        by_hand = ["run", lab.scenario, "--plugin", lab.plugin, "--seed", row["seed"], *sets]
        for arguments in by_hand, shlex.split(result.command(row["run"]))[1:]:
            assert json.loads(cli(*arguments, "--json").out)["agents"][row["agent"]]["scores"] == {
                "hits": row["hits"]
            }


def test_the_summary_gives_students_interval(done):
    frame, summary = done[1].frame(), done[1].summary()
    assert len(summary) == 8
    for row in summary.to_dict("records"):
        hits = frame.hits[
            (
                frame[["condition", "world.p", "agent"]] == [row["condition"], row["world.p"], row["agent"]]
            ).all(axis=1)
        ]
        interval = stats.ttest_1samp(hits, 0).confidence_interval()
        assert [row[key] for key in ("n", "mean", "low", "high")] == pytest.approx(
            [40, hits.mean(), *interval]
        )


def test_curves_follow_the_run_and_keep_its_last_scores(done):
    lab, result = done
    curves = result.curves()
    assert list(curves[curves.time == 20].hits) == list(result.frame().hits)
    for row in curves.query("condition == '_long' and agent == 'one'").head(6).to_dict("records"):
        changes = {"world.p": row["world.p"], "until": row["time"]}
        assert (
            whyworlds.run(lab.scenario, row["seed"], set=changes)["agents"]["one"]["scores"]["hits"]
            == row["hits"]
        )


def test_the_figure_shows_the_means_with_bands(done):
    lab, result = done
    against_p, against_time = result.figure().axes
    assert (against_p.get_xlabel(), against_time.get_xlabel()) == ("world.p", "time")
    drawn = sorted(y for line in against_p.lines for y in line.get_ydata())
    assert drawn == sorted(result.summary()["mean"])
    assert len(against_time.lines) == len(against_time.collections) == 8
    assert (lab.out / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_users_text_stays_text(done):
    lab, result = done
    with (lab.out / "results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 320
    assert {row["condition"] for row in rows} == {f"'{HOSTILE}", "_long"}
    assert "<b>" not in result._repr_html_()
    assert HOSTILE in repr(result)
    assert any(text.get_text().startswith("_long") for text in result.figure().legends[0].texts)


def test_the_folder_says_how_to_resume_it(done):
    lab, _ = done
    manifest = json.loads((lab.out / "manifest.json").read_text())
    assert (manifest["seed"], manifest["versions"]["whyworlds"]) == (0, whyworlds.__version__)
    assert manifest["scenario"]["world"]["p"] == 0.5
    again = whyworlds.batch(lab.out, out=lab.out, plugins=manifest["plugins"])
    assert (again.runs, again.new_runs) == (160, 0)


def test_samples_and_categories_can_be_plotted(lab):
    plots = [
        {"score": "hits", "against": "world.p", "where": {"agent": "two"}},
        {"score": ["hits", "hitz"], "against": "world.note"},
    ]
    lab.write(sweep={"plots": plots})
    result = lab.batch(2, sweep=["world.note=a,[b]"], sample=["world.p=0..1"], samples=5)
    cloud, bars = result.figure().axes
    assert [len(each.lines[0].get_xdata()) for each in cloud.containers] == [5, 5]
    assert [label.get_text() for label in bars.get_xticklabels()] == ["a", '["b"]']
    assert png(result.figure())
    assert "No run has the score 'hitz'. Did you mean 'hits'?" in repr(result)


def test_all_files_share_one_schema_when_scores_appear_late(lab, monkeypatch):
    monkeypatch.setattr(table, "FILE_ROWS", 20)
    monkeypatch.setattr(store, "HELD_ROWS", 1)
    bonus = {"seed": 1, "Hits": 2, 'a "b"': 3}
    result = lab.batch(300, set={"world.throws": 6, "agents.one.bonus": bonus})
    frame = lab.table()
    lucky = (frame.agent == "one") & (frame.hits == 6)
    assert len(list(lab.out.glob("results/*.parquet"))) > 2
    assert frame.run[lucky].min() > 10
    assert list(frame.columns)[4:] == ["Hits_", 'a "b"', "hits", "seed_"]
    assert frame["seed_"].notna().equals(lucky)
    assert set(result.summary().query("score == 'seed_'").n) == {lucky.sum()}


def test_a_folder_may_have_any_name(lab):
    out = lab.folder / "world.p=1" / "it's [a]*"
    assert list(lab.batch(2, out=out).frame().columns) == ["run", "seed", "agent", "error", "hits"]


def test_a_script_needs_no_main_guard_and_no_fork_and_may_define_its_own_kinds(lab):
    script = lab.folder / "script.py"
    script.write_text(
        lab.plugin.read_text()
        + dedent("""
            import whyworlds
            from whyworlds.batches.result import Batch
            del os.fork
            Batch.figure = lambda self: None
            print(whyworlds.batch("dice.yaml", 3, out="out", workers=1, set=["world.p=1"]).runs)
        """)
    )
    assert subprocess.check_output([sys.executable, script], cwd=lab.folder, timeout=60).split() == [b"3"]
    assert list(lab.table().hits) == [10, 20] * 3
