"""The rules of a turn, in the rulebook's order. `docs/fridge-feast.md` marks which of them are rulings."""

import numpy as np

from ....engine.arrays import Masks
from ....engine.chance import random_member, shuffle
from ....engine.compiled import inline, rule
from ....engine.intrinsics import count_bits, lowest_bit
from ....engine.record import NONE, choose_first_player, seat_after
from ....engine.values import widen
from .cell_bits import row_cells, whole_columns
from .piles import (
    cells_holding,
    clear_choice,
    clear_table,
    discard,
    draw_ingredient,
    draw_recipe,
    held,
    kinds_held,
    put_in_fridge,
    put_on_deck,
    recipe_in,
    remove_from_fridge,
    shuffle_into_recipe_deck,
)
from .scoring import add_final_points
from .state import (
    ACT,
    ACTIONS,
    BARE_FRIDGE,
    CHOOSE,
    COOK,
    COOK_FIRST,
    EXCHANGE,
    PASS,
    PRIVATE,
    RECIPES_DONE,
    RECIPES_TO_END,
    ROUND_LIMIT,
    SIDE,
    SLOTS,
    USE_FRESH,
    USE_SPOILED,
    FridgeState,
)
from .tables import FridgeTables


@rule
def deal(state: FridgeState, tables: FridgeTables) -> None:
    clear_table(state)
    for ingredient in range(tables.ingredients):
        put_on_deck(state, ingredient, tables.copies[ingredient])
    shuffle(state, state.deck, state.deck_size)
    shuffle_into_recipe_deck(state, (1 << tables.recipes) - 1)
    for row in range(SIDE):
        refill_row(state, tables, row)
    for place in range(2):
        state.public[place] = draw_recipe(state)
    goals = (1 << tables.goals) - 1
    for seat in range(tables.seats):
        state.private[seat] = draw_recipe(state)
        if tables.goal_cards:
            state.goal[seat] = random_member(state, goals)
            goals &= ~(1 << state.goal[seat])
    choose_first_player(state, tables)


@rule
def write_mask(state: FridgeState, tables: FridgeTables, mask: Masks) -> None:
    if state.phase == ACT:
        legal = state.filled | 1 << EXCHANGE
    elif state.phase == COOK:
        legal = cookable_slots(state, tables) << COOK_FIRST | 1 << PASS
    else:
        legal = 1 << USE_FRESH | 1 << USE_SPOILED
    for action in range(ACTIONS):
        mask[action] = np.int32(legal) >> action & 1  # In 32 bits, the loop takes fewer vector instructions.


@rule
def play(state: FridgeState, tables: FridgeTables, action: int) -> None:
    if action <= EXCHANGE:
        if action == EXCHANGE:
            exchange_recipe(state)
        else:
            take_ingredient(state, tables, action)
        if cookable_slots(state, tables):
            state.phase = COOK
            return
    elif action != PASS:
        if action < PASS:
            state.cooking = action - COOK_FIRST
        else:
            settle_need(state, action == USE_SPOILED)
        if must_choose(state, tables):
            state.phase = CHOOSE
            return
        cook(state, tables)
    end_turn(state, tables)


@rule
def take_ingredient(state: FridgeState, tables: FridgeTables, cell: int) -> None:
    is_spoiled = state.spoiled_cells >> cell & 1
    ingredient = remove_from_fridge(state, cell)
    state.spoiled[state.player, ingredient] += is_spoiled
    state.fresh[state.player, ingredient] += 1 - is_spoiled
    state.hand_size[state.player] += 1

    row = cell // SIDE
    left_in_row = state.filled & row_cells(row)
    if count_bits(left_in_row) == 1:
        lone = lowest_bit(left_in_row)
        if state.spoiled_cells >> lone & 1:  # It rots.
            discard(state, remove_from_fridge(state, lone), 1)
        spoil_column(state, tables, lone)
        refill_row(state, tables, row)


@rule
def spoil_column(state: FridgeState, tables: FridgeTables, cell: int) -> None:
    state.spoiled_cells |= whole_columns(1 << cell) & state.filled & ~cells_holding(state, tables.condiments)


@rule
def refill_row(state: FridgeState, tables: FridgeTables, row: int) -> None:
    gaps = row_cells(row) & ~state.filled
    while gaps:
        ingredient = draw_ingredient(state, tables)
        if ingredient == NONE:
            return
        put_in_fridge(state, lowest_bit(gaps), ingredient)
        gaps &= gaps - 1


