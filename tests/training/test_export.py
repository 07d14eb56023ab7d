import gymnasium
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_training import export_policy, make_vec_env

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")

ID = "fridgefeast_env:FridgeFeast-v0"
TINY = {
    "envs": 32,
    "rollout": 8,
    "minibatch": 128,
    "width": 16,
    "head_width": 4,
    "threads": 1,
    "evaluation_games": 0,
    "seed": 1,
}
TINY_FLAGS = [f"--set={key}={value}" for key, value in TINY.items()]


def some_positions():
    return fridge_feast_v0.batch(20, seed=3).reset()._asdict()


def test_an_exported_sb3_model_gives_the_models_logits_and_value(tmp_path, cli):
    model, seen = MaskablePPO("MlpPolicy", make_vec_env(4, seed=0), n_steps=16, seed=0).learn(64), some_positions()
    model.save(tmp_path / "model.zip")
    assert cli("export", tmp_path / "model.zip", tmp_path / "saved.onnx")[0] == 0
    export_policy(model, tmp_path / "live.onnx")
    observations = torch.from_numpy(seen["observation"])
    with torch.no_grad():
        expected = model.policy.get_distribution(observations, seen["action_mask"]).distribution.probs.numpy()
        values = model.policy.predict_values(observations)[:, 0].numpy()
    for file in ("saved.onnx", "live.onnx"):
        policy = load_policy(tmp_path / file)
        assert torch.from_numpy(policy.logits(seen)).softmax(dim=1).numpy() == pytest.approx(expected, abs=1e-5)
        assert policy.value(seen) == pytest.approx(values, abs=1e-5)
    assert "check the game and its options" in cli("export", tmp_path / "model.zip", "--players", 3)[2]


def test_a_module_or_a_q_network_exports_without_a_value(tmp_path):
    seen, module = some_positions(), torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(1023, 23))
    dqn = DQN("MlpPolicy", gymnasium.make(ID), buffer_size=10)
    for model, network in ((module, module[1]), (dqn, dqn.q_net)):
        export_policy(model, tmp_path / "policy.onnx")
        expected = network(torch.from_numpy(seen["observation"])).detach().numpy()
        assert load_policy(tmp_path / "policy.onnx").logits(seen)[:, :17] == pytest.approx(expected[:, :17], abs=1e-4)
    assert module.training
    with pytest.raises(ValueError, match="value output"):
        load_policy(tmp_path / "policy.onnx", simulations=10)
