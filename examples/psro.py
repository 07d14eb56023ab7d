"""Policy-space response oracles (PSRO): grow a population of bots, each a response to the best mixture so far.

The responses come from a random search over a small family of bots, so this runs in seconds. Put your learner in
`best_response`: the envs take a mixture as their `opponents` too.
"""

import numpy as np
from scipy.optimize import linprog

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy, tournament

GREEDY = load_policy("greedy", seed=0)
ACTIONS = fridge_feast_v0.new_game(0).observe(0)["action_mask"].size


class Stubborn:
    """Plays like `greedy`, but never makes some moves while it has others."""

    batched = True

    def __init__(self, name, allowed):
        self.name = name
        self.allowed = allowed

    def reset(self, seed):
        GREEDY.reset(seed)

    def act(self, seen):
        masks = seen["action_mask"] * self.allowed
        masks = np.where(masks.any(axis=1, keepdims=True), masks, seen["action_mask"])
        return GREEDY.act({"observation": seen["observation"], "action_mask": masks})


def best_response(mixture, name, tries, games, generator):
    candidates = [Stubborn(name, generator.random(ACTIONS) < generator.uniform(0.5, 1)) for _ in range(tries)]
    return max(candidates, key=lambda bot: evaluate(bot, mixture, games, seed=1).win_share)


def nash(matrix):
    """The weights whose worst win share against any one bot is highest."""
    count = len(matrix)
    worst = np.hstack([-matrix.T, np.ones((count, 1))])
    solved = linprog([0] * count + [-1], worst, np.zeros(count), [[1] * count + [0]], [1])
    return solved.x[:count].clip(0)


def psro(rounds=5, tries=20, games=200):
    generator = np.random.default_rng(0)
    population = ["random"]
    weights = [1.0]
    for number in range(1, rounds + 1):
        mixture = dict(zip(population, weights, strict=True))
        population.append(best_response(mixture, f"response {number}", tries, games, generator))
        # The progress file holds the earlier pairings, so only the new bot's are played.
        result = tournament(population, games, seed=2, anchor="random", progress="psro.progress")
        weights = nash(result.matrix)
        print(", ".join(f"{name} {weight:.0%}" for name, weight in zip(result.names, weights, strict=True)))
    return population, weights


if __name__ == "__main__":
    psro()
