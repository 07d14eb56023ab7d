"""The cards and options that a network for any cards learns from: random sets, some with much higher prices."""

import numpy as np

from ....core.contract import Json
from ....core.stable_random import training_seed
from ..rules.state import MAX_DAYS, STORES, WEEK
from .random_sets import random_cards

ROTATION_CHANCE = 0.2
OTHER_LENGTH_CHANCE = 0.25
RARE_CHANCE = 0.05  # of each of the extremes


def training_options(generator: np.random.Generator) -> Json:
    cards = random_cards(training_seed(generator), same_layout=False)
    if generator.random() < RARE_CHANCE:
        factor = int(generator.choice([2, 2, 3, 6]))
        for offer in (food[store] for food in cards["foods"] for store in STORES if store in food):
            offer["price"] *= factor
    if generator.random() < RARE_CHANCE:
        factor = int(generator.choice([2, 4, 10]))
        for house in cards["houses"]:
            house.update({store: house[store] * factor for store in STORES})
    if generator.random() < RARE_CHANCE:
        del cards["recipes"][generator.integers(1, 4) :]
    is_other_length = generator.random() < OTHER_LENGTH_CHANCE
    days = int(generator.choice([2, 3, 5, 10, 2 * WEEK, int(generator.integers(1, MAX_DAYS + 1))]))
    rotates = bool(generator.random() < ROTATION_CHANCE)
    return {"cards": cards, "days": days if is_other_length else WEEK, "rotate_first_player": rotates}
