"""At every entry point, a bot plays alike as a name and as an object that was loaded for other rules."""

import warnings

import gymnasium
import numpy as np
import pyspiel
import pytest
import tomli_w

from fridgefeast_env import evaluate, load_game, load_policy, tournament
from fridgefeast_env.open_spiel import to_open_spiel
from fridgefeast_training import exploit, make_vec_env
from tests.helpers import GAMES, first_legal

SHORT = {"fridge_feast": {"max_rounds": 4}, "local_foods": {"days": 2}}


def by_evaluate(bot, game, options):
    return evaluate(bot, "random", 4, 0, game=game, **options), evaluate("random", bot, 4, 0, game=game, **options)


def by_mixture(bot, game, options):
    return evaluate("random", {bot: 3, "random": 1}, 4, 0, game=game, **options)


def by_tournament(bot, game, options):
    return tournament({"it": bot, "random": "random"}, 4, 0, game=game, **options).to_json()


def by_exploit(bot, game, options):
    return exploit(bot, 2, 0, bots=["random"], simulations=0, progress=False, game=game, **options).candidates["random"]


def by_single_env(bot, game, options):
    env = gymnasium.make(GAMES[game].gym_id, opponents=bot, **options)
    seen, info = env.reset(seed=0)
    while info["rank"] < 0:
        seen, *_, info = env.step(first_legal(info["action_mask"]))
    return seen.tolist()


def by_vector_env(bot, game, options):
    envs = gymnasium.make_vec(GAMES[game].gym_id, 3, **options)
    envs.unwrapped.call("set_opponents", bot)
    _, info = envs.reset(seed=0)
    for _ in range(8):
        seen, *_, info = envs.step(first_legal(info["action_mask"]))
    return seen.tolist()


def by_sb3_env(bot, game, options):
    envs = make_vec_env(3, game, seed=0, opponents=bot, **options)
    envs.reset()
    return [envs.step(first_legal(np.array(envs.env_method("action_masks"))))[0].tolist() for _ in range(8)]


def by_view(bot, game, options):
    bot = load_policy(bot, game, **options) if isinstance(bot, str) else bot
    bot.reset(0)
    played = load_game(game).new_game(0, **options)
    while not played.is_over:
        played.step(bot.act(played.view(played.player)))
    return played.to_dict()


def by_open_spiel(bot, game, options):
    spiel = pyspiel.load_game(game, options)
    bot = load_policy(bot, game, seed=0, **options) if isinstance(bot, str) else bot
    bots = [to_open_spiel(bot, spiel, seat) for seat in range(2)]
    state = spiel.new_initial_state()
    while not state.is_terminal():
        state.apply_action(0 if state.is_chance_node() else bots[state.current_player()].step(state))
    return state.history()


def outcome(play, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return play(*arguments), {str(warning.message) for warning in caught}


@pytest.mark.parametrize(
    "play",
    [
        by_evaluate,
        by_mixture,
        by_tournament,
        by_exploit,
        by_single_env,
        by_vector_env,
        by_sb3_env,
        by_view,
        by_open_spiel,
    ],
)
@pytest.mark.parametrize(
    ("game", "bot"), [("fridge_feast", "strong-v2"), ("fridge_feast", "strong-v1"), ("local_foods", "greedy")]
)
def test_a_name_and_an_object_play_and_warn_alike(play, game, bot, tmp_path):
    (tmp_path / "cards.toml").write_text(tomli_w.dumps(load_game(game).random_cards(1, same_layout=True)))
    options = SHORT[game] | {"cards": str(tmp_path / "cards.toml")}
    by_name = outcome(play, bot, game, options)
    assert outcome(play, load_policy(bot, game, seed=0), game, options) == by_name
    assert bool(by_name[1]) == (bot == "strong-v1")


def test_master_that_was_loaded_for_a_short_game_plays_a_whole_one():
    assert evaluate(load_policy("master", max_rounds=5, simulations=10), "random", 2, 0, max_rounds=100).forfeits == 0
