"""Measure a review's costs against full playouts, for docs/results.md:  python docs/check_review.py fridge_feast"""

import sys
import time

import numpy as np

from fridgefeast_env import load_game, load_policy
from fridgefeast_env.arena.review import Judge, Played, review_game

GAMES = 100
PLAYOUTS = 1000
FIRST_SEED = 900_000


def full_playouts(module, bot, game, actions):
    """The mover's win share after each action, when the bot plays every game to its end."""
    drawn = module.worlds(game.observe(game.player), PLAYOUTS, seed=12345)
    games = drawn.select(np.tile(np.arange(PLAYOUTS), len(actions)))
    games.step(np.repeat(actions, PLAYOUTS))
    shares = np.empty(len(games))
    rows = np.arange(len(games))
    while True:
        over = games.is_over
        if over.any():
            shares[rows[over]] = (games.select(over).rewards("win")[:, game.player] + 1) / 2
        if over.all():
            return shares.reshape(len(actions), PLAYOUTS).mean(axis=1)
        games, rows = games.select(~over), rows[~over]
        games.step(bot.act(games.observe()))


def main(name, count=GAMES):
    module = load_game(name)
    strong = load_policy("strong", name, deterministic=True)
    judge = Judge(load_policy("strong", name))
    cost_errors, chance_errors, seconds = [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + int(count)):
        game = module.new_game(seed)
        played = Played(game.clone(), [], ["medium", "strong"])
        bots = [load_policy(bot, name, seed=seed) for bot in played.players]
        positions = []
        while not game.is_over:
            positions.append(game.clone())
            played.actions.append(bots[game.player].act(game.observe(game.player)))
            game.step(played.actions[-1])
        start = time.perf_counter()
        review = review_game(played, judge, "strong")
        seconds.append(time.perf_counter() - start)
        for move in review["costliest"][0]:
            best, own = full_playouts(module, strong, positions[move["step"]], [move["best_action"], move["action"]])
            cost_errors.append(100 * (move["cost"] - (best - own)))
            chance_errors.append(100 * (review["steps"][move["step"]]["chances"][0] - best))
    errors = np.abs(cost_errors)
    print(f"{len(errors)} listed moves; mean error {errors.mean():.1f} points, bias {np.mean(cost_errors):+.1f}")
    print(
        f"95% are within {np.quantile(errors, 0.95):.1f}; the chances' mean error is {np.abs(chance_errors).mean():.1f}"
    )
    print(f"a review takes {np.median(seconds):.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
