"""Seeded play through every env gives what it gave when `_v0` was released. Never rewrite the sample."""

import hashlib
import json

import gymnasium
import numpy as np
import pytest

from fridgefeast_env import evaluate, load_policy
from tests.helpers import GAMES, SAMPLES

OPPONENTS = ["greedy", "random"]
TABLES = {
    "fridge_feast": [
        {"num_players": 2, "reward": "win"},
        {"num_players": 3, "reward": "score", "first_player": "random", "cards": "food-truck"},
        {"num_players": 4, "reward": "margin", "goal_cards": False},
    ],
    "local_foods": [
        {"num_players": 2, "reward": "rank"},
        {"num_players": 3, "reward": "score", "first_player": "random", "cards": "harbour-town"},
        {"num_players": 4, "reward": "margin", "days": 9},
    ],
}


def moves(masks, step):
    """Legal moves that depend on no library's generator."""
    masks = np.asarray(masks)
    return (masks * (1 + (np.arange(masks.shape[-1]) * 7919 + step * 104729) % 251)).argmax(axis=-1)


def game_options(options):
    return {key: value for key, value in options.items() if key != "reward"}


def game(name, options):
    module, greedy = GAMES[name].module, load_policy("greedy", name, **game_options(options))
    game = module.new_game(seed=1, **game_options(options))
    while not game.is_over:
        seen = game.observe(game.player)
        yield game.view(0), game.resample(0, seed=2).to_dict(), game.describe(greedy.act(seen))
        game.step(greedy.act(seen))
    yield game.to_dict(), game.events(1)


def aec(name, options):
    env = GAMES[name].module.env(render_mode="ansi", **options)
    for seed in (2, None):
        env.reset(seed=seed)
        for step, agent in enumerate(env.agent_iter()):
            seen, reward, terminated, _, _ = env.last()
            yield agent, seen["observation"], seen["action_mask"], reward, terminated, env.state()
            env.step(None if terminated else moves(seen["action_mask"], step))
        yield env.render()


def batch(name, options):
    games = GAMES[name].module.batch(8, seed=3, **options)
    out = games.reset()
    for step in range(400):
        yield out[:8]
        out = games.step(moves(out.action_mask, step))


def single(name, options):
    env = gymnasium.make(GAMES[name].gym_id, opponents=OPPONENTS, **options)
    for seed in (4, None, None):
        (observation, info), step, terminated = env.reset(seed=seed), 0, False
        while not terminated:
            yield observation, info["action_mask"], info["seat"]
            observation, reward, terminated, _, info = env.step(moves(info["action_mask"], step := step + 1))
            yield (reward,)
        yield observation, info["score"], info["rank"]


def vector(name, options, autoreset_mode="NextStep"):
    envs = gymnasium.make_vec(GAMES[name].gym_id, 6, opponents=OPPONENTS, autoreset_mode=autoreset_mode, **options)
    observations, info = envs.reset(seed=5)
    for step in range(150):
        yield observations, info["action_mask"], info["seat"]
        observations, rewards, terminated, _, info = envs.step(moves(info["action_mask"], step))
        yield rewards, terminated, info.get("final_info", info).get("score")


def vector_same_step(name, options):
    return vector(name, options, "SameStep")


def sb3(name, options):
    from fridgefeast_training import make_vec_env

    envs = make_vec_env(6, name, seed=6, opponents=OPPONENTS, **options)
    yield (envs.reset(),)
    for step in range(150):
        observations, rewards, done, infos = envs.step(moves(envs.action_masks(), step))
        yield observations, rewards, done
        yield from ((infos[row]["terminal_observation"], infos[row]["score"]) for row in np.flatnonzero(done))


def evaluation(name, options):
    result = evaluate("random", "greedy", 60, seed=7, game=name, **game_options(options))
    yield round(result.win_share, 9), round(result.margin, 9), result.games


def digest(steps):
    found = hashlib.sha256()
    for step in steps:
        for value in [step] if isinstance(step, str) else step:
            if isinstance(value, np.ndarray):
                found.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
            else:
                found.update(json.dumps(value, sort_keys=True).encode())
    return found.hexdigest()[:16]


PLAYS = [game, aec, batch, single, vector, vector_same_step, sb3, evaluation]


@pytest.mark.parametrize("play", PLAYS)
def test_a_seed_plays_as_it_did(name, play):
    released = json.loads((SAMPLES / "playthroughs-v0.json").read_text())
    assert [digest(play(name, options)) for options in TABLES[name]] == released[name][play.__name__]
