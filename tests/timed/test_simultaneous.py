from math import exp, log

import pytest

import whyworlds
from whyworlds.core.errors import InputError


def believe(cans, at=2, **params):
    world = {"kind": "nitrox", "cans": cans, "script": [{"at": at, "explode": "all"}]}
    agent = {"kind": "bayes", "theory": "simultaneous", **params}
    return whyworlds.run({"world": world, "agents": {"paper": agent}})["agents"]["paper"]


@pytest.mark.parametrize(("cans", "at"), [(1, 0), (3, 2), (6, 7.13), (200, 1)])
def test_the_posterior_is_the_papers_sigmoid(cans, at):
    g, b = log((0.05 + 0.04) / 0.05), log(0.3 / 0.7) + log(0.2) - 0.2 * at
    found = believe(cans, at, alpha=0.05, beta=0.04, gamma=0.2, prior=0.3)["explanations"]
    hidden = 1 / (1 + exp(-g * cans - b))
    assert found == pytest.approx({"chain": 0, "independent": 1 - hidden, "hidden": hidden}, abs=1e-12)


def test_the_fitted_gain_and_bias_give_a_gradual_rise():
    found = [believe(cans, g=0.58, b=-2.9)["explanations"]["hidden"] for cans in (2, 3, 4, 6)]
    assert found == pytest.approx([0.149, 0.239, 0.359, 0.641], abs=5e-4)


def test_the_two_forms_of_the_parameters_cannot_be_mixed():
    with pytest.raises(InputError, match="g takes the place of alpha and beta"):
        believe(2, g=0.5, beta=1)


def test_an_experimenter_with_this_theory_only_watches():
    found = believe(3, kind="experimenter")
    assert found["scores"]["turns"] > found["scores"]["interventions"] == 0


def test_a_certain_cause_that_never_fires_explains_nothing():
    assert "never fires" in believe(2, prior=1, gamma=0)["unexplained"]
