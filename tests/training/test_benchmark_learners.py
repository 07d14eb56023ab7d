"""The baselines that play every seat."""

import numpy as np
import pytest
import torch

from fridgefeast_env import evaluate
from fridgefeast_env import fridge_feast_v0 as ff
from fridgefeast_env.core import registry
from fridgefeast_training.benchmark.algorithms.lookup import Algorithm
from fridgefeast_training.benchmark.algorithms.nfsp import Replay, Reservoir
from fridgefeast_training.benchmark.algorithms.self_play import zero_sum
from fridgefeast_training.benchmark.envs.factory import EnvFactory
from fridgefeast_training.benchmark.tasks import find_task


def learned(text, steps):
    task = find_task("self-play-v2")
    make_env = EnvFactory(task, task.rules(), steps, 0)
    *_, bot = Algorithm.read(text).load()[0](make_env, steps, 0)
    return bot, make_env


@pytest.mark.parametrize("name", ["all-seat-ppo n_steps=8", "mmd n_steps=8", "nfsp memory=64", "lookahead rollout=8"])
def test_every_decision_is_counted_and_a_seed_repeats(name):
    (bot, make_env), (again, _) = (learned(f"{name} envs=16", 128) for _ in range(2))
    assert (make_env.steps, make_env.forfeits) == (128, 0)
    assert (128 < make_env.simulated_steps <= 4 * 128) if "lookahead" in name else make_env.simulated_steps == 0
    assert all(map(torch.equal, bot.module.parameters(), again.module.parameters()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "steps"),
    [("all-seat-ppo", 60_000), ("mmd", 60_000), ("lookahead", 60_000), ("nfsp envs=128 anticipation=0.5", 80_000)],
)
def test_each_learns_to_beat_random(name, steps):
    assert evaluate(learned(name, steps)[0], "random", 400, seed=0).interval[0] > 0.7


def test_points_become_each_seats_lead_over_the_others_mean():
    assert zero_sum(np.array([[6.0, 0.0, 3.0]]), unit=1.5).tolist() == [[3, -3, 0]]


def test_a_transition_runs_to_the_same_seats_next_decision_or_to_the_end():
    replay = Replay(registry.ruleset(), games=1, steps=8, generator=np.random.default_rng(0))
    step = ff.batch(1, seed=0).reset()
    for seat, paid, done in [(0, 1, False), (1, 2, False), (1, 4, False), (0, 8, True), (1, 16, False)]:
        before = step._replace(player=np.array([seat]))
        replay.add(before, np.array([0]), np.array([[paid, -paid]], np.float32), np.array([done]))
    assert replay.following[:5].tolist() == [3, 2, Replay.ENDED, Replay.ENDED, Replay.OPEN]
    assert replay.rewards[:5].tolist() == [7, -2, -12, 8, -16]


def test_the_reservoir_keeps_early_and_late_decisions_alike():
    rules = registry.ruleset()
    reservoir = Reservoir(rules, 400, np.random.default_rng(0))
    for number in range(100):
        observations = np.full((40, rules.layout.size), number, np.float32)
        reservoir.add(observations, np.ones((40, rules.num_actions), np.int8), np.full(40, number))
    assert torch.equal(reservoir.observations[:, 0].long(), reservoir.actions)
    assert np.bincount(reservoir.actions // 25) == pytest.approx([100] * 4, abs=25)
