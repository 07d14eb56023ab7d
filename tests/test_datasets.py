"""Minari datasets, and the examples that learn from a dataset and in JAX."""

import runpy

import gymnasium
import minari
import numpy as np
import pytest

from fridgefeast_env import load_policy
from fridgefeast_env.datasets import record
from tests.helpers import ROOT, first_legal, python


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))


@pytest.mark.filterwarnings("ignore::UserWarning:minari")
@pytest.mark.parametrize("compact", [False, True])
def test_minaris_own_collector_keeps_the_masks(name, compact):
    env = minari.DataCollector(gymnasium.make(f"fridgefeast/{name}-v0", compact=compact), record_infos=True)
    _, info = env.reset(seed=0)
    is_over = False
    while not is_over:
        _, _, is_over, _, info = env.step(first_legal(info["action_mask"]))
    [episode] = env.create_dataset("mine-v0")
    assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
    assert episode.infos["rank"].tolist() == [-1] * len(episode) + [info["rank"]]


@pytest.mark.parametrize("reward", ["win", "score"])
def test_an_episode_is_what_the_env_would_give(name, module, reward, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", "relative")
    options = {"num_players": 3, "cards": "random:1"}
    dataset = record("greedy", "mine/set-v0", 4, {"random": 1, "greedy": 2}, 7, reward=reward, game=name, **options)
    greedy = load_policy("greedy", name, **options)
    env = minari.load_dataset("mine/set-v0").recover_environment()
    observation, info = env.reset(seed=0)
    assert env.unwrapped.game.rules == module.new_game(**options).rules
    assert env.spec.kwargs["opponents"] == {"random": 1, "greedy": 2}
    assert [episode.infos["seat"][0] for episode in dataset] == [0, 1, 2, 0]
    for episode in dataset:
        assert episode.infos.keys() == info.keys() and episode.observations.shape[1:] == observation.shape
        seen = {"observation": episode.observations[:-1], "action_mask": episode.infos["action_mask"][:-1]}
        assert (greedy.act(seen) == episode.actions).all()
        assert episode.terminations.nonzero()[0].tolist() == [len(episode) - 1]
        if reward == "score":
            assert episode.rewards.sum() == episode.infos["score"][-1] - episode.infos["score"][0]
        else:
            assert not episode.rewards[:-1].any() and (episode.rewards[-1] > -0.5) == (episode.infos["rank"][-1] == 0)


def test_the_command_repeats_by_seed_keeps_steps_small_and_replaces_nothing(cli, tmp_path):
    for dataset in ("one-v0", "two-v0"):
        code, text, _ = cli("record", "greedy", dataset, "--games", 20, "--opponents", "easy", "--seed", 7)
        assert code == 0 and text.startswith("20 games")
    one, two = map(minari.load_dataset, ("one-v0", "two-v0"))
    assert all((first.actions == second.actions).all() for first, second in zip(one, two, strict=True))
    assert one.env_spec.kwargs["opponents"] == "easy-v3"
    assert sum(path.stat().st_size for path in (tmp_path / "sets/one-v0").rglob("*.*")) < 1500 * one.total_steps
    assert "one-v0 exists already" in cli("record", "random", "one-v0")[2]
    assert "a dataset's id is like" in cli("record", "random", "../up-v0")[2]


def test_opponents_that_cannot_be_stored_draw_a_warning():
    with pytest.warns(UserWarning, match="pass opponents= to recover_environment"):
        dataset = record("random", "mine-v0", 2, load_policy("easy", skill=0.5), progress=False)
    assert "opponents" not in dataset.env_spec.kwargs


@pytest.mark.slow
def test_the_clone_example_nears_greedy():
    result = runpy.run_path(str(ROOT / "examples/clone_strong.py"))["main"]()
    assert result.matrix[0, 1] > 0.95 and result.matrix[0, 2] > 0.3


@pytest.mark.slow
def test_the_jax_example_learns():
    """In a process of its own, since JAX's threads and the other tests' forks do not mix."""
    words = python(f"import runpy; runpy.run_path({str(ROOT / 'examples/jax_scan.py')!r}, run_name='__main__')").split()
    assert float(words[-3]) > 1.5 * float(words[3]) > 0
