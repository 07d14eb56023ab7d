"""Two bots that play as a person might in a first game. `easy` is chosen to give each of them an even game.

python examples/casual_players.py
"""

import numpy as np

from fridgefeast_env import evaluate, fridge_feast_v0, local_foods_v0

EXCHANGE, COOK, PASS, USE_FRESH = 16, 17, 20, 21
STAY_HOME, CYCLE, GO_HOME, SERVE, USE_CARD, FIRST_HOUSE = 0, 4, 5, 6, 7, 10


class Casual:
    """It reads the observation by name, and chooses at random among moves that look equally good."""

    def __init__(self, layout):
        self.layout = layout
        self.reset(0)

    def reset(self, seed):
        self.generator = np.random.default_rng(seed)

    def act(self, observation):
        seen = self.layout.split(observation)
        legal = observation["action_mask"] == 1
        return int(self.choose(seen, legal))

    def best(self, worth, legal):
        return np.where(legal, worth + 1e-3 * self.generator.random(len(legal)), -np.inf).argmax()


class CasualCook(Casual):
    """Fridge Feast: it takes a card for the recipe that it is nearest to, and cooks as soon as it can.

    It gives no thought to points, goals, spoiling or the other players.
    """

    def __init__(self):
        super().__init__(fridge_feast_v0.layout())

    def choose(self, seen, legal):
        if legal[USE_FRESH]:
            return USE_FRESH
        if legal[PASS]:
            return COOK + self.best(seen["recipe_points"], legal[COOK:PASS])
        lacking = 2 * seen["prospect_cards"][:3, 0]
        nearness = (seen["cell_advances"][:3] / np.maximum(lacking, 1)[:, None]).max(axis=0)
        return self.best(nearness, legal[:EXCHANGE]) if nearness.any() else EXCHANGE


class CasualShopper(Casual):
    """Local Foods: it shares its money among the days, buys for both meals, and cooks whatever it then has.

    It shops at its closest store, and prefers food that finishes a recipe.
    """

    def __init__(self):
        super().__init__(local_foods_v0.layout())

    def choose(self, seen, legal):
        foods, recipes = len(seen["dish_food"]), len(seen["dish_recipe"])
        buy = len(legal) - foods
        eat = buy - foods
        cook = eat - recipes
        items, money = 8 * seen["items"][0], 32 * seen["money"][0]
        meals = 4 * seen["meals_left"][0]
        wanted = 4 * min(meals, 2) - items
        if legal[FIRST_HOUSE:cook].any():
            return FIRST_HOUSE + self.best(0, legal[FIRST_HOUSE:cook])
        if legal[STAY_HOME]:
            drive = 1 + seen["closest"].argmax()
            return STAY_HOME if wanted <= 0 else drive if wanted > 6 and legal[drive] else CYCLE
        if legal[GO_HOME]:
            prices = 2 * seen["buy_card"][0]
            budget = money / max(4 * meals - items, 1)
            worth = (seen["buy_recipe"][2] > 0) + 0.5 * (seen["buy_card"][1] > 0) - (prices - budget).clip(0)
            return buy + self.best(worth, legal[buy:]) if wanted > 0 else GO_HOME
        if legal[USE_CARD:FIRST_HOUSE].any():
            return USE_CARD + legal[USE_CARD:FIRST_HOUSE].argmax()
        if legal[SERVE] and meals > 1:
            return SERVE
        if legal[cook:eat].any():
            return cook + self.best(seen["cook_points"], legal[cook:eat])
        return eat + self.best(seen["eat_cards"][1] > 0, legal[eat:buy])


if __name__ == "__main__":
    for game, casual in {"fridge_feast": CasualCook(), "local_foods": CasualShopper()}.items():
        for bot in ("random", "easy", "greedy"):
            print(f"{game}, against {bot}: {evaluate(casual, bot, games=400, seed=2026, game=game)}")
