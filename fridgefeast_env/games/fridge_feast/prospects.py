"""The end of the observation: how near each recipe in reach is, and what each fridge cell would do about it."""

import numpy as np

from ...engine.compiled import Array, State, Tables, inline, rule
from ...engine.intrinsics import count_bits, lowest_bit, sharing_bits
from ...engine.layout import one_hot, put, put_bits
from ...engine.record import NONE, seat_after
from .grid import in_rows_of, row_mates, whole_columns
from .piles import cells_holding, held, kinds_held, recipe_in, top_card
from .state import CELLS, PRIVATE

# Sets of ingredients: those that the fridge lacks, has once, and has only spoiled; and the deck's top card.
Supply = tuple[int, int, int, int]


@inline
def write_prospect(
    state: State, tables: Tables, seat: int, slot: int, supply: Supply, exposed: int, index: int, out: Array
) -> tuple[int, int]:
    """Describe a recipe in a seat's reach. Return the cells that would advance it, and those that would finish it."""
    at, recipe, (none_left, one_left, all_spoiled, on_top) = tables.at, recipe_in(state, seat, slot), supply
    kinds, repeats = (np.int64(tables.kinds[recipe]), np.int64(tables.repeats[recipe])) if recipe != NONE else (0, 0)
    lacking = kinds & ~kinds_held(state, seat)
    missing, absent, scarce = count_bits(lacking), count_bits(lacking & none_left), count_bits(lacking & one_left)
    stale = count_bits(lacking & all_spoiled | kinds & ~lacking & ~sharing_bits(state.fresh[seat], -1))
    while repeats:
        ingredient, copy = tables.needs[recipe, lowest_bit(repeats)], tables.nth_copy[recipe, lowest_bit(repeats)]
        if held(state, seat, ingredient) < copy:
            lacking |= 1 << ingredient
            missing += 1
            absent += none_left >> ingredient & 1
            scarce += one_left >> ingredient & 1
            stale += all_spoiled >> ingredient & 1
        else:
            stale += state.fresh[seat, ingredient] < copy
        repeats &= repeats - 1
    put(out, at.prospect_cards, 4 * index, missing)
    put(out, at.prospect_cards, 4 * index + 1, absent)
    put(out, at.prospect_cards, 4 * index + 2, scarce)
    put(out, at.prospect_cards, 4 * index + 3, stale)
    cells, nearness = cells_holding(state, lacking), (1 << missing & 7) * (recipe != NONE)
    flags = nearness | int(lacking & on_top != 0) << 3 | int(cells & exposed != 0) << 4
    put_bits(out, at.prospect_flags, index, 5, flags)
    return cells, cells * (missing == 1)


@rule
def write_prospects_and_fridge(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, condiments = tables.at, cells_holding(state, tables.condiments)
    pairs = in_rows_of(state.filled, 2)  # Taking one of these leaves the other alone.
    spoilable = state.filled & ~state.spoiled_cells & ~condiments
    rottable = pairs & state.spoiled_cells
    exposed = whole_columns(pairs) & spoilable | rottable
    present = sharing_bits(state.in_fridge, -1)
    one_left = present & ~sharing_bits(state.in_fridge, ~1)
    supply = ~present, one_left, present & ~sharing_bits(state.cells_of, ~state.spoiled_cells), one_hot(top_card(state))

    own_first, done_first = write_prospect(state, tables, seat, 0, supply, exposed, 0, out)
    own_second, done_second = write_prospect(state, tables, seat, 1, supply, exposed, 1, out)
    own_private, done_private = write_prospect(state, tables, seat, PRIVATE, supply, exposed, 2, out)
    next_first = next_second = next_done = later = later_done = 0
    for place in range(1, tables.seats):
        other = seat_after(tables, seat, place)
        first, done = write_prospect(state, tables, other, 0, supply, exposed, 2 * place + 1, out)
        second, also_done = write_prospect(state, tables, other, 1, supply, exposed, 2 * place + 2, out)
        if place == 1:
            next_first, next_second, next_done = first, second, done | also_done
        else:
            later |= first | second
            later_done |= done | also_done

    for ingredient in range(tables.ingredients):
        put_bits(out, at.fridge, ingredient, CELLS, state.cells_of[ingredient])

    put_bits(out, at.cell_card, 0, CELLS, state.spoiled_cells)
    put_bits(out, at.cell_card, 1, CELLS, condiments)
    put_bits(out, at.cell_card, 2, CELLS, cells_holding(state, one_left))
    put_bits(out, at.cell_card, 3, CELLS, cells_holding(state, kinds_held(state, seat)))
    put_bits(out, at.cell_card, 4, CELLS, pairs)
    put_bits(out, at.cell_card, 5, CELLS, in_rows_of(state.filled, 3))
    put_bits(out, at.cell_card, 6, CELLS, pairs & row_mates(rottable))
    put_bits(out, at.cell_card, 7, CELLS, exposed)

    put_bits(out, at.cell_advances, 0, CELLS, own_first)
    put_bits(out, at.cell_advances, 1, CELLS, own_second)
    put_bits(out, at.cell_advances, 2, CELLS, own_private)
    put_bits(out, at.cell_advances, 3, CELLS, next_first)
    put_bits(out, at.cell_advances, 4, CELLS, next_second)
    put_bits(out, at.cell_advances, 5, CELLS, later)

    put_bits(out, at.cell_completes, 0, CELLS, done_first | done_second | done_private)
    put_bits(out, at.cell_completes, 1, CELLS, next_done)
    put_bits(out, at.cell_completes, 2, CELLS, later_done)

    for index, wanted in enumerate((own_first | own_second | own_private, next_first | next_second | later)):
        put_bits(out, at.cell_harms, 2 * index, CELLS, pairs & row_mates(pairs & whole_columns(wanted & spoilable)))
        put_bits(out, at.cell_harms, 2 * index + 1, CELLS, pairs & row_mates(wanted & rottable))
