import numpy as np
import pytest
from scipy import stats

import whyworlds
from whyworlds.batches.arguments import combined
from whyworlds.batches.design import Design, cells, spelt
from whyworlds.loading.source import as_mapping
from whyworlds.loading.sweep import Sweep


def design(lab, grid=(), sample=(), fixed=(), **options):
    scenario = whyworlds.load(lab.scenario, plugins=[lab.plugin])
    sweep = combined(scenario.outline.sweep or Sweep(), fixed, grid, sample, **{"curves": None} | options)
    return Design(scenario, sweep, fixed)


def values(design, path):
    return [condition.changes[path] for condition in design.conditions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1, 2.5,1e-3", [1, 2.5, 0.001]),
        ("[a,b],[c, [d,e]],[]", [["a", "b"], ["c", ["d", "e"]], []]),
        ("{a: 1, b: 2},null", [{"a": 1, "b": 2}, None]),
        ("App(1, L2),'x,y',\"],\"", ["App(1, L2)", "x,y", "],"]),
        ("Ho's,Pearl's", ["Ho's", "Pearl's"]),
        ("-1..2", [-1, 0, 1, 2]),
        ("0.1..0.5/5", [0.1, 0.2, 0.3, 0.4, 0.5]),
    ],
)
def test_values_are_split_only_at_commas_outside_brackets_and_quotes(lab, text, expected):
    assert values(design(lab, [f"world.note={text}"]), "world.note") == expected


def test_arrays_and_ranges_are_sweeps_too(lab):
    made = design(lab, {"world.p": np.array([0.25, 0.5]), "world.throws": range(1, 3)})
    assert [[*each.changes.values()] for each in made.conditions] == [
        [0.25, 1],
        [0.25, 2],
        [0.5, 1],
        [0.5, 2],
    ]


def test_a_range_over_a_whole_parameter_gives_whole_values(lab):
    made = design(lab, {"world.throws": {"min": 1, "max": 10, "steps": 4, "log": True}})
    assert values(made, "world.throws") == [1, 2, 5, 10]


def test_samples_follow_their_distributions(lab):
    ranges = {"world.p": {"min": 1e-4, "max": 1, "log": True}, "world.throws": {"min": 1, "max": 4}}
    made = design(lab, sample=ranges | {"world.note": ["a", "b"]}, samples=2000)
    assert stats.kstest(values(made, "world.p"), stats.loguniform(1e-4, 1).cdf).pvalue > 0.01
    assert stats.chisquare(np.bincount(values(made, "world.throws"))[1:], [500] * 4).pvalue > 0.01
    assert stats.binomtest(values(made, "world.note").count("a"), 2000).pvalue > 0.01
    assert abs(stats.spearmanr(values(made, "world.p"), values(made, "world.throws")).statistic) < 0.1


def test_arguments_take_the_place_of_the_scenarios_own_axes(lab):
    lab.write(sweep={"grid": {"world.p": [0.1, 0.2], "world.throws": [1, 2], "world.nap": [0, 1]}})
    made = design(lab, ["world.p=0.7"], fixed=["world.nap"])
    assert made.grid == {"world.throws": [1, 2], "world.p": [0.7]}


@pytest.mark.parametrize(
    "value",
    ["a", "true", "null", "12", "1e3", "?1", "a: b", "", " é\n", 1e-7, 1e22, None, [1, "2"], {"A": "?1"}],
)
def test_set_reads_back_whatever_a_cell_holds(value):
    assert as_mapping([f"x={spelt(value)}"])["x"] == value


def test_a_column_is_numeric_only_if_every_value_is():
    def column(*values):
        return cells([{"x": value} for value in values] + [{}], "x")

    assert repr(column(1, 2)) == "[1, 2, None]"
    assert repr(column(1, 2.5)) == "[1.0, 2.5, None]"
    assert column(1, None, True) == ["1", "null", "true", None]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--sweep", "world.p="], "the sweep is empty"),
        (["--sweep", "world.throws=5..2"], "the sweep is empty"),
        (["--sweep", "world.p=1,,2"], "a value is missing"),
        (["--sweep", "world.p"], "not PATH=A,B,C"),
        (["--sweep", "world.p=1,1.0"], "listed twice"),
        (["--sweep", "world.p=0.1..0.9"], "needs a number of steps"),
        (["--sweep", "world.thros=1,2"], "Did you mean 'throws'?"),
        (["--sweep", "wrld.p=1,2"], "Did you mean 'world'?"),
        (["--sweep", "agents.onee.weight=1,2"], "Did you mean 'one'?"),
        (["--sweep", "world.throws=1,2,many"], "(sweep: world.throws=many)"),
        (["--sweep", "seed=1,2"], "--runs"),
        (["--sweep", "world.p=1", "--sweep", "world.p=0"], "given twice"),
        (["--sweep", "world.p=1", "--sample", "world.p=0..1"], "swept twice"),
        (["--sweep", "world.p=1", "--set", "world.p=0"], "would undo --set"),
        (["--sweep", "world.p=0..1/1000", "--sweep", "world.throws=1..1000"], "1,000,000 conditions"),
        (["--set", "agents={}"], "no agent"),
        (["--runs", "0"], "--runs: 0 is out of range"),
        (["--timeout", "nan"], "--timeout"),
        (["--curves", "-1,2"], "--curves"),
        (["--workers", "0"], "--workers"),
        (["--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "exclude each other"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_starts(lab, cli, arguments, complaint):
    code, out, err = cli(*lab.arguments(*arguments))
    assert (code, out) == (2, "")
    assert complaint in err
    assert not lab.out.exists()


@pytest.mark.parametrize(
    ("sweep", "complaint"),
    [
        ({"grid": {"world.p": []}}, r"dice.yaml:\d+: sweep.grid.world.p: the sweep is empty"),
        ({"conditions": {}}, "the sweep is empty"),
        ({"world.p": [1]}, "under `grid:`"),
        ({"grid": {"world.p": {"min": 0, "max": 1}}}, "'steps' is missing"),
        ({"plots": [{"score": "hits", "against": "time"}]}, r"dice.yaml:\d+: sweep.plots.0.against"),
    ],
)
def test_a_bad_sweep_section_is_refused_with_its_line(lab, sweep, complaint):
    lab.write(sweep=sweep)
    with pytest.raises(whyworlds.InputError, match=complaint):
        lab.batch()
    assert not lab.out.exists()
