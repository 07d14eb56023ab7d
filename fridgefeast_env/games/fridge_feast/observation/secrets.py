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
from .joint_draw import draw_distinct
from .observe import unseen_recipes

TRIES = 100  # of independent draws, which are quick, and exact when no two seats clash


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
def try_to_draw(state: FridgeState, tables: FridgeTables, seat: int, weights: Doubles) -> bool:
    """Draw every other seat's secrets, and shuffle the recipes that are left. Return False if two seats clash."""
    unseen = unseen_recipes(state, tables, seat)
    held_recipes = 0
    held_goals = 0
    for place in range(1, tables.seats):
        other = seat_after(tables, seat, place)
        has_recipe = state.private[other] != NONE
        hides_goal = state.goal[other] != NONE and state.ending <= FORFEIT
        # The weights are summed over a kind of secret that the seat lacks.
        recipes = unseen if has_recipe else -1
        goals = ~one_hot(state.goal[seat]) if hides_goal else -1
        recipe, goal = draw_pair(state, weights[place - 1], recipes, goals)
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
def _draw_each(states: Records, tables: Records, seats: Ints, weights: Doubles, has_clashed: Flags) -> None:
    for row in range(len(states)):
        seat = seats[row * len(seats) // len(states)]
        own_weights = weights[row * len(weights) // len(states)]
        tries = 0
        while tries < TRIES and not try_to_draw(states[row], tables[0], seat, own_weights):
            tries += 1
        has_clashed[row] = tries == TRIES


def redraw(states: Records, tables: Records, seats: Ints, weights: Doubles) -> int:
    """Draw each seat's secrets alone until no two clash. Where they nearly always do, draw them together."""
    before = states.copy()
    has_clashed = np.zeros(len(states), np.bool_)
    _draw_each(states, tables, seats, weights, has_clashed)
    clashed = np.flatnonzero(has_clashed)
    observers = clashed * len(seats) // len(states)
    for observer in np.unique(observers).tolist():
        rows = clashed[observers == observer]
        games = before[rows]
        seat = seats[observer : observer + 1]
        chosen = _draw_together(games, tables[0], int(seat[0]), weights[observer * len(weights) // len(seats)])
        if chosen is None:
            return int(rows[0])
        _draw_each(games, tables, seat, chosen, has_clashed)
        states[rows] = games
    return NONE


def _draw_together(games: Records, tables: Record, observer: int, weights: Doubles) -> Doubles | None:
    """For each game, weights that leave one choice of secrets; or None if the given ones leave none."""
    state = games[0]
    others = (observer + 1 + np.arange(len(weights))) % tables["seats"]
    has_recipe = state["private"][others] != NONE
    hides_goal = (state["goal"][others] != NONE) & (state["ending"] <= FORFEIT)
    is_possible = possible(state, tables, observer)
    recipes = is_possible.any(axis=1) | ~has_recipe[:, None]
    goals = (np.arange(weights.shape[2]) != state["goal"][observer]) | ~hides_goal[:, None]
    generator = np.random.default_rng(games["generator"].tolist())
    return draw_distinct(weights * recipes[:, :, None] * goals[:, None], has_recipe, hides_goal, len(games), generator)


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
