"""From an observation back to a game, with the secrets drawn at random."""

from ....engine.arrays import Floats
from ....engine.chance import random_member, shuffle
from ....engine.compiled import rule
from ....engine.intrinsics import count_bits, lowest_bit
from ....engine.record import FORFEIT, NONE, PLAYING, seat_after
from ....engine.turn import read_turn
from ....engine.values import get, get_bits, get_index, one_hot
from ..rules.piles import (
    cells_holding,
    clear_table,
    discard,
    draw_recipe,
    held,
    put_in_fridge,
    put_on_deck,
    recipe_in,
    shuffle_into_recipe_deck,
)
from ..rules.scoring import add_final_points
from ..rules.state import ACT, CELLS, CHOOSE, COOK, FIRST_PUBLIC, PRIVATE, SECOND_PUBLIC, SLOTS, FridgeState
from ..rules.tables import FridgeTables
from ..rules.turn import cookable_slots, must_choose, settle_need
from .indices import CellCard, Choice, Secret
from .observe import PHASE_COUNT, unseen_recipes


@rule
def rebuild(state: FridgeState, tables: FridgeTables, seat: int, observation: Floats) -> bool:
    clear_table(state)
    if not (
        rebuild_turn(state, tables, seat, observation)
        and rebuild_ingredients(state, tables, seat, observation)
        and rebuild_recipes(state, tables, seat, observation)
        and rebuild_goals(state, tables, seat, observation)
    ):
        return False
    if state.ending > FORFEIT:
        add_final_points(state, tables)
    if state.phase == CHOOSE:
        return rebuild_choice(state, tables, observation)
    return state.phase != COOK or cookable_slots(state, tables) != 0


@rule
def rebuild_turn(state: FridgeState, tables: FridgeTables, seat: int, observation: Floats) -> bool:
    at = tables.at
    read_turn(state, tables, seat, observation)
    state.round = get(observation, at.round, 0)
    state.cooked_this_round = get(observation, at.cooked_this_round, 0)
    if state.ending == PLAYING and state.player == seat:
        state.phase = max(get_index(observation, at.phase, 0, PHASE_COUNT), ACT)
    return 1 <= state.round <= tables.max_rounds


@rule
def rebuild_ingredients(state: FridgeState, tables: FridgeTables, seat: int, observation: Floats) -> bool:
    at = tables.at
    kinds = tables.ingredients
    top = get_index(observation, at.top_card, 0, kinds)
    for ingredient in range(kinds):
        cells = get_bits(observation, at.fridge, ingredient, CELLS) & ~state.filled
        while cells:
            put_in_fridge(state, lowest_bit(cells), ingredient)
            cells &= cells - 1
        discard(state, ingredient, get(observation, at.discard, ingredient))
        left = tables.copies[ingredient] - state.in_fridge[ingredient] - state.discard[ingredient]
        for place in range(tables.seats):
            other = seat_after(tables, seat, place)
            index = place * kinds + ingredient
            state.fresh[other, ingredient] = get(observation, at.fresh, index)
            if not tables.condiments >> ingredient & 1:
                state.spoiled[other, ingredient] = get(observation, at.spoiled, index)
                state.spoiled_used[other, ingredient] = get(observation, at.spoiled_used, index)
            state.hand_size[other] += held(state, other, ingredient)
            state.spoiled_used_size[other] += state.spoiled_used[other, ingredient]
            state.score[other] -= state.spoiled_used[other, ingredient]
            left -= held(state, other, ingredient) + state.spoiled_used[other, ingredient]
        if ingredient == top:
            left -= 1
        if left < 0:
            return False
        put_on_deck(state, ingredient, left)
    shuffle(state, state.deck, state.deck_size)
    if top != NONE:
        put_on_deck(state, top, 1)
    spoiled = get_bits(observation, at.cell_card, CellCard.SPOILED, CELLS)
    state.spoiled_cells = spoiled & state.filled & ~cells_holding(state, tables.condiments)
    return True


@rule
def rebuild_recipes(state: FridgeState, tables: FridgeTables, seat: int, observation: Floats) -> bool:
    at = tables.at
    recipes = tables.recipes
    state.public[FIRST_PUBLIC] = get_index(observation, at.recipes, FIRST_PUBLIC, recipes)
    state.public[SECOND_PUBLIC] = get_index(observation, at.recipes, SECOND_PUBLIC, recipes)
    state.private[seat] = get_index(observation, at.recipes, PRIVATE, recipes)
    state.recipe_discard = get_bits(observation, at.recipe_discard, 0, recipes)
    seen = count_bits(state.recipe_discard)
    for slot in range(SLOTS):
        seen += recipe_in(state, seat, slot) != NONE
    privately = get_bits(observation, at.completed_privately, 0, recipes)
    for place in range(tables.seats):
        other = seat_after(tables, seat, place)
        state.completed[other] = get_bits(observation, at.completed, place, recipes)
        state.completed_privately |= state.completed[other] & privately
        seen += count_bits(state.completed[other])
        for recipe in range(recipes):
            if state.completed[other] >> recipe & 1:
                state.score[other] += tables.points[recipe]
    shuffle_into_recipe_deck(state, unseen_recipes(state, tables, seat))
    if seen + state.recipe_deck_size != recipes:  # Some recipe is in two places.
        return False
    for place in range(1, tables.seats):
        if get(observation, at.has_secret, Secret.RECIPE * tables.seats + place):
            state.private[seat_after(tables, seat, place)] = draw_recipe(state)
    return True


@rule
def rebuild_goals(state: FridgeState, tables: FridgeTables, seat: int, observation: Floats) -> bool:
    left = (1 << tables.goals) - 1
    for place in range(tables.seats):
        if tables.goal_cards and get(observation, tables.at.has_secret, Secret.GOAL * tables.seats + place):
            goal = get_index(observation, tables.at.goals, place, tables.goals)
            if goal == NONE:
                goal = random_member(state, left)
            if not left & one_hot(goal):
                return False
            state.goal[seat_after(tables, seat, place)] = goal
            left &= ~one_hot(goal)
    return True


@rule
def rebuild_choice(state: FridgeState, tables: FridgeTables, observation: Floats) -> bool:
    state.cooking = get_index(observation, tables.at.cooking, 0, SLOTS)
    if not cookable_slots(state, tables) & one_hot(state.cooking):
        return False
    spoiled = get_bits(observation, tables.at.choices, Choice.SPOILED, tables.longest)
    settled = count_bits(spoiled | get_bits(observation, tables.at.choices, Choice.FRESH, tables.longest))
    return resume_choice(state, tables, settled, spoiled)


@rule
def resume_choice(state: FridgeState, tables: FridgeTables, settled: int, spoiled: int) -> bool:
    """Make the choices for the first needs again, which also shows that they could be made."""
    while must_choose(state, tables):
        if state.needs_settled >= settled:
            return state.needs_spoiled & (1 << settled) - 1 == spoiled
        settle_need(state, spoiled >> state.needs_settled & 1 == 1)
    return False
