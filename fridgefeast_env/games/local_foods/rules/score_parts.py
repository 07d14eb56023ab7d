"""Where each seat's points came from."""

import numpy as np

from ....engine.arrays import Ints, Records
from .state import FAST_FOOD_POINTS, HUNGER_POINTS


def score_parts(states: Records, seats: int) -> dict[str, Ints]:
    """A position does not say where its points came from, so those that a game started with are `earlier`."""
    missed = states["meals_missed"][:, :seats].astype(np.int64)
    parts = {
        "meals": states["points_served"][:, :seats].astype(np.int64),
        "fast_food": FAST_FOOD_POINTS * missed[..., 0],
        "hunger": HUNGER_POINTS * missed[..., 1],
    }
    earlier = states["score"][:, :seats] - sum(parts.values())
    return parts | ({"earlier": earlier} if earlier.any() else {})
