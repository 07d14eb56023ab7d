"""The cards and options as the record that compiled code reads."""

import numpy as np

from ...engine.compiled import Tables
from ...engine.layout import places_dtype
from ...engine.record import TABLE_FIELDS, record_dtype
from .cards import Cards, by_store
from .parts import parts
from .state import BEST_MEAL, FIXED_ACTIONS, HUNGER_POINTS, MAX_FOODS, MAX_HOUSES, MAX_NEEDS, MAX_RECIPES, STORE_COUNT

TABLES = record_dtype(
    [
        *TABLE_FIELDS,
        ("days", np.int64),
        ("foods", np.int64),
        ("recipes", np.int64),
        ("houses", np.int64),
        ("first_recipe", np.int64),  # the first action of each kind
        ("first_lone", np.int64),
        ("first_purchase", np.int64),
        ("sells", np.int64, STORE_COUNT),  # sets of foods
        ("kinds", np.int64, MAX_RECIPES),  # the set of foods in each recipe
        ("at", places_dtype(parts(2, 1, 1, 1))),
        ("price", np.int8, (STORE_COUNT, MAX_FOODS)),
        ("points", np.int8, (STORE_COUNT, MAX_FOODS)),
        ("size", np.int8, MAX_RECIPES),
        ("needs", np.int8, (MAX_RECIPES, MAX_NEEDS)),
        ("nth_copy", np.int8, (MAX_RECIPES, MAX_NEEDS)),  # 2 for a recipe's second egg
        ("copies", np.int8, (MAX_RECIPES, MAX_NEEDS)),  # 2 for both of them
        ("fare", np.int8, (MAX_HOUSES, STORE_COUNT)),
        ("closest", np.int8, MAX_HOUSES),
    ]
)


def fill(tables: Tables, cards: Cards, days: int) -> None:
    tables["days"], meals = days, 2 * days - 1
    tables["lowest_score"], tables["highest_score"] = meals * HUNGER_POINTS, meals * BEST_MEAL
    tables["foods"], tables["recipes"], tables["houses"] = len(cards.foods), len(cards.recipes), len(cards.houses)
    tables["first_recipe"] = FIXED_ACTIONS + len(cards.houses)
    tables["first_lone"] = tables["first_recipe"] + len(cards.recipes)
    tables["first_purchase"] = tables["first_lone"] + len(cards.foods)
    for number, food in enumerate(cards.foods):
        for store, offer in enumerate(by_store(food)):
            if offer is not None:
                tables["sells"][store] |= 1 << number
                tables["price"][store, number], tables["points"][store, number] = offer.price, food.points(store)
    for number, recipe in enumerate(cards.recipes):
        tables["size"][number] = len(recipe.needs)
        for need, name in enumerate(recipe.needs):
            tables["needs"][number, need] = cards.food_names.number(name)
            tables["kinds"][number] |= 1 << cards.food_names.number(name)
            tables["nth_copy"][number, need] = recipe.needs[: need + 1].count(name)
            tables["copies"][number, need] = recipe.needs.count(name)
    for number, house in enumerate(cards.houses):
        tables["fare"][number], tables["closest"][number] = by_store(house), house.closest
