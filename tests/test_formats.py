"""A sample of each released format. Never rewrite a sample: a new version of a format gets a new one."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import fridgefeast_env
from fridgefeast_env import load_policy
from fridgefeast_env.core import replays
from tests.helpers import SAMPLES


def test_a_saved_game(name, module):
    path = SAMPLES / f"position-1-{name}.json"
    assert module.from_dict(path).to_dict() == json.loads(path.read_text())


def test_a_replay_and_the_deal_of_its_seed(name, module):
    stored = json.loads((SAMPLES / f"replay-1-{name}.json").read_text())
    *_, game = replays.read(stored)
    assert game.is_over and game.scores() == stored["scores"]
    assert module.new_game(seed=stored["seed"], num_players=3).to_dict() == stored["start"]


def test_greedy_never_changes(name):
    stored, greedy = (
        json.loads((SAMPLES / f"replay-1-{name}.json").read_text()),
        load_policy("greedy", name, num_players=3),
    )
    assert [greedy.act(game.observe(game.player)) for game in replays.read(stored) if not game.is_over] == stored[
        "actions"
    ]


def test_a_card_set_and_its_policy(name, module):
    cards = SAMPLES / f"cards-1-{name}.toml"
    game = module.new_game(seed=0, cards=cards)
    assert (
        load_policy(SAMPLES / f"run-1-{name}/policy.onnx", name, cards=cards).act(game.observe(0))
        in game.legal_actions()
    )


@pytest.mark.filterwarnings("error::UserWarning:fridgefeast_env")
@pytest.mark.parametrize("run", ["run-1-fridge_feast", "run-1-local_foods", "run-1-graph"])
@pytest.mark.slow
def test_a_run_resumes(run, tmp_path):
    from fridgefeast_training import train

    train(out=shutil.copytree(SAMPLES / run, tmp_path / "run"), resume=True, steps=128, progress=False)
    assert [point["steps"] for point in json.loads((tmp_path / "run/progress.json").read_text())["curve"]] == [64, 128]


def test_a_benchmark_run_is_reused(tmp_path):
    from fridgefeast_training.benchmark import harness

    (stored,) = shutil.copytree(SAMPLES / "benchmark-1", tmp_path / "runs").iterdir()
    with ThreadPoolExecutor(1) as executor:
        harness.run_plan(
            harness.read_plan(None, {"algos": "dqn", "seeds": 1, "steps": 256, "games": 2}), tmp_path, executor
        )
    assert {"format": 1} | json.loads((tmp_path / "results.json").read_text())["runs"][0] == json.loads(
        (SAMPLES / "benchmark-1" / stored.name).read_text()
    )


def test_the_public_names(module):
    assert set(fridgefeast_env.__all__) >= {"Evaluation", "Game", "evaluate", "load_policy"}
    assert all(hasattr(fridgefeast_env, name) for name in fridgefeast_env.__all__)
    assert set(module.__all__) >= {"batch", "env", "from_dict", "from_observation", "from_view", "new_game", "raw_env"}
