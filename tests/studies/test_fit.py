import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import whyworlds

CONDITIONS = ("common", "independent", "one-cause", "pointing")
KUSHNIR = {
    "stimuli": {name: f"stickball-{name}" for name in CONDITIONS},
    "models": {
        "free": {"fit": {"alpha": [0.05, 0.95]}},
        "wrong": {"agent": {"kind": "bayes", "alpha": 0.95}},
    },
    "simulate": {"model": "free", "parameters": {"alpha": 0.3, "temperature": 0.25}, "participants": 1500},
    "bootstrap": 0,
    "folds": 0,
}
HIDDEN = {2: 3, 3: 7, 4: 9, 6: 16}
"""Made up: how many of 20 said `hidden`, by the number of cans."""
CLEAN = "stimulus,response,count\n" + "".join(
    f"{m} cans,hidden,{n}\n{m} cans,other,{20 - n}\n" for m, n in HIDDEN.items()
)


def simultaneous(cans):
    names = [f"c{index}" for index in range(cans)]
    places = {name: [index, 0] for index, name in enumerate(names)}
    return {"until": 2, "world": {"kind": "nitrox", "cans": places, "script": [{"at": 2, "explode": names}]}}


@pytest.fixture
def study(tmp_path):
    """The paper's sigmoid with probability matching, which is logistic regression."""
    sigmoid = {
        "agent": {"kind": "bayes", "theory": "simultaneous"},
        "fit": {"g": [0, 3], "b": [-8, 0]},
        "softmax": "log-probability",
        "temperature": 1,
    }
    data = {
        "stimuli": {f"{m} cans": {"scenario": simultaneous(m)} for m in HIDDEN} | {"3 cans": simultaneous(3)},
        "ask": "explanations",
        "options": {"hidden": "hidden", "other": ["chain", "independent"]},
        "judgements": "answers.csv",
        "models": {"sigmoid": sigmoid},
        "bootstrap": 0,
    }
    (tmp_path / "answers.csv").write_text(CLEAN)
    (tmp_path / "study.yaml").write_text(json.dumps(data, indent=1))
    return tmp_path / "study.yaml"


def logistic(cans):
    def log_likelihood(x, cans=cans):
        p = {m: expit(x[0] * m + x[1]) for m in cans}
        return sum(HIDDEN[m] * math.log(p[m]) + (20 - HIDDEN[m]) * math.log(1 - p[m]) for m in cans)

    return minimize(lambda x: -log_likelihood(x), [0, 0]).x, log_likelihood


def test_the_fit_and_its_measures_are_those_of_logistic_regression(study):
    model = whyworlds.fit(study)["models"]["sigmoid"]
    best, log_likelihood = logistic(HIDDEN)
    assert [model["parameters"][name]["value"] for name in "gb"] == pytest.approx(best, abs=2e-3)
    assert model["log_likelihood"] == pytest.approx(log_likelihood(best), abs=1e-4)
    assert model["bic"] == pytest.approx(2 * math.log(80) - 2 * log_likelihood(best), abs=1e-3)
    held_out = sum(log_likelihood(logistic(HIDDEN.keys() - {m})[0], [m]) for m in HIDDEN)
    assert model["cross_validated"] == pytest.approx(held_out, abs=0.01)


def test_the_bootstrap_interval_is_about_as_wide_as_theory_says(study):
    interval = whyworlds.fit(study, set={"bootstrap": 150, "folds": 0})["models"]["sigmoid"]["parameters"][
        "g"
    ]
    design = np.array([[m, 1] for m in HIDDEN])
    p = expit(design @ logistic(HIDDEN)[0])
    error = np.linalg.inv(design.T * (20 * p * (1 - p)) @ design)[0, 0] ** 0.5
    assert interval["max"] - interval["min"] == pytest.approx(2 * 1.96 * error, rel=0.25)


def test_known_parameters_and_the_model_are_recovered_from_simulated_participants():
    models = whyworlds.fit(KUSHNIR)["models"]
    assert list(models) == ["free", "wrong"]
    assert models["free"]["parameters"]["alpha"]["value"] == pytest.approx(0.3, abs=0.03)
    assert models["free"]["parameters"]["temperature"]["value"] == pytest.approx(0.25, abs=0.02)


def test_a_recovery_study_tracks_the_parameter_and_mostly_names_its_model():
    models = whyworlds.fit(KUSHNIR, set={"recovery": 8})["models"]
    assert models["free"]["recovery"]["parameters"]["alpha"]["r"] > 0.95
    assert all(models[name]["recovery"]["best_by_bic"][name] > 0.7 for name in models)


