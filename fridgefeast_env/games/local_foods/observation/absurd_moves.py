"""The move that a person would hold against a bot: serving its last meal with points left in the pantry."""

import numpy as np

from ....core.abilities import AbsurdMoves
from ....engine.arrays import Floats
from ....engine.layout import Layout
from ..rules.state import SERVE
from .indices import OWN, EatCards


def absurd_moves(layout: Layout, observations: Floats, actions: int) -> AbsurdMoves:
    """A full plate is served without being asked, so there is room whenever serving is a choice."""
    seen = layout.counts(observations, "meals_left", "days_left", "eat_cards")
    is_last_meal = (seen["meals_left"][:, OWN] == 1) & (seen["days_left"][:, 0] == 0)
    has_points = (seen["eat_cards"][:, EatCards.BEST_POINTS] > 0).any(axis=1)
    moves = np.zeros((len(observations), actions), np.bool_)
    moves[:, SERVE] = is_last_meal & has_points
    return AbsurdMoves(moves, moves[:, SERVE].astype(np.float32))
