"""The names of the rows inside the observation's parts. `layout.py` says what each one means."""

from enum import IntEnum

OWN = 0  # the observer's place in a part that has a value for each seat


class Dish(IntEnum):
    CARDS = 0
    POINTS = 1


class CookSizes(IntEnum):
    CARDS = 0
    PORTIONS = 1


class EatCards(IntEnum):
    HELD = 0
    BEST_POINTS = 1


class EatRecipe(IntEnum):
    HELD_RECIPE = 0
    NEXT_PORTION = 1


class BuyCard(IntEnum):
    PRICE = 0
    POINTS = 1
    STOCK = 2
    HELD = 3


class BuyRecipe(IntEnum):
    ANY = 0
    FINISHED_HERE = 1
    LAST_CARD = 2
