"""Where each seat's points came from."""

import numpy as np

from ....engine.arrays import Ints, Records
from ....engine.compiled import kernel
from ....engine.record import FORFEIT, PLAYING
from .scoring import chef_lead, goal_is_met
from .state import CHEF_POINTS

PARTS = ("recipes", "spoiled", "creative_chef", "goal")
RECIPES, SPOILED, CHEF, GOAL = range(4)


def score_parts(states: Records, tables: Records) -> dict[str, Ints]:
    points = np.zeros((len(PARTS), len(states), int(tables["seats"][0])), np.int64)
    _add_up(states, tables, points)
    return dict(zip(PARTS, points, strict=True))


@kernel
def _add_up(states: Records, one_table: Records, points: Ints) -> None:
    tables = one_table[0]
    for row in range(len(states)):
        state = states[row]
        is_scored = state.ending != PLAYING and state.ending != FORFEIT
        for seat in range(tables.seats):
            for recipe in range(tables.recipes):
                points[RECIPES, row, seat] += (state.completed[seat] >> recipe & 1) * tables.points[recipe]
            points[SPOILED, row, seat] = -state.spoiled_used_size[seat]
            if is_scored and tables.creative_chef and chef_lead(state, tables, seat) > 0:
                points[CHEF, row, seat] = CHEF_POINTS
            if is_scored and goal_is_met(state, tables, seat):
                points[GOAL, row, seat] = tables.goal_points[state.goal[seat]]
