"""The record that holds one game. Capacities are fixed, so that no card set compiles anything.

A store is a set of foods with their stock: which slot shows which food makes no difference to play.
"""

from typing import Annotated

import numpy as np

from ....engine.fields import Cube, Grid, Int8, Int16, Int64, Row, record_dtype
from ....engine.record import MAX_SEATS, State

MAX_FOODS = 32
MAX_RECIPES = 32
MAX_HOUSES = 16
MAX_NEEDS = 5
MAX_DAYS = 28
MAX_COPIES = 120  # of one card in a pantry, to fit a signed byte; 28 days can bring out only 90
MAX_MONEY = 10_000
MAX_PRICE = 100
MAX_SCORE = 100_000

STORES = ("market", "grocery", "super_center")
STORE_TITLES = ("farmers market", "local grocery", "super center")
MARKET, GROCERY, SUPER_CENTER = range(3)
STORE_COUNT = 3
STORE_SLOTS = (6, 8, 12)
STORE_POINTS = (5, 3, 1)
INSTANT_POINTS = -1

WEEK = 7
WEEKLY_MONEY = 120
DIE = 6
BIKE_LOAD = 6
SMALLEST_MEAL = 4
LARGEST_MEAL = 7
BEST_MEAL = (5 * 5 + 2 * 2) * 5  # a recipe of five and a recipe of two, all from the market
FAST_FOOD_PRICE = 5
FAST_FOOD_POINTS = -5
HUNGER_POINTS = -30
HUNGRY_DAYS_TO_LOSE = 3

PHASES = ("house", "first_meal", "travel", "shop", "second_meal")
HOUSE, FIRST_MEAL, TRAVEL, SHOP, SECOND_MEAL = range(5)

ENDINGS = ("forfeit", "last_day", "all_out")
LAST_DAY, ALL_OUT = range(2, 4)

# The fixed actions. Those for houses, recipes, lone foods and purchases follow, and start where the tables say.
STAY_HOME = 0
DRIVE = 1  # and one more for each later store
CYCLE = 4
GO_HOME = 5
SERVE = 6
USE_CARD = 7  # and one more for each later store
FIXED_ACTIONS = 10


class FoodsState(State):
    """One game."""

    day: Int8
    phase: Int8
    hungry_morning: Int8  # the mover is past its first meal, and has eaten nothing today
    store: Int8  # where the mover is shopping
    bike_room: Int8  # how many more items the bike takes; NONE for a car
    meal_items: Int8
    meal_points: Int16  # of its finished dishes
    dish_recipe: Int8  # the dish that waits for a choice of card: a recipe, or else a lone food
    dish_food: Int8
    dish_items: Int8
    dish_points: Int8  # the sum of its cards so far
    house: Annotated[Row, np.int8, MAX_SEATS]
    hungry_days: Annotated[Row, np.int8, MAX_SEATS]
    money: Annotated[Row, np.int16, MAX_SEATS]
    items: Annotated[Row, np.int16, MAX_SEATS]
    showing: Annotated[Row, np.int64, STORE_COUNT]  # sets of foods
    stock: Annotated[Grid, np.int8, STORE_COUNT, MAX_FOODS]
    pantry: Annotated[Cube, np.int8, MAX_SEATS, STORE_COUNT, MAX_FOODS]
    # Counted for `fridgefeast balance` and `score_parts`. No rule reads these, and a position does not keep them.
    recipes_cooked: Int64
    bought: Annotated[Row, np.int32, STORE_COUNT]
    trips: Annotated[Row, np.int16, CYCLE + 1]  # by travel action
    meals_missed: Annotated[Grid, np.int8, MAX_SEATS, 2]  # fast food, and hunger
    points_served: Annotated[Row, np.int16, MAX_SEATS]


STATE = record_dtype(FoodsState)
