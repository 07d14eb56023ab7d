"""The end of the observation: how near each recipe in reach is, and what each fridge cell would do about it."""

from typing import NamedTuple

from ....engine.arrays import Values
from ....engine.compiled import inline
from ....engine.intrinsics import count_bits, lowest_bit, sharing_bits
from ....engine.record import NONE, seat_after
from ....engine.simd import put_bits
from ....engine.values import one_hot, put, widen
from ..rules.cell_bits import in_rows_of, row_mates, whole_columns
from ..rules.piles import cells_holding, held, kinds_held, recipe_in, top_card
from ..rules.state import CELLS, FIRST_PUBLIC, PRIVATE, SECOND_PUBLIC, SLOTS, FridgeState
from ..rules.tables import FridgeTables
from .indices import (
    PROSPECT_CARDS,
    PROSPECT_FLAGS,
    CellAdvances,
    CellCard,
    CellCompletes,
    CellHarms,
    ProspectCards,
    ProspectFlag,
)


class Supply(NamedTuple):
    """What the fridge and the deck offer. All but the last are sets of ingredients."""

    none_left: int
    one_left: int
    all_spoiled: int  # in the fridge, but with no fresh card
    on_top: int  # of the deck
    exposed: int  # the cells that one take could spoil or rot


@inline
def write_prospect(
    state: FridgeState, tables: FridgeTables, seat: int, slot: int, supply: Supply, row: int, out: Values
) -> tuple[int, int]:
    """Describe a recipe in a seat's reach. Return the cells that would advance it, and those that would finish it."""
    at = tables.at
    recipe = recipe_in(state, seat, slot)
    kinds = repeats = 0
    if recipe != NONE:
        kinds = widen(tables.kinds[recipe])
        repeats = widen(tables.repeats[recipe])

    # The first copy of each ingredient, all at once.
    lacking = kinds & ~kinds_held(state, seat)
    held_only_spoiled = kinds & ~lacking & ~sharing_bits(state.fresh[seat], -1)
    missing = count_bits(lacking)
    absent = count_bits(lacking & supply.none_left)
    scarce = count_bits(lacking & supply.one_left)
    stale = count_bits(lacking & supply.all_spoiled | held_only_spoiled)

    # Later copies, one by one.
    while repeats:
        need = lowest_bit(repeats)
        ingredient = tables.needs[recipe, need]
        copy = tables.nth_copy[recipe, need]
        if held(state, seat, ingredient) < copy:
            lacking |= 1 << ingredient
            missing += 1
            absent += supply.none_left >> ingredient & 1
            scarce += supply.one_left >> ingredient & 1
            stale += supply.all_spoiled >> ingredient & 1
        elif state.fresh[seat, ingredient] < copy:
            stale += 1
        repeats &= repeats - 1
    put(out, at.prospect_cards, row * PROSPECT_CARDS + ProspectCards.LACKING, missing)
    put(out, at.prospect_cards, row * PROSPECT_CARDS + ProspectCards.ABSENT, absent)
    put(out, at.prospect_cards, row * PROSPECT_CARDS + ProspectCards.SCARCE, scarce)
    put(out, at.prospect_cards, row * PROSPECT_CARDS + ProspectCards.STALE, stale)

    cells = cells_holding(state, lacking)
    flags = 1 << ProspectFlag.LACKS_NONE + missing if recipe != NONE and missing <= 2 else 0
    flags |= int(lacking & supply.on_top != 0) << ProspectFlag.LACKS_TOP_CARD
    flags |= int(cells & supply.exposed != 0) << ProspectFlag.EXPOSED
    put_bits(out, at.prospect_flags, row, PROSPECT_FLAGS, flags)
    return cells, cells if missing == 1 else 0


@inline
def takes_that_spoil(cells: int, pairs: int) -> int:
    """The cells whose taking leaves a lone card in a column with one of these."""
    return pairs & row_mates(pairs & whole_columns(cells))


@inline
def takes_that_rot(cells: int, pairs: int) -> int:
    """The cells whose taking leaves one of these alone in its row."""
    return pairs & row_mates(cells)


