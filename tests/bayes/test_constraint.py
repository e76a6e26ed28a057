import pytest
from bayes.machines import simulate
from scipy.stats import chi2_contingency

import whyworlds


def concluded(world, seed=0, **agent):
    return simulate(world, {"kind": "constraint", **agent}, seed).run().report()["agents"]["it"]


def staged(**times):
    return {"trials": [{"moved": list(moved.strip("_")), "repeat": n} for moved, n in times.items()]}


def test_the_statistic_is_pearsons():
    (test,) = concluded(staged(AB=12, A=5, B=7, _=20))["tests"]
    expected = chi2_contingency([[12, 5], [7, 20]], correction=False)
    assert (test["statistic"], test["p"]) == pytest.approx((expected.statistic, expected.pvalue))


def test_observation_alone_shows_a_link_but_not_its_kind():
    (conclusion,) = concluded(staged(AB=30, A=5, B=5, _=30))["conclusions"]
    assert conclusion["open"] == ["common cause", "A causes B", "B causes A"]


@pytest.mark.parametrize("condition", ["common", "independent", "one-cause", "pointing"])
def test_it_concludes_nothing_from_the_trials_that_people_needed(condition):
    report = whyworlds.run(f"stickball-{condition}", set={"agents.tests.kind": "constraint"})["agents"]
    assert (report["tests"]["scores"]["correct"], report["observer"]["scores"]["correct"]) == (0.25, 1)


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_a_random_machine_given_enough_trials(seed):
    found = concluded({"balls": 4, "trials": 3000, "lifts": 0.5}, seed, level=0.001)
    assert found["scores"]["correct"] == found["scores"]["link_accuracy"] == 1


def test_a_collider_is_not_the_cause_of_its_neighbours():
    found = concluded({"balls": 3, **staged(ABC=24, AB=1, AC=20, A=5, BC=20, B=5, C=1, _=24)})
    assert [each["open"] for each in found["conclusions"]] == [
        ["unlinked"],
        ["common cause", "A causes C"],
        ["common cause", "B causes C"],
    ]
