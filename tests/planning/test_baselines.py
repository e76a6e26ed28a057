from itertools import product

import numpy as np
import pytest

from whyworlds.agents.acting.policies import best_policy
from whyworlds.agents.planner.trend import trend
from whyworlds.core.errors import InputError

PURSUERS = ["planner", "best-first", "r-max", "q-learning"]


def test_policy_iteration_finds_the_best_of_all_policies():
    rng = np.random.default_rng(0)
    successors, gains, states = rng.integers(5, size=(5, 3)), rng.normal(size=(5, 3)), np.arange(5)

    def values(policy):
        return np.linalg.solve(np.eye(5) - 0.9 * np.eye(5)[successors[states, policy]], gains[states, policy])

    best = np.max([values(list(policy)) for policy in product(range(3), repeat=5)], axis=0)
    assert values(best_policy(successors, gains, 0.9)) == pytest.approx(best)


def test_a_trend_goes_below_zero_where_only_the_sign_is_known():
    points, hidden = np.array([[0], [1]]), np.array([[2], [3]])
    expected, errors = trend(points, np.array([1.0, 0.9]), np.zeros(2), np.arange(4)[:, None], hidden)
    assert expected[:2] == pytest.approx([1, 0.9], abs=0.01)
    assert expected[2] < 0.05 and expected[3] < 0
    assert errors[3] > errors[0]


@pytest.mark.parametrize("kind", PURSUERS[1:])
def test_with_its_defaults_a_baseline_learns_to_crawl(play, kind):
    assert "steps_to_90" in play({"kind": "crawler", "steps": 2000}, kind, seed=3)["scores"]


@pytest.mark.parametrize("kind", PURSUERS)
def test_with_its_defaults_an_agent_reaches_every_goal_on_the_plane(play, kind):
    assert play({"kind": "navigation"}, kind, seed=3)["scores"]["reached"] == 20


def test_a_random_walk_ends_by_itself_and_misses_most_goals(play):
    scores = play({"kind": "navigation", "episodes": 5}, "random")["scores"]
    assert scores["episodes"] == 5 > scores["reached"] * 2


@pytest.mark.parametrize("kind", PURSUERS)
def test_a_world_with_no_goal_is_refused(play, kind):
    with pytest.raises(InputError, match="needs a world with actions and a goal"):
        play({"kind": "stickball"}, kind)


def test_an_unknown_sense_is_refused(play):
    with pytest.raises(InputError, match="gamma"):
        play({"kind": "crawler"}, {"kind": "r-max", "senses": ["gamma"]})
