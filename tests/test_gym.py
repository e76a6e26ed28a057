import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import whyworlds.gym


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["stickball", "nitrox", "objects", "navigation", "crawler", "devices"])
def test_every_world_that_takes_actions_passes_gymnasiums_check(kind):
    check_env(gymnasium.make(f"whyworlds/{kind}-v0").unwrapped)


def test_an_outside_agent_can_steer_to_goal_after_goal_from_its_observation():
    env = gymnasium.make("whyworlds/navigation-v0")
    features, actions = env.unwrapped.features, env.unwrapped.actions
    bearings = [features.index(f"RA({action})") for action in actions]
    observation, info = env.reset(seed=1)
    for _ in range(3):
        distance, rewards, reached = info["senses"]["RD"], [], False
        while not reached:
            observation, reward, reached, truncated, _ = env.step(np.abs(observation[bearings]).argmin())
            rewards.append(reward)
            assert not truncated
        assert rewards == [-1] * (len(rewards) - 1) + [0]
        assert len(rewards) <= 1.1 * distance + 1
        observation, info = env.reset()


def test_lifting_a_ball_moves_its_effect_as_often_as_beta_says():
    env = whyworlds.gym.WorldEnv({"world": {"kind": "stickball", "causes": {"A": "?1", "B": "A"}}}, beta=0.6)
    env.reset(seed=0)
    counts = np.mean([env.step(env.actions.index("A"))[0] for _ in range(900)], axis=0)
    assert dict(zip(env.features, counts, strict=True)) == pytest.approx(
        {"count of A": 1, "count of B": 0.6}, abs=0.04
    )
