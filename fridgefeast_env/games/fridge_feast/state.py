"""The record that holds one game.

Capacities are fixed, so that no card set compiles anything. Sets of ingredients fit 32 bits and sets of recipes 64,
counts of cards fit a signed byte, and a game stays under 1 KB.
"""

import numpy as np

from ...engine.record import MAX_SEATS, STATE_FIELDS, record_dtype

MAX_INGREDIENTS = 32
MAX_CARDS = 120
MAX_RECIPES = 60
MAX_GOALS = 32
MAX_NEEDS = 8

SIDE = 4
CELLS = SIDE * SIDE
RECIPES_TO_END = 5
CHEF_POINTS = 5

PHASES = ("act", "cook", "choose")
ACT, COOK, CHOOSE = range(3)

ENDINGS = ("forfeit", "recipes", "bare_fridge", "round_limit")
RECIPES_DONE, BARE_FRIDGE, ROUND_LIMIT = 2, 3, 4

# A recipe in reach is in one of three slots: the two public places, then the player's hand.
PRIVATE, SLOTS = 2, 3

EXCHANGE, COOK_FIRST, PASS, USE_FRESH, USE_SPOILED, ACTIONS = 16, 17, 20, 21, 22, 23

GOAL_COUNTS = ("recipes", "private", "public", "spoiled")
COUNT_RECIPES, COUNT_PRIVATE, COUNT_PUBLIC, COUNT_SPOILED = range(4)

# "Cells" are bit sets over the fridge, with bit `row * 4 + column`. Decks keep their top card last.
STATE = record_dtype(
    [
        *STATE_FIELDS,
        ("round", np.int16),
        ("phase", np.int8),
        ("cooked_this_round", np.int8),
        ("cooking", np.int8),  # the slot being cooked, while the player chooses
        ("needs_settled", np.int8),  # how many of its needs have a card so far
        ("needs_spoiled", np.int16),  # bit set: which of those use a spoiled card
        ("filled", np.int32),  # cells
        ("spoiled_cells", np.int32),
        ("deck_size", np.int8),
        ("discard_size", np.int8),
        ("recipe_deck_size", np.int8),
        ("public", np.int8, 2),
        ("private", np.int8, MAX_SEATS),
        ("goal", np.int8, MAX_SEATS),
        ("hand_size", np.int8, MAX_SEATS),
        ("spoiled_used_size", np.int8, MAX_SEATS),
        ("completed", np.int64, MAX_SEATS),  # sets of recipes
        ("completed_privately", np.int64),
        ("recipe_discard", np.int64),
        ("fridge", np.int8, CELLS),  # the ingredient in each cell
        ("cells_of", np.int32, MAX_INGREDIENTS),  # the same, by ingredient
        ("in_fridge", np.int8, MAX_INGREDIENTS),  # counts by ingredient, from here to `spoiled_used`
        ("in_deck", np.int8, MAX_INGREDIENTS),
        ("discard", np.int8, MAX_INGREDIENTS),
        ("fresh", np.int8, (MAX_SEATS, MAX_INGREDIENTS)),
        ("spoiled", np.int8, (MAX_SEATS, MAX_INGREDIENTS)),
        ("spoiled_used", np.int8, (MAX_SEATS, MAX_INGREDIENTS)),
        ("deck", np.int8, MAX_CARDS),
        ("recipe_deck", np.int8, MAX_RECIPES),
    ]
)
