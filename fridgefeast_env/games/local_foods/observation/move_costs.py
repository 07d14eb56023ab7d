"""The move that a person would hold against a bot: serving its last meal with points left in the pantry."""

import numpy as np

from ....engine.arrays import Floats
from ....engine.layout import Layout
from ..rules.state import SERVE
from .indices import OWN, EatCards


def move_costs(layout: Layout, observations: Floats, actions: int) -> Floats:
    """A full plate is served without being asked, so there is room whenever serving is a choice."""
    seen = layout.counts(observations, "meals_left", "days_left", "eat_cards")
    is_last_meal = (seen["meals_left"][:, OWN] == 1) & (seen["days_left"][:, 0] == 0)
    has_points = (seen["eat_cards"][:, EatCards.BEST_POINTS] > 0).any(axis=1)
    costs = np.zeros((len(observations), actions), np.float32)
    costs[is_last_meal & has_points, SERVE] = np.inf
    return costs
