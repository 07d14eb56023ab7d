import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_training import export_policy, make_vec_env
from tests.helpers import GAMES, first_legal

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")

ID = "fridgefeast_env:FridgeFeast-v0"


def some_positions():
    return fridge_feast_v0.batch(20, seed=3).reset()._asdict()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_sb3s_own_checks(name, seats):
    check_env(gymnasium.make(f"fridgefeast_env:{GAMES[name].gym_id}", num_players=seats))


def test_the_native_vec_env(name):
    envs = make_vec_env(8, name, seed=0, reward="score", num_players=3)
    observations, episodes = envs.reset(), 0
    for _ in range(130):
        before, kept = observations, observations.copy()
        observations, _, done, infos = envs.step(first_legal(envs.env_method("action_masks")))
        assert (before == kept).all() and envs.has_attr("action_masks")
        for row in np.flatnonzero(done):
            assert infos[row]["episode"]["r"] == infos[row]["score"]
            assert (infos[row]["terminal_observation"] != observations[row]).any()
            episodes += 1
    envs.seed(0)
    assert episodes >= 8 and (envs.reset() == make_vec_env(8, name, seed=0, num_players=3).reset()).all()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.slow
def test_a_network_opponent_works_in_subprocesses(method):
    opponent = load_policy("strong")
    opponent.act(some_positions())
    envs = SubprocVecEnv([lambda: gymnasium.make(ID, opponents=opponent)], method)
    envs.reset()
    assert any(envs.step(first_legal(envs.env_method("action_masks")))[2].any() for _ in range(200))
    envs.close()


@pytest.mark.slow
def test_stock_maskable_ppo_learns_from_the_dense_id(tmp_path):
    """A third of the run in docs/own-learner.md. An untrained network wins about half of its games."""
    torch.set_num_threads(1)
    model = MaskablePPO("MlpPolicy", gymnasium.make("fridgefeast_env:FridgeFeastDense-v0"), seed=0)
    export_policy(model.learn(20_000), tmp_path / "policy.onnx")
    assert evaluate(tmp_path / "policy.onnx", "random", 2000, seed=0).interval[0] > 0.56
