"""The record that holds one game. Capacities are fixed, so that no card set compiles anything.

A store is a set of foods with their stock: which slot shows which food makes no difference to play.
"""

import numpy as np

from ...engine.record import MAX_SEATS, STATE_FIELDS, record_dtype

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
STORE_COUNT, SUPER_CENTER = 3, 2
STORE_SLOTS = (6, 8, 12)
STORE_POINTS = (5, 3, 1)
INSTANT_POINTS = -1

WEEK, WEEKLY_MONEY = 7, 120
DIE = 6
BIKE_LOAD = 6
SMALLEST_MEAL, LARGEST_MEAL = 4, 7
BEST_MEAL = (5 * 5 + 2 * 2) * 5  # a recipe of five and a recipe of two, all from the market
FAST_FOOD_PRICE, FAST_FOOD_POINTS, HUNGER_POINTS = 5, -5, -30
HUNGRY_DAYS_TO_LOSE = 3

PHASES = ("house", "first_meal", "travel", "shop", "second_meal")
HOUSE, FIRST_MEAL, TRAVEL, SHOP, SECOND_MEAL = range(5)

ENDINGS = ("forfeit", "last_day", "all_out")
LAST_DAY, ALL_OUT = 2, 3

# The fixed actions. Those for houses, recipes, lone foods and purchases follow, and start where the tables say.
STAY_HOME, DRIVE, CYCLE, GO_HOME, SERVE, USE_CARD, FIXED_ACTIONS = 0, 1, 4, 5, 6, 7, 10

STATE = record_dtype(
    [
        *STATE_FIELDS,
        ("day", np.int8),
        ("phase", np.int8),
        ("hungry_morning", np.int8),  # the mover has eaten nothing today
        ("store", np.int8),  # where the mover is shopping
        ("bike_room", np.int8),  # how many more items the bike takes; NONE for a car
        ("meal_items", np.int8),
        ("meal_points", np.int16),  # of its finished dishes
        ("dish_recipe", np.int8),  # the dish that waits for a choice of card: a recipe, or else a lone food
        ("dish_food", np.int8),
        ("dish_items", np.int8),
        ("dish_points", np.int8),  # the sum of its cards so far
        ("house", np.int8, MAX_SEATS),
        ("hungry_days", np.int8, MAX_SEATS),
        ("money", np.int16, MAX_SEATS),
        ("items", np.int16, MAX_SEATS),
        ("showing", np.int64, STORE_COUNT),  # sets of foods
        ("stock", np.int8, (STORE_COUNT, MAX_FOODS)),
        ("pantry", np.int8, (MAX_SEATS, STORE_COUNT, MAX_FOODS)),
        # Counted for `fridgefeast balance` alone. No rule reads these, and a position does not keep them.
        ("recipes_cooked", np.int64),
        ("bought", np.int32, STORE_COUNT),
        ("trips", np.int16, CYCLE + 1),  # by travel action
        ("meals_missed", np.int16, 2),  # fast food, and hunger
    ]
)
