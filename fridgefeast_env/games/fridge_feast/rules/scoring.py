"""Goals and Creative Chef, which score only when the game is over."""

from ....engine.compiled import inline, rule
from ....engine.intrinsics import count_bits
from ....engine.record import NONE
from .state import CHEF_POINTS, COUNT_PRIVATE, COUNT_PUBLIC, COUNT_SPOILED, FridgeState
from .tables import FridgeTables


@inline
def goal_count(state: FridgeState, tables: FridgeTables, seat: int) -> int:
    """How many the seat has of the thing that its goal counts."""
    goal = state.goal[seat]
    counts = tables.goal_counts[goal]
    if counts == COUNT_SPOILED:
        return state.spoiled_used_size[seat]
    recipes = state.completed[seat] & tables.goal_recipes[goal]
    if counts == COUNT_PRIVATE:
        recipes &= state.completed_privately
    elif counts == COUNT_PUBLIC:
        recipes &= ~state.completed_privately
    return count_bits(recipes)


@inline
def goal_is_met(state: FridgeState, tables: FridgeTables, seat: int) -> bool:
    goal = state.goal[seat]
    return goal != NONE and tables.goal_least[goal] <= goal_count(state, tables, seat) <= tables.goal_most[goal]


@inline
def chef_lead(state: FridgeState, tables: FridgeTables, seat: int) -> int:
    """How many more spoiled cards the seat has used than anyone else. Above 0, it is the Creative Chef."""
    most = 0
    for other in range(tables.seats):
        if other != seat:
            most = max(most, state.spoiled_used_size[other])
    return state.spoiled_used_size[seat] - most


@rule
def add_final_points(state: FridgeState, tables: FridgeTables) -> None:
    for seat in range(tables.seats):
        if tables.creative_chef and chef_lead(state, tables, seat) > 0:
            state.score[seat] += CHEF_POINTS
        if goal_is_met(state, tables, seat):
            state.score[seat] += tables.goal_points[state.goal[seat]]
