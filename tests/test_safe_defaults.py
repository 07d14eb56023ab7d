"""Faults that once gave a wrong answer or a hang, each with its right value."""

import itertools
import os
import subprocess

import gymnasium
import numpy as np
import pytest
import torch

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.engine import threads
from fridgefeast_env.engine.compiled import kernel
from fridgefeast_env.games.fridge_feast.observation.joint_draw import draw_distinct
from tests.helpers import COMMAND, ROOT, python


@pytest.mark.parametrize(("reward", "scale"), [("win", 1), ("rank", 1), ("margin", 0.1), ("score", 0.1)])
def test_a_dense_id_scales_only_points(reward, scale):
    totals = []
    for id in ("FridgeFeastDense-v0", "FridgeFeast-v0"):
        env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(id, reward=reward, opponents="greedy"))
        seen, info = env.reset(seed=0)
        while "episode" not in info:
            seen, *_, info = env.step(load_policy("greedy").act({"observation": seen} | info))
        totals.append(info["episode"]["r"])
    assert totals[0] == pytest.approx(scale * totals[1]) != 0


@pytest.mark.parametrize("scale", [50, 5000, 1e12, 1e300])
def test_only_the_ratios_of_weights_matter(scale):
    game = fridge_feast_v0.new_game(0, num_players=3)
    cards = game.rules.cards
    wanted = next(goal for goal in cards.goal_names if goal != game.view(0)["players"][0]["goal"])
    weights = np.ones((2, len(cards.recipe_names), len(cards.goal_names)))
    weights[:, :, cards.goal_names.index(wanted)] = [[scale], [10 * scale]]
    worlds = fridge_feast_v0.worlds(game.observe(0), 1500, seed=0, weights=weights, num_players=3)
    goals = np.array([[worlds.game(row).view(seat)["players"][seat]["goal"] for seat in (1, 2)] for row in range(500)])
    assert (goals[:, 0] != goals[:, 1]).all()
    assert (goals == wanted).mean(axis=0) == pytest.approx([1 / 11, 10 / 11], abs=0.04)


def test_three_seats_are_drawn_by_the_product_of_their_weights():
    generator = np.random.default_rng(0)
    weights = generator.random((3, 3, 3)) ** 4
    expected = np.zeros(weights.shape)
    for recipes, goals in itertools.product(itertools.permutations(range(3)), repeat=2):
        expected[range(3), recipes, goals] += weights[range(3), recipes, goals].prod()
    drawn = draw_distinct(weights, np.ones(3, bool), np.ones(3, bool), 3000, generator)
    assert drawn.mean(axis=0) == pytest.approx(3 * expected / expected.sum(), abs=0.03)


def test_an_error_on_a_helper_thread_reaches_the_caller():
    @kernel
    def loop(tickets, calls, leads, begun):
        while leads and not threads.fetch_add(begun, 0, 0):
            pass
        if threads.take_ticket(tickets, 1) and not leads:
            threads.fetch_add(begun, 0, 1)
            raise ZeroDivisionError("in a rule")
        threads.leave_call(tickets, 1, leads, calls, 0)

    with pytest.raises(ZeroDivisionError, match="in a rule"):
        threads.share(loop, 2, np.zeros(1, np.int64))


@pytest.mark.slow
def test_a_child_that_is_forked_while_threads_play_does_not_hang():
    code = """
import os, signal, sys, threading
from fridgefeast_env import fridge_feast_v0, load_policy
seen = fridge_feast_v0.batch(64, seed=0).reset()._asdict()
bots = [load_policy(name) for name in ("random", "greedy", "strong", "strong-v1")]
def play():
    while True:
        for bot in bots:
            bot.act(seen)
for bot in bots:
    bot.act(seen)
sys.setswitchinterval(1e-5)
for _ in range(3):
    threading.Thread(target=play, daemon=True).start()
for _ in range(200):
    if not (child := os.fork()):
        signal.alarm(20)
        for bot in bots:
            bot.act(seen)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
print("done", flush=True)
os._exit(0)"""
    assert python(code) == "done\n"


@pytest.mark.slow
def test_an_outside_game_is_known_to_spawned_workers():
    code = """
import gymnasium, fridgefeast_env
fridgefeast_env.register_game("kuhn_poker-v0", "kuhn_poker:KuhnPoker")
envs = gymnasium.make_vec("fridgefeast/kuhn_poker-v0", 1, "async", {"context": "spawn"})
print(envs.reset(seed=0)[1]["action_mask"].tolist())
envs.close()"""
    assert python(code, cwd=ROOT / "examples") == "[[1, 1]]\n"


def test_without_the_jit_the_command_says_so_in_one_line():
    words = [*COMMAND, "arena", "greedy", "random"]
    done = subprocess.run(words, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "NUMBA_DISABLE_JIT" in done.stderr


def test_split_keeps_a_tensor_and_its_gradient():
    layout = fridge_feast_v0.layout()
    seen = fridge_feast_v0.batch(2, seed=0).reset().observation
    tensor = torch.tensor(seen, requires_grad=True)
    parts = layout.split(tensor)
    assert all(np.array_equal(parts[name].detach(), part) for name, part in layout.split(seen).items())
    sum(part.sum() for part in parts.values()).backward()
    assert (tensor.grad == 1).all()
