"""The record that holds one game.

Capacities are fixed, so that no card set compiles anything. Sets of ingredients fit 32 bits and sets of recipes 64,
counts of cards fit a signed byte, and a game stays under 1 KB.
"""

from typing import Annotated

import numpy as np

from ....engine.fields import Grid, Int8, Int16, Int32, Int64, Row, record_dtype
from ....engine.record import MAX_SEATS, State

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
RECIPES_DONE, BARE_FRIDGE, ROUND_LIMIT = range(2, 5)

# A recipe in reach is in one of three slots: the two public places, then the player's hand.
FIRST_PUBLIC, SECOND_PUBLIC, PRIVATE = range(3)
SLOTS = 3

# The actions. Those below `EXCHANGE` take the card in that cell.
EXCHANGE = 16
COOK_FIRST = 17  # and one more for each later slot
PASS = 20
USE_FRESH = 21
USE_SPOILED = 22
ACTIONS = 23

GOAL_COUNTS = ("recipes", "private", "public", "spoiled")
COUNT_RECIPES, COUNT_PRIVATE, COUNT_PUBLIC, COUNT_SPOILED = range(4)


class FridgeState(State):
    """One game. "Cells" are bit sets over the fridge, with bit `row * 4 + column`. Decks keep their top card last."""

    round: Int16
    phase: Int8
    cooked_this_round: Int8
    cooking: Int8  # the slot being cooked, while the player chooses
    needs_settled: Int8  # how many of its needs have a card so far
    needs_spoiled: Int16  # bit set: which of those use a spoiled card
    filled: Int32  # cells
    spoiled_cells: Int32
    deck_size: Int8
    discard_size: Int8
    recipe_deck_size: Int8
    public: Annotated[Row, np.int8, 2]
    private: Annotated[Row, np.int8, MAX_SEATS]
    goal: Annotated[Row, np.int8, MAX_SEATS]
    hand_size: Annotated[Row, np.int8, MAX_SEATS]
    spoiled_used_size: Annotated[Row, np.int8, MAX_SEATS]
    completed: Annotated[Row, np.int64, MAX_SEATS]  # sets of recipes
    completed_privately: Int64
    recipe_discard: Int64
    fridge: Annotated[Row, np.int8, CELLS]  # the ingredient in each cell
    cells_of: Annotated[Row, np.int32, MAX_INGREDIENTS]  # the same, by ingredient
    in_fridge: Annotated[Row, np.int8, MAX_INGREDIENTS]  # counts by ingredient, from here to `spoiled_used`
    in_deck: Annotated[Row, np.int8, MAX_INGREDIENTS]
    discard: Annotated[Row, np.int8, MAX_INGREDIENTS]
    fresh: Annotated[Grid, np.int8, MAX_SEATS, MAX_INGREDIENTS]
    spoiled: Annotated[Grid, np.int8, MAX_SEATS, MAX_INGREDIENTS]
    spoiled_used: Annotated[Grid, np.int8, MAX_SEATS, MAX_INGREDIENTS]
    deck: Annotated[Row, np.int8, MAX_CARDS]
    recipe_deck: Annotated[Row, np.int8, MAX_RECIPES]


STATE = record_dtype(FridgeState)
