"""Writing a seat's observation, in the order of `layout.py`."""

from ....engine.arrays import Values
from ....engine.compact import writes_compact
from ....engine.compiled import inline, rule
from ....engine.intrinsics import WORD_LANES, count_bits, lowest_bit, nearly_within, promise_no_overlap
from ....engine.record import FORFEIT, NONE, PLAYING, score_lead, seat_after
from ....engine.simd import put_bits, put_counts, put_turn
from ....engine.values import one_hot, put, put_large
from ..rules.cell_bits import in_rows_of
from ..rules.piles import kinds_held, recipe_in, top_card
from ..rules.scoring import chef_lead, goal_count, goal_is_met
from ..rules.state import (
    CHOOSE,
    COUNT_PRIVATE,
    COUNT_PUBLIC,
    COUNT_RECIPES,
    MAX_CARDS,
    PHASES,
    PRIVATE,
    RECIPES_TO_END,
    SLOTS,
    FridgeState,
)
from ..rules.tables import FridgeTables
from ..rules.turn import cards_missing, is_last_round
from .indices import NEAR_COLUMNS, Choice, GoalPoints, GoalProgress, Near, Secret, ShortRow, Size
from .recipe_features import write_prospects_and_fridge

PHASE_COUNT = len(PHASES)


@writes_compact
@rule
def observe(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    promise_no_overlap()
    # The first call has its own copy of the code, in which the compiler knows the seats and unrolls every loop on them.
    if tables.seats == 2:
        write_parts(state, tables, seat & 1, out)
    else:
        write_parts(state, tables, seat & 3, out)


@inline
def write_parts(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    write_move(state, tables, seat, out)
    write_cards(state, tables, seat, out)
    write_standings(state, tables, seat, out)
    write_goal(state, tables, seat, out)
    write_prospects_and_fridge(state, tables, seat, out)


@inline
def write_move(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    at = tables.at
    moving = state.ending == PLAYING and state.player == seat
    put_bits(out, at.phase, 0, PHASE_COUNT, 1 << state.phase if moving else 0)
    put_turn(state, tables, seat, out)
    put_large(out, at.round, 0, state.round)
    put(out, at.cooked_this_round, 0, state.cooked_this_round)
    choosing = moving and state.phase == CHOOSE
    settled = (1 << state.needs_settled) - 1 if choosing else 0
    put_bits(out, at.cooking, 0, SLOTS, one_hot(state.cooking) if choosing else 0)
    put_bits(out, at.choices, Choice.FRESH, tables.longest, settled & ~state.needs_spoiled)
    put_bits(out, at.choices, Choice.SPOILED, tables.longest, settled & state.needs_spoiled)


@inline
def write_cards(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    at = tables.at
    seats = tables.seats
    recipes = tables.recipes
    kinds = tables.ingredients
    for place in range(seats):
        other = seat_after(tables, seat, place)
        put(out, at.has_secret, Secret.RECIPE * seats + place, state.private[other] != NONE)
        put(out, at.has_secret, Secret.GOAL * seats + place, state.goal[other] != NONE)
    for slot in range(SLOTS):
        put_bits(out, at.recipes, slot, recipes, one_hot(recipe_in(state, seat, slot)))
    for place in range(seats):
        shown = place == 0 or state.ending > FORFEIT
        goal = state.goal[seat_after(tables, seat, place)]
        put_bits(out, at.goals, place, tables.goals, one_hot(goal) if shown else 0)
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


@inline
def unseen_recipes(state: FridgeState, tables: FridgeTables, seat: int) -> int:
    """The recipes that are in the deck or in another seat's hand."""
    seen = state.recipe_discard
    for slot in range(SLOTS):
        seen |= one_hot(recipe_in(state, seat, slot))
    for other in range(tables.seats):
        seen |= state.completed[other]
    return ((1 << tables.recipes) - 1) & ~seen


@inline
def write_standings(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    at = tables.at
    put(out, at.last_round, 0, is_last_round(state, tables))
    for place in range(tables.seats):
        done = count_bits(state.completed[seat_after(tables, seat, place)])
        put_bits(out, at.recipes_done, place, RECIPES_TO_END, (1 << done) - 1)
    put(out, at.sizes, Size.DECK, state.deck_size)
    put(out, at.sizes, Size.DISCARD, state.discard_size)
    put(out, at.sizes, Size.RECIPE_DECK, state.recipe_deck_size)
    put(out, at.sizes, Size.FRIDGE, count_bits(state.filled))
    put(out, at.short_rows, ShortRow.TWO_CARDS, count_bits(in_rows_of(state.filled, 2)) // 2)
    put(out, at.short_rows, ShortRow.THREE_CARDS, count_bits(in_rows_of(state.filled, 3)) // 3)

    unseen = unseen_recipes(state, tables, seat)
    for place in range(tables.seats):
        other = seat_after(tables, seat, place)
        lead_as_chef = chef_lead(state, tables, other)
        put_large(out, at.score, place, state.score[other])
        put_large(out, at.lead, place, score_lead(state, tables, other))
        put(out, at.chef_lead, place, lead_as_chef)
        put(out, at.is_chef, place, lead_as_chef > 0)
        put(out, at.hand_size, place, state.hand_size[other])
        ready, one_off, two_off = near_recipes(state, tables, other, unseen)
        put(out, at.near_recipes, place * NEAR_COLUMNS + Near.READY, count_bits(ready))
        put(out, at.near_recipes, place * NEAR_COLUMNS + Near.ONE_OFF, count_bits(one_off))
        put(out, at.near_recipes, place * NEAR_COLUMNS + Near.TWO_OFF, count_bits(two_off))


@inline
def near_recipes(state: FridgeState, tables: FridgeTables, seat: int, recipes: int) -> tuple[int, int, int]:
    """Of a set of recipes, those for which the seat lacks at most 0, 1 and 2 cards."""
    ready = one_off = two_off = 0
    start = 0
    while start < tables.recipes:
        none, one, two = nearly_within(tables.kinds, start, kinds_held(state, seat))
        ready |= none << start
        one_off |= one << start
        two_off |= two << start
        start += WORD_LANES
    repeating = tables.repeating & recipes  # These need a second copy of a card, which sets of kinds do not show.
    while repeating:
        recipe = lowest_bit(repeating)
        others = ~(1 << recipe)
        missing = cards_missing(state, tables, seat, recipe)
        if missing > 0:
            ready &= others
        if missing > 1:
            one_off &= others
        if missing > 2:
            two_off &= others
        repeating &= others
    return ready & recipes, one_off & recipes, two_off & recipes


@inline
def write_goal(state: FridgeState, tables: FridgeTables, seat: int, out: Values) -> None:
    at = tables.at
    goal = state.goal[seat]
    count = shortfall = room = points = 0
    public_recipes = private_recipes = 0  # those that the goal would count
    if goal != NONE:
        count = goal_count(state, tables, seat)
        points = tables.goal_points[goal]
        shortfall = max(tables.goal_least[goal] - count, 0)
        if tables.goal_most[goal] < MAX_CARDS:
            room = max(tables.goal_most[goal] - count, 0)
        counts = tables.goal_counts[goal]
        if counts in (COUNT_RECIPES, COUNT_PUBLIC):
            public_recipes = tables.goal_recipes[goal]
        if counts in (COUNT_RECIPES, COUNT_PRIVATE):
            private_recipes = tables.goal_recipes[goal]
    put(out, at.goal_progress, GoalProgress.COUNT, count)
    put(out, at.goal_progress, GoalProgress.SHORTFALL, shortfall)
    put(out, at.goal_progress, GoalProgress.ROOM, room)
    put(out, at.goal_points, GoalPoints.OFFERED, points)
    put(out, at.goal_points, GoalPoints.EARNED, points if goal_is_met(state, tables, seat) else 0)
    for slot in range(SLOTS):
        recipe = recipe_in(state, seat, slot)
        counted = private_recipes if slot == PRIVATE else public_recipes
        put(out, at.recipe_points, slot, tables.points[recipe] if recipe != NONE else 0)
        put(out, at.recipe_counts, slot, counted & one_hot(recipe) != 0)
