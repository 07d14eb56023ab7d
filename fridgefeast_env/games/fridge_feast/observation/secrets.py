"""The other seats' private recipes and goals, drawn by weights."""

import numpy as np

from ....engine.arrays import Doubles, Flags, Ints, Record, Records
from ....engine.chance import next_random
from ....engine.compiled import kernel, rule
from ....engine.record import FORFEIT, NONE, seat_after
from ....engine.values import one_hot
from ..rules.piles import shuffle_into_recipe_deck
from ..rules.state import FridgeState
from ..rules.tables import FridgeTables
from .observe import unseen_recipes

# Seats draw independently until no two hold one card, which gives the exact joint distribution. Weights that nearly
# always clash would take for ever, so from this try on each seat draws from what the seats before it have left.
INDEPENDENT_TRIES = 100
TRIES = 200


@rule
def draw_pair(state: FridgeState, weights: Doubles, recipes: int, goals: int) -> tuple[int, int]:
    """A recipe and a goal from two sets, by (recipes, goals) weights. Both are NONE if no pair has any weight."""
    total = 0.0
    drawn = NONE, NONE
    for recipe in range(weights.shape[0]):
        for goal in range(weights.shape[1]):
            total += weights[recipe, goal] * (recipes >> recipe & goals >> goal & 1)
    left = total * (next_random(state) >> np.uint64(11)) / 2.0**53
    for recipe in range(weights.shape[0]):
        for goal in range(weights.shape[1]):
            if left >= 0 and weights[recipe, goal] > 0 and recipes >> recipe & goals >> goal & 1:
                left -= weights[recipe, goal]
                drawn = recipe, goal
    return drawn


@rule
def try_to_draw(state: FridgeState, tables: FridgeTables, seat: int, weights: Doubles, is_independent: bool) -> bool:
    """Draw every other seat's secrets, and shuffle the recipes that are left. Return False if two seats clash."""
    unseen = unseen_recipes(state, tables, seat)
    held_recipes = 0
    held_goals = 0
    for place in range(1, tables.seats):
        other = seat_after(tables, seat, place)
        has_recipe = state.private[other] != NONE
        hides_goal = state.goal[other] != NONE and state.ending <= FORFEIT
        # The weights are summed over a kind of secret that the seat lacks.
        recipes = unseen if is_independent else unseen & ~held_recipes
        goals = ~one_hot(state.goal[seat]) if is_independent else ~one_hot(state.goal[seat]) & ~held_goals
        recipe, goal = draw_pair(state, weights[place - 1], recipes if has_recipe else -1, goals if hides_goal else -1)
        if recipe == NONE or (has_recipe and held_recipes >> recipe & 1) or (hides_goal and held_goals >> goal & 1):
            return False
        if has_recipe:
            state.private[other] = recipe
            held_recipes |= 1 << recipe
        if hides_goal:
            state.goal[other] = goal
            held_goals |= 1 << goal
    state.recipe_deck_size = 0
    shuffle_into_recipe_deck(state, unseen & ~held_recipes)
    return True


@kernel
def redraw(states: Records, tables: Records, seats: Ints, weights: Doubles) -> int:
    for row in range(len(states)):
        seat = seats[row * len(seats) // len(states)]
        own_weights = weights[row * len(weights) // len(states)]
        tries = 0
        while not try_to_draw(states[row], tables[0], seat, own_weights, tries < INDEPENDENT_TRIES):
            tries += 1
            if tries == TRIES:
                return row
    return NONE


def possible(state: Record, tables: Record, observer: int) -> Flags:
    """(recipes, goals). Without goal cards, the goals' axis has one place."""
    held = np.delete(state["private"], observer)
    recipes = np.zeros(tables["recipes"], np.bool_)
    recipes[held[held != NONE]] = True
    recipes[state["recipe_deck"][: state["recipe_deck_size"]]] = True
    goals = np.arange(tables["goals"] if tables["goal_cards"] else 1) != state["goal"][observer]
    return recipes[:, None] & goals


def give(states: Records, seat: int, secrets: Ints) -> None:
    """A seat that lacks a recipe or a goal stays without."""
    for field, chosen in zip(("private", "goal"), secrets.T, strict=True):
        held = states[field][:, seat]
        held[:] = np.where(held == NONE, NONE, chosen)
