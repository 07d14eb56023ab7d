"""The cards and options as the record that compiled code reads."""

from typing import Annotated

import numpy as np

from ....engine.arrays import Record
from ....engine.fields import Grid, Int64, Row, record_dtype
from ....engine.record import Tables
from ..cards.card_set import Cards, by_store
from ..observation.layout import parts
from ..views.schema import Options
from .state import BEST_MEAL, FIXED_ACTIONS, HUNGER_POINTS, MAX_FOODS, MAX_HOUSES, MAX_NEEDS, MAX_RECIPES, STORE_COUNT


class FoodsTables(Tables):
    """One ruleset's options and cards."""

    days: Int64
    rotate_first_player: Int64
    foods: Int64
    recipes: Int64
    houses: Int64
    first_recipe: Int64  # the first action of each kind
    first_lone: Int64
    first_purchase: Int64
    sells: Annotated[Row, np.int64, STORE_COUNT]  # sets of foods
    kinds: Annotated[Row, np.int64, MAX_RECIPES]  # the set of foods in each recipe
    price: Annotated[Grid, np.int8, STORE_COUNT, MAX_FOODS]
    points: Annotated[Grid, np.int8, STORE_COUNT, MAX_FOODS]
    size: Annotated[Row, np.int8, MAX_RECIPES]
    needs: Annotated[Grid, np.int8, MAX_RECIPES, MAX_NEEDS]
    nth_copy: Annotated[Grid, np.int8, MAX_RECIPES, MAX_NEEDS]  # 2 for a recipe's second egg
    copies: Annotated[Grid, np.int8, MAX_RECIPES, MAX_NEEDS]  # 2 for both of them
    fare: Annotated[Grid, np.int8, MAX_HOUSES, STORE_COUNT]
    closest: Annotated[Row, np.int8, MAX_HOUSES]


# Only the parts' names matter here, so any sizes will do.
TABLES = record_dtype(FoodsTables, parts(seats=2, foods=1, recipes=1, houses=1))


def fill(tables: Record, cards: Cards, options: Options) -> None:
    """Write a `FoodsTables` record."""
    meals = 2 * options.days - 1
    tables["days"] = options.days
    tables["rotate_first_player"] = options.rotate_first_player
    tables["lowest_score"] = meals * HUNGER_POINTS
    tables["highest_score"] = meals * BEST_MEAL
    tables["foods"] = len(cards.foods)
    tables["recipes"] = len(cards.recipes)
    tables["houses"] = len(cards.houses)
    tables["first_recipe"] = FIXED_ACTIONS + len(cards.houses)
    tables["first_lone"] = tables["first_recipe"] + len(cards.recipes)
    tables["first_purchase"] = tables["first_lone"] + len(cards.foods)
    for number, food in enumerate(cards.foods):
        for store, offer in enumerate(by_store(food)):
            if offer is not None:
                tables["sells"][store] |= 1 << number
                tables["price"][store, number] = offer.price
                tables["points"][store, number] = food.points(store)
    for number, recipe in enumerate(cards.recipes):
        tables["size"][number] = len(recipe.needs)
        for need, name in enumerate(recipe.needs):
            tables["needs"][number, need] = cards.food_names.number(name)
            tables["kinds"][number] |= 1 << cards.food_names.number(name)
            tables["nth_copy"][number, need] = recipe.needs[: need + 1].count(name)
            tables["copies"][number, need] = recipe.needs.count(name)
    for number, house in enumerate(cards.houses):
        tables["fare"][number] = by_store(house)
        tables["closest"][number] = house.closest