def test_each_participant_gets_their_own_parameters(study):
    rows = [
        f"{who},{m} cans,{response},{round(10_000 * share)}"
        for who, g in (("ann", 0.4), ("bo", 1.1))
        for m in HIDDEN
        for response, share in (("hidden", expit(g * m - 3)), ("other", expit(3 - g * m)))
    ]
    study.with_name("answers.csv").write_text("\n".join(["participant,stimulus,response,count", *rows]))
    people = whyworlds.fit(study, set={"by": "participant", "folds": 0})["models"]["sigmoid"]["participants"]
    assert {who: fit["parameters"]["g"] for who, fit in people.items()} == pytest.approx(
        {"ann": 0.4, "bo": 1.1}, abs=0.005
    )


def test_saved_simulated_judgements_fit_to_the_same_result(tmp_path):
    study = KUSHNIR | {"ask": "pairs", "simulate": KUSHNIR["simulate"] | {"participants": 40}}
    first = whyworlds.fit(study, out=tmp_path / "fit")
    again = whyworlds.fit(study, set={"simulate": None, "judgements": str(tmp_path / "fit/judgements.csv")})
    assert again["models"]["free"]["bic"] == pytest.approx(first["models"]["free"]["bic"])
    assert (tmp_path / "fit/fit.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_fit(study):
    clean = whyworlds.fit(study, set={"folds": 0})
    saved = "Pilot study;;\r\n\r\n" + CLEAN.upper().replace(",", ";").replace("\n", "\r\n;;\r\n")
    study.with_name("answers.csv").write_text(saved, encoding="utf-8-sig", newline="")
    assert whyworlds.fit(study, set={"folds": 0}) == clean


@pytest.mark.parametrize(
    ("row", "change", "words"),
    [
        ("2 cans,hiden,1", "seed=0", "answers.csv:10: unknown response 'hiden'. Did you mean 'hidden'?"),
        ("5 cans,hidden,1", "seed=0", "answers.csv:10: unknown stimulus '5 cans'"),
        ("2 cans,hidden,-1", "seed=0", "answers.csv:10: this row has no whole count"),
        ("", "models.sigmoid.fit.gama=[0, 1]", "Did you mean 'gamma'?"),
        ("", "models.sigmoid.fit.g=[3, 0]", "this range is empty"),
        ("", "options.hidden=hiden", "Did you mean 'hidden'?"),
        ("", "ask=explanation", "Did you mean 'explanations'?"),
        ("", "by=participant", "do not say who"),
        ("", "stimuli.2 cans.scenario.world.sped=1", "Did you mean 'speed'?"),
    ],
)
def test_a_mistake_in_a_study_is_named(cli, study, row, change, words):
    study.with_name("answers.csv").write_text(CLEAN + row)
    code, _, err = cli("fit", study, "--set", change)
    assert code == 2
    assert words in err


def test_the_ideal_observer_matches_people_exploring_devices_as_published(data):
    result = whyworlds.fit(
        Path(__file__).parents[2] / "docs/examples/devices-study.yaml", set={"bootstrap": 0}
    )
    assert result["models"]["ideal observer"]["r_by_group"] == pytest.approx(
        {"acyclic": 0.917, "cyclic": 0.825}, abs=0.01
    )


def test_a_trial_that_is_spelt_two_ways_is_not_taken_for_a_silent_one(tmp_path):
    (tmp_path / "log.csv").write_text("time,event,trial\n1,A,one\n1,A,two\n")
    (tmp_path / "trials.csv").write_text("trial,kind\none,x\nTwo,x\n")
    recorded = {
        "log": {"path": str(tmp_path / "log.csv"), "stream": "trial"},
        "table": tmp_path / "trials.csv",
    }
    with pytest.raises(whyworlds.InputError, match="'Two' is not in the log, and the log's 'two'"):
        whyworlds.fit({"recorded": recorded, "simulate": {"model": "m"}, "models": {"m": {}}})


def test_the_plot_tells_the_responses_apart_and_shows_in_a_notebook(study):
    fit = whyworlds.fit(study, set={"folds": 0})
    points = {each.get_label(): each.get_offsets()[:, 1] for each in fit.figure().axes[0].collections}
    assert list(points) == ["hidden", "other"]
    assert list(points["hidden"]) == pytest.approx([n / 20 for n in HIDDEN.values()])
    assert "<img" in fit._repr_html_()
