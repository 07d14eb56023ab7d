"""Count the moves that people hold against a bot, for its card in policies/. The bot sits in every seat.

python docs/count_blunders.py fridge_feast strong
python docs/count_blunders.py local_foods master --share 0.1
"""

import argparse

import numpy as np

from fridgefeast_env import evaluate, load_game, load_policy

FIRST_SEED = 2026_000
EXCHANGE = 16
RANDOM_SETS = range(101, 111)
POTATOES = {
    "ingredients": [{"name": "potato", "copies": 42}],
    "recipes": [
        {"name": f"Dish {number}", "points": (3, 5, 8)[number % 3], "needs": ["potato"] * (2 + number % 3)}
        for number in range(22)
    ],
    "goals": [
        {"name": f"Goal {number}", "points": 4, "count": "private", "at_least": number} for number in range(1, 5)
    ],
}


def play(game, policy, count, **options):
    """For each game: the number of blunders, and the longest run of Fridge Feast's exchanges."""
    module = load_game(game)
    bot = load_policy(policy, game, seed=2026, **options)
    games = module.simulator([module.new_game(FIRST_SEED + number, **options) for number in range(count)])
    blunders, run, longest = np.zeros((3, count), int)
    rows = np.arange(count)
    while len(rows):
        seen = games.observe()
        actions = bot.act(seen)
        absurd = bot.rules.absurd_moves(seen["observation"])
        blunders[rows] += absurd.moves[np.arange(len(rows)), actions] & (absurd.restraint == 1)
        run[rows] = (run[rows] + 1) * (actions == EXCHANGE)
        longest = np.maximum(longest, run)
        games.step(actions)
        games, rows = games.select(~games.is_over), rows[~games.is_over]
    return blunders, longest


def fridge_feast(policy, share, cards):
    count = round(600 * share)
    blunders, _ = play("fridge_feast", policy, count)
    print(f"cooks the fifth recipe into a sure loss: {(blunders > 0).sum()} of {count} two-player games")
    _, longest = play("fridge_feast", policy, count, num_players=3)
    print(f"five rounds of nothing but exchanges: {(longest >= 15).sum()} of {count} three-player games")
    count = round(100 * share)
    for name in cards or ["standard", *(f"random:{seed}" for seed in RANDOM_SETS)]:
        runs = [play("fridge_feast", policy, count, cards=name, num_players=players)[1] for players in (2, 3, 4)]
        print(f"45 exchanges in a row, {name}: {(np.array(runs) >= 45).sum()} of {3 * count} games")
    print(f"one kind of ingredient, against greedy: {evaluate(policy, 'greedy', 10 * count, 2026, cards=POTATOES)}")


def local_foods(policy, share, cards):
    count = round(400 * share)
    for name in cards or ["standard"]:
        blunders, _ = play("local_foods", policy, count, cards=name)
        print(f"serves its last meal with points left, {name}: {blunders.sum()} of {2 * count} seats")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["fridge_feast", "local_foods"])
    parser.add_argument("policy")
    parser.add_argument("--share", type=float, default=1, help="of the usual numbers of games")
    parser.add_argument("--cards", nargs="*", help="the sets on which to count long runs of exchanges, or last meals")
    arguments = parser.parse_args()
    count_in = fridge_feast if arguments.game == "fridge_feast" else local_foods
    count_in(arguments.policy, arguments.share, arguments.cards)
