"""The examples for other libraries learn, and leave a policy file."""

import subprocess
import sys

import pytest

from fridgefeast_env import evaluate, load_policy
from tests.helpers import ROOT


@pytest.mark.parametrize(
    "example",
    [
        pytest.param("torch_ppo", marks=pytest.mark.slow),
        pytest.param("tianshou_dqn", marks=pytest.mark.libraries),
        pytest.param("torchrl_ppo", marks=pytest.mark.libraries),
    ],
)
def test_it_learns_to_beat_random(example, tmp_path):
    subprocess.run([sys.executable, ROOT / f"examples/{example}.py", tmp_path / "policy.onnx"], check=True)
    policy = load_policy(tmp_path / "policy.onnx")
    assert policy.deterministic == ("dqn" in example)
    assert evaluate(policy, "random", 500, seed=2).interval[0] > 0.6


@pytest.mark.slow
def test_the_demo(tmp_path):
    words = [sys.executable, ROOT / "examples/demo.py", "0.1"]
    text = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "The game is over" in text and "Against greedy: win share" in text