@rule
def exchange_recipe(state: FridgeState) -> None:
    if state.private[state.player] != NONE:
        state.recipe_discard |= 1 << state.private[state.player]
    state.private[state.player] = draw_recipe(state)


@inline
def cards_missing(state: FridgeState, tables: FridgeTables, seat: int, recipe: int) -> int:
    missing = count_bits(widen(tables.kinds[recipe]) & ~kinds_held(state, seat))
    repeats = widen(tables.repeats[recipe])
    while repeats:
        need = lowest_bit(repeats)
        missing += held(state, seat, tables.needs[recipe, need]) < tables.nth_copy[recipe, need]
        repeats &= repeats - 1
    return missing


@rule
def cookable_slots(state: FridgeState, tables: FridgeTables) -> int:
    slots = 0
    for slot in range(SLOTS):
        recipe = recipe_in(state, state.player, slot)
        if recipe != NONE:
            slots |= int(cards_missing(state, tables, state.player, recipe) == 0) << slot
    return slots


@rule
def settle_need(state: FridgeState, use_spoiled: bool) -> None:
    state.needs_spoiled |= int(use_spoiled) << state.needs_settled
    state.needs_settled += 1


@rule
def must_choose(state: FridgeState, tables: FridgeTables) -> bool:
    """Settle the recipe's needs in order, and stop at the first where the player has a real choice of side."""
    recipe = recipe_in(state, state.player, state.cooking)
    while state.needs_settled < tables.size[recipe]:
        ingredient = tables.needs[recipe, state.needs_settled]
        fresh = state.fresh[state.player, ingredient]
        spoiled = state.spoiled[state.player, ingredient]
        still_needed = 0
        for need in range(tables.size[recipe]):
            if tables.needs[recipe, need] != ingredient:
                continue
            if need >= state.needs_settled:
                still_needed += 1
            elif state.needs_spoiled >> need & 1:
                spoiled -= 1
            else:
                fresh -= 1
        if fresh > 0 and spoiled > 0 and fresh + spoiled > still_needed:
            return True
        settle_need(state, fresh == 0)
    return False


@rule
def cook(state: FridgeState, tables: FridgeTables) -> None:
    seat = state.player
    recipe = recipe_in(state, seat, state.cooking)
    state.completed[seat] |= 1 << recipe
    state.score[seat] += tables.points[recipe]

    for need in range(tables.size[recipe]):
        ingredient = tables.needs[recipe, need]
        if state.needs_spoiled >> need & 1:
            state.spoiled[seat, ingredient] -= 1
            state.spoiled_used[seat, ingredient] += 1
            state.spoiled_used_size[seat] += 1
            state.score[seat] -= 1
        else:
            state.fresh[seat, ingredient] -= 1
            discard(state, ingredient, 1)

    state.hand_size[seat] = 0
    for ingredient in range(tables.ingredients):
        discard(state, ingredient, state.spoiled[seat, ingredient])
        state.hand_size[seat] += state.fresh[seat, ingredient]
        if not tables.condiments >> ingredient & 1:
            state.spoiled[seat, ingredient] = state.fresh[seat, ingredient]
            state.fresh[seat, ingredient] = 0

    if state.cooking == PRIVATE:
        state.completed_privately |= 1 << recipe
        state.private[seat] = draw_recipe(state)
    else:
        state.public[state.cooking] = draw_recipe(state)
    clear_choice(state)
    state.cooked_this_round = 1


@rule
def end_turn(state: FridgeState, tables: FridgeTables) -> None:
    for row in range(SIDE):
        if count_bits(state.filled & row_cells(row)) < 2:
            refill_row(state, tables, row)
    state.phase = ACT
    state.player = seat_after(tables, state.player, 1)
    if state.player == state.first_player:
        end_round(state, tables)


@inline
def is_last_round(state: FridgeState, tables: FridgeTables) -> bool:
    most = 0
    for seat in range(tables.seats):
        most = max(most, count_bits(state.completed[seat]))
    return most >= RECIPES_TO_END


@rule
def end_round(state: FridgeState, tables: FridgeTables) -> None:
    if is_last_round(state, tables):
        state.ending = RECIPES_DONE
    elif state.filled == 0 and not state.cooked_this_round:
        state.ending = BARE_FRIDGE
    elif state.round >= tables.max_rounds:
        state.ending = ROUND_LIMIT
    else:
        state.round += 1
        state.cooked_this_round = 0
        return
    add_final_points(state, tables)
