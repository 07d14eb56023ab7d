"""Card sets at the limits of what each game allows."""

import numpy as np

from tests.helpers import ROOT

STORES = ("market", "grocery", "super_center")
# Names that a plain JavaScript object has already, and some whose letter case is hard to fold.
AWKWARD = ["__proto__", "constructor", "Weißwurst", "jalapeño", "ΣΟΥΒΛΑΣ", "length"]


def names(stem, count):
    return [*AWKWARD, *(f"{stem} {number}" for number in range(count))][:count]


def fridge_feast(kinds, copies, recipes, goals, longest):
    chance = np.random.default_rng(kinds)
    ingredients = names("ingredient", kinds)

    def recipe(number, name):
        needs = chance.choice(ingredients[:6] if number % 2 else ingredients, 1 + number % longest).tolist()
        return {
            "name": name,
            "points": int(chance.integers(101)),
            "needs": needs,
            "tags": [["Hot", "cold"][number % 2]],
        }

    def goal(number, name):
        counted = ["recipes", "private", "public", "spoiled"][number % 4]
        bound = [{"at_most": 120}, {"at_least": 1}, {"at_most": 1}, {"at_least": 0}, {"at_least": 120}][number % 5]
        tag = {"tag": "HOT"} if counted != "spoiled" and number % 3 else {}
        return {"name": name, "points": 100 - number, "count": counted, **bound, **tag}

    return {
        "ingredients": [
            {"name": name, "copies": copies, "condiment": at % 5 == 1} for at, name in enumerate(ingredients)
        ],
        "recipes": [recipe(*entry) for entry in enumerate(names("recipe", recipes))],
        "goals": [goal(*entry) for entry in enumerate(names("goal", goals))],
    }


def local_foods(kinds, recipes, houses, dearest):
    chance = np.random.default_rng(kinds)
    foods = names("food", kinds)

    def food(name):
        is_instant = name == foods[-1]
        offers = {store: {"price": int(chance.integers(dearest)) + 1, "origin": "local"} for store in STORES}
        return {"name": name, "instant": is_instant} | (
            {"super_center": offers["super_center"]} if is_instant else offers
        )

    return {
        "foods": [food(name) for name in foods],
        "recipes": [
            {"name": name, "needs": chance.choice(foods[:3] if number % 2 else foods[:-1], 5 - number % 4).tolist()}
            for number, name in enumerate(names("recipe", recipes))
        ],
        "houses": [
            {"name": name} | dict(zip(STORES, chance.permutation([0, 1, dearest + 1]).tolist(), strict=True))
            for name in names("house", houses)
        ],
    }


# For each label: the game, its cards, and its other options.
CARD_SETS = {
    "food-truck": ("fridge_feast", ROOT / "configs/cards/food-truck.toml", {"num_players": 3}),
    "largest fridge": ("fridge_feast", fridge_feast(32, 3, 60, 32, 8), {"num_players": 4, "first_player": 2}),
    "few kinds": ("fridge_feast", fridge_feast(3, 40, 30, 20, 8), {"num_players": 3, "max_rounds": 1000}),
    "smallest fridge": ("fridge_feast", fridge_feast(2, 8, 6, 0, 3), {"num_players": 4, "goal_cards": False}),
    "harbour-town": ("local_foods", ROOT / "configs/cards/harbour-town.toml", {"num_players": 3, "days": 10}),
    "rotating": ("local_foods", None, {"num_players": 3, "days": 9, "rotate_first_player": True}),
    "largest stores": ("local_foods", local_foods(32, 32, 16, 2), {"num_players": 2, "days": 28, "first_player": 1}),
    "smallest stores": ("local_foods", local_foods(13, 1, 5, 99), {"num_players": 4, "days": 15}),
}