@inline
def write_prospects_and_fridge(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    at = tables.at
    condiments = cells_holding(state, tables.condiments)
    pairs = in_rows_of(state.filled, 2)  # Taking one of these leaves the other alone.
    spoilable = state.filled & ~state.spoiled_cells & ~condiments
    rottable = pairs & state.spoiled_cells
    present = sharing_bits(state.in_fridge, -1)
    supply = Supply(
        none_left=~present,
        one_left=present & ~sharing_bits(state.in_fridge, ~1),
        all_spoiled=present & ~sharing_bits(state.cells_of, ~state.spoiled_cells),
        on_top=one_hot(top_card(state)),
        exposed=whole_columns(pairs) & spoilable | rottable,
    )

    own_first, done_first = write_prospect(state, tables, seat, FIRST_PUBLIC, supply, FIRST_PUBLIC, out)
    own_second, done_second = write_prospect(state, tables, seat, SECOND_PUBLIC, supply, SECOND_PUBLIC, out)
    own_private, done_private = write_prospect(state, tables, seat, PRIVATE, supply, PRIVATE, out)
    next_first = next_second = next_done = later = later_done = 0
    for place in range(1, tables.seats):
        other = seat_after(tables, seat, place)
        row = SLOTS + 2 * (place - 1)
        first, done = write_prospect(state, tables, other, FIRST_PUBLIC, supply, row, out)
        second, also_done = write_prospect(state, tables, other, SECOND_PUBLIC, supply, row + 1, out)
        if place == 1:
            next_first = first
            next_second = second
            next_done = done | also_done
        else:
            later |= first | second
            later_done |= done | also_done

    for ingredient in range(tables.ingredients):
        put_bits(out, at.fridge, ingredient, CELLS, state.cells_of[ingredient])

    put_bits(out, at.cell_card, CellCard.SPOILED, CELLS, state.spoiled_cells)
    put_bits(out, at.cell_card, CellCard.CONDIMENT, CELLS, condiments)
    put_bits(out, at.cell_card, CellCard.ONLY_ONE, CELLS, cells_holding(state, supply.one_left))
    put_bits(out, at.cell_card, CellCard.HELD, CELLS, cells_holding(state, kinds_held(state, seat)))
    put_bits(out, at.cell_card, CellCard.IN_ROW_OF_TWO, CELLS, pairs)
    put_bits(out, at.cell_card, CellCard.IN_ROW_OF_THREE, CELLS, in_rows_of(state.filled, 3))
    put_bits(out, at.cell_card, CellCard.BESIDE_ROTTING, CELLS, takes_that_rot(rottable, pairs))
    put_bits(out, at.cell_card, CellCard.EXPOSED, CELLS, supply.exposed)

    put_bits(out, at.cell_advances, CellAdvances.OWN_FIRST, CELLS, own_first)
    put_bits(out, at.cell_advances, CellAdvances.OWN_SECOND, CELLS, own_second)
    put_bits(out, at.cell_advances, CellAdvances.OWN_PRIVATE, CELLS, own_private)
    put_bits(out, at.cell_advances, CellAdvances.NEXT_FIRST, CELLS, next_first)
    put_bits(out, at.cell_advances, CellAdvances.NEXT_SECOND, CELLS, next_second)
    put_bits(out, at.cell_advances, CellAdvances.LATER, CELLS, later)

    put_bits(out, at.cell_completes, CellCompletes.OWN, CELLS, done_first | done_second | done_private)
    put_bits(out, at.cell_completes, CellCompletes.NEXT, CELLS, next_done)
    put_bits(out, at.cell_completes, CellCompletes.LATER, CELLS, later_done)

    own = own_first | own_second | own_private
    rivals = next_first | next_second | later
    put_bits(out, at.cell_harms, CellHarms.SPOILS_OWN, CELLS, takes_that_spoil(own & spoilable, pairs))
    put_bits(out, at.cell_harms, CellHarms.ROTS_OWN, CELLS, takes_that_rot(own & rottable, pairs))
    put_bits(out, at.cell_harms, CellHarms.SPOILS_RIVAL, CELLS, takes_that_spoil(rivals & spoilable, pairs))
    put_bits(out, at.cell_harms, CellHarms.ROTS_RIVAL, CELLS, takes_that_rot(rivals & rottable, pairs))
