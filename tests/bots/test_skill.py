import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from tests.helpers import playthrough


@pytest.mark.slow
def test_win_share_rises_with_skill(name):
    low, middle, high = (evaluate(load_policy("strong", name, skill=skill), games=600, seed=3) for skill in (0, 0.4, 1))
    assert low.interval[1] < middle.interval[0] and middle.interval[1] < high.interval[0]
    assert evaluate(load_policy("strong", name, skill=0), "random", 200, seed=3).win_share > 0.8


def test_a_slip_is_a_move_that_the_network_rates_above_its_mean():
    policy, seen = load_policy("strong-v2", skill=0, seed=0), fridge_feast_v0.new_game(0).observe(0)
    logits = policy.logits(seen)[:17]
    played = set(policy.act({key: np.tile(row, (500, 1)) for key, row in seen.items()}).tolist())
    assert played == set(np.flatnonzero(logits >= logits.mean()).tolist()) and len(played) > 2


@pytest.mark.slow
def test_the_dial_starts_weak_and_rises_evenly(name):
    bots = (load_policy("strong", name, skill=fifth / 5) for fifth in range(6))
    shares = [evaluate(bot, games=400, seed=3).win_share for bot in bots]
    assert shares[0] < 0.2 and np.diff(shares).min() >= 0 and np.diff(shares).max() < 0.35  # 0.3, and some luck


def test_full_skill_is_the_bot_itself():
    seen = fridge_feast_v0.batch(50, seed=0).reset()._asdict()
    assert (load_policy("strong", skill=1, seed=1).act(seen) == load_policy("strong", seed=1).act(seen)).all()


@pytest.mark.parametrize("skill", [-0.1, 30, float("nan"), "0.3", True])
def test_a_bad_skill_is_refused(skill):
    with pytest.raises(ValueError, match="skill must be a number from 0 to 1"):
        load_policy("strong", skill=skill)


def test_an_option_that_a_bot_cannot_apply_is_not_ignored():
    with pytest.raises(ValueError, match="greedy is not a network"):
        load_policy("greedy", skill=0.5)
    with pytest.warns(UserWarning, match="deterministic has no effect on random"):
        load_policy("random", deterministic=True)


@pytest.mark.parametrize("bot", ["greedy", "strong"])
def test_a_bot_plays_a_view_as_it_plays_the_observation(name, module, bot):
    policy = load_policy(bot, name, deterministic=True)
    for game in playthrough(name, 0):
        if not game.is_over:
            assert policy.act(game.view(game.player)) == policy.act(game.observe(game.player))
    with pytest.raises(ValueError, match="another seat's turn"):
        policy.act(module.new_game(0).view(1))
    game = module.new_game(0, num_players=3)
    for_three = load_policy(bot, name, deterministic=True, num_players=3)
    assert policy.act(game.view(0)) == for_three.act(game.observe(0))
