"""Writing a seat's observation, in the order of `parts.py`."""

from ..compiled import Array, State, Tables, rule
from ..intrinsics import count_bits
from ..layout import one_hot, put, put_bits, put_counts
from ..record import FORFEIT, NONE, PLAYING, score_lead, seat_after
from ..turn import write_turn
from .grid import in_rows_of, row_mates, whole_columns
from .piles import held, recipe_in
from .rules import condiment_cells, is_last_round
from .scoring import chef_lead, goal_count, goal_is_met
from .state import (
    CELLS,
    CHOOSE,
    COUNT_PRIVATE,
    COUNT_PUBLIC,
    COUNT_SPOILED,
    MAX_CARDS,
    PHASES,
    PRIVATE,
    RECIPES_TO_END,
    SLOTS,
)

PHASE_COUNT = len(PHASES)


@rule
def observe(state: State, tables: Tables, seat: int, out: Array) -> None:
    write_move(state, tables, seat, out)
    write_cards(state, tables, seat, out)
    write_standings(state, tables, seat, out)
    write_goal(state, tables, seat, out)
    write_prospects_and_fridge(state, tables, seat, out)


@rule
def write_move(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, moving = tables.at, state.ending == PLAYING and state.player == seat
    put_bits(out, at.phase, 0, PHASE_COUNT, int(moving) << state.phase)
    write_turn(state, tables, seat, out)
    put(out, at.round, 0, state.round)
    put(out, at.cooked_this_round, 0, state.cooked_this_round)
    choosing = moving and state.phase == CHOOSE
    settled = (1 << state.needs_settled) - 1 if choosing else 0
    put_bits(out, at.cooking, 0, SLOTS, one_hot(state.cooking) if choosing else 0)
    put_bits(out, at.choices, 0, tables.longest, settled & ~state.needs_spoiled)
    put_bits(out, at.choices, 1, tables.longest, settled & state.needs_spoiled)


@rule
def write_cards(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, seats, recipes, kinds = tables.at, tables.seats, tables.recipes, tables.ingredients
    for place in range(seats):
        put(out, at.has_secret, place, state.private[seat_after(tables, seat, place)] != NONE)
        put(out, at.has_secret, seats + place, state.goal[seat_after(tables, seat, place)] != NONE)
    for slot in range(SLOTS):
        put_bits(out, at.recipes, slot, recipes, one_hot(recipe_in(state, seat, slot)))
    for place in range(seats):
        shown = place == 0 or state.ending > FORFEIT
        put_bits(out, at.goals, place, tables.goals, one_hot(state.goal[seat_after(tables, seat, place)]) * shown)
    put_bits(out, at.recipe_discard, 0, recipes, state.recipe_discard)
    for place in range(seats):
        put_bits(out, at.completed, place, recipes, state.completed[seat_after(tables, seat, place)])
    put_bits(out, at.completed_privately, 0, recipes, state.completed_privately)
    put_bits(out, at.top_card, 0, kinds, one_hot(top_card(state)))
    put_counts(out, at.discard, 0, kinds, state.discard)
    for place in range(seats):
        put_counts(out, at.fresh, place, kinds, state.fresh[seat_after(tables, seat, place)])
    for place in range(seats):
        put_counts(out, at.spoiled, place, kinds, state.spoiled[seat_after(tables, seat, place)])
    for place in range(seats):
        put_counts(out, at.spoiled_used, place, kinds, state.spoiled_used[seat_after(tables, seat, place)])
    put_counts(out, at.in_deck, 0, kinds, state.in_deck)
    put_counts(out, at.in_fridge, 0, kinds, state.in_fridge)


@rule
def top_card(state: State) -> int:
    return state.deck[state.deck_size - 1] if state.deck_size else NONE


@rule
def unseen_recipes(state: State, tables: Tables, seat: int) -> int:
    """The recipes that are in the deck or in another seat's hand."""
    seen = state.recipe_discard
    for slot in range(SLOTS):
        seen |= one_hot(recipe_in(state, seat, slot))
    for other in range(tables.seats):
        seen |= state.completed[other]
    return ((1 << tables.recipes) - 1) & ~seen


@rule
def write_standings(state: State, tables: Tables, seat: int, out: Array) -> None:
    at = tables.at
    put(out, at.last_round, 0, is_last_round(state, tables))
    for place in range(tables.seats):
        done = count_bits(state.completed[seat_after(tables, seat, place)])
        put_bits(out, at.recipes_done, place, RECIPES_TO_END, (1 << done) - 1)
    put(out, at.sizes, 0, state.deck_size)
    put(out, at.sizes, 1, state.discard_size)
    put(out, at.sizes, 2, state.recipe_deck_size)
    put(out, at.sizes, 3, count_bits(state.filled))
    put(out, at.short_rows, 0, count_bits(in_rows_of(state.filled, 2)) // 2)
    put(out, at.short_rows, 1, count_bits(in_rows_of(state.filled, 3)) // 3)

    unseen = unseen_recipes(state, tables, seat)
    for place in range(tables.seats):
        other = seat_after(tables, seat, place)
        lead_as_chef = chef_lead(state, tables, other)
        put(out, at.score, place, state.score[other])
        put(out, at.lead, place, score_lead(state, tables, other))
        put(out, at.chef_lead, place, lead_as_chef)
        put(out, at.is_chef, place, lead_as_chef > 0)
        put(out, at.hand_size, place, state.hand_size[other])

        # Count the lacking cards of all recipes at once, as the sets that lack at least one, two and three.
        one = two = three = 0
        for demand in range(tables.demands):
            lacks = held(state, other, tables.demand_ingredient[demand]) < tables.demand_copy[demand]
            lacking = tables.demand_recipes[demand] & -int(lacks)
            three |= two & lacking
            two |= one & lacking
            one |= lacking
        put(out, at.near_recipes, 3 * place, count_bits(unseen & ~one))
        put(out, at.near_recipes, 3 * place + 1, count_bits(unseen & ~two))
        put(out, at.near_recipes, 3 * place + 2, count_bits(unseen & ~three))


@rule
def write_goal(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, goal = tables.at, state.goal[seat]
    count = shortfall = room = points = public_recipes = private_recipes = 0
    if goal != NONE:
        count, points, counts = goal_count(state, tables, seat), tables.goal_points[goal], tables.goal_counts[goal]
        shortfall = max(tables.goal_least[goal] - count, 0)
        room = max(tables.goal_most[goal] - count, 0) * (tables.goal_most[goal] < MAX_CARDS)
        public_recipes = tables.goal_recipes[goal] * ((counts != COUNT_SPOILED) & (counts != COUNT_PRIVATE))
        private_recipes = tables.goal_recipes[goal] * ((counts != COUNT_SPOILED) & (counts != COUNT_PUBLIC))
    put(out, at.goal_progress, 0, count)
    put(out, at.goal_progress, 1, shortfall)
    put(out, at.goal_progress, 2, room)
    put(out, at.goal_points, 0, points)
    put(out, at.goal_points, 1, points * goal_is_met(state, tables, seat))
    for slot in range(SLOTS):
        recipe = recipe_in(state, seat, slot)
        counted = private_recipes if slot == PRIVATE else public_recipes
        put(out, at.recipe_points, slot, tables.points[recipe] if recipe != NONE else 0)
        put(out, at.recipe_counts, slot, counted & one_hot(recipe) != 0)


@rule
def write_prospect(
    state: State, tables: Tables, seat: int, slot: int, exposed: int, index: int, out: Array
) -> tuple[int, int]:
    """Describe one recipe in a seat's reach. Return the cells that would advance it, and those that would complete it."""
    at, recipe, top = tables.at, recipe_in(state, seat, slot), top_card(state)
    cells = missing = absent = scarce = stale = wants_top = 0
    for need in range(tables.longest if recipe != NONE else 0):
        ingredient, copy = tables.needs[recipe, need], tables.nth_copy[recipe, need]
        lacks = int(held(state, seat, ingredient) < copy)
        supply = state.cells_of[ingredient] & -lacks
        cells |= supply
        missing += lacks
        absent += lacks & (supply == 0)
        scarce += count_bits(supply) == 1
        stale += (1 - lacks) & (state.fresh[seat, ingredient] < copy)
        stale += (supply != 0) & (supply & ~state.spoiled_cells == 0)
        wants_top |= lacks & (ingredient == top)
    put(out, at.prospect_cards, 4 * index, missing)
    put(out, at.prospect_cards, 4 * index + 1, absent)
    put(out, at.prospect_cards, 4 * index + 2, scarce)
    put(out, at.prospect_cards, 4 * index + 3, stale)
    nearness = (1 << missing & 7) * (recipe != NONE)
    put_bits(out, at.prospect_flags, index, 5, nearness | wants_top << 3 | int(cells & exposed != 0) << 4)
    return cells, cells * (missing == 1)


@rule
def write_prospects_and_fridge(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, condiments = tables.at, condiment_cells(state, tables)
    pairs = in_rows_of(state.filled, 2)  # Taking one of these leaves the other alone.
    spoilable = state.filled & ~state.spoiled_cells & ~condiments
    rottable = pairs & state.spoiled_cells
    exposed = whole_columns(pairs) & spoilable | rottable

    own_first, done_first = write_prospect(state, tables, seat, 0, exposed, 0, out)
    own_second, done_second = write_prospect(state, tables, seat, 1, exposed, 1, out)
    own_private, done_private = write_prospect(state, tables, seat, PRIVATE, exposed, 2, out)
    next_first = next_second = next_done = later = later_done = 0
    for place in range(1, tables.seats):
        other = seat_after(tables, seat, place)
        first, done = write_prospect(state, tables, other, 0, exposed, 2 * place + 1, out)
        second, also_done = write_prospect(state, tables, other, 1, exposed, 2 * place + 2, out)
        if place == 1:
            next_first, next_second, next_done = first, second, done | also_done
        else:
            later |= first | second
            later_done |= done | also_done

    only_copies = in_hand = 0
    for ingredient in range(tables.ingredients):
        cells = state.cells_of[ingredient]
        put_bits(out, at.fridge, ingredient, CELLS, cells)
        only_copies |= cells * (state.in_fridge[ingredient] == 1)
        in_hand |= cells * (held(state, seat, ingredient) > 0)

    put_bits(out, at.cell_card, 0, CELLS, state.spoiled_cells)
    put_bits(out, at.cell_card, 1, CELLS, condiments)
    put_bits(out, at.cell_card, 2, CELLS, only_copies)
    put_bits(out, at.cell_card, 3, CELLS, in_hand)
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
