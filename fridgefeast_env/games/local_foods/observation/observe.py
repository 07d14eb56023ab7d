"""Writing a seat's observation, in the order of `layout.py`."""

from ....engine.arrays import Values
from ....engine.compact import writes_compact
from ....engine.compiled import inline, rule
from ....engine.record import NONE, PLAYING, places_from, score_lead, seat_after
from ....engine.simd import put_bits, put_counts, put_turn
from ....engine.values import one_hot, put, put_large
from ..rules.meals import food_wanted
from ..rules.state import BIKE_LOAD, FIRST_MEAL, LARGEST_MEAL, PHASES, STORE_COUNT, WEEK, FoodsState
from ..rules.tables import FoodsTables
from ..rules.turn_order import opener
from .indices import Dish
from .layout import ITEM_STEPS
from .recipe_features import write_prospects

PHASE_COUNT = len(PHASES)


@writes_compact
@rule
def observe(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    write_move(state, tables, seat, out)
    write_seats(state, tables, seat, out)
    write_prospects(state, tables, seat, out)
    write_totals(state, tables, seat, out)


@rule
def at_least(count: int) -> int:
    """The bit set that says: at least 1, at least 2, and so on up to `count`."""
    return (1 << min(max(count, 0), 16)) - 1


@inline
def in_play(state: FoodsState, value: int) -> int:
    """The value, or 0 once the game is over: a forfeit can leave a move half made."""
    return value if state.ending == PLAYING else 0


@rule
def write_move(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    at = tables.at
    put_bits(out, at.phase, 0, PHASE_COUNT, in_play(state, 1 << state.phase))
    put_turn(state, tables, seat, out)
    if tables.rotate_first_player:
        write_opener(state, tables, seat, out)
    put(out, at.day, 0, state.day)
    put(out, at.hungry_morning, 0, in_play(state, state.hungry_morning))
    put_bits(out, at.store, 0, STORE_COUNT, in_play(state, one_hot(state.store)))
    put_bits(out, at.bike_room, 0, BIKE_LOAD, in_play(state, at_least(state.bike_room)))
    put_bits(out, at.meal_items, 0, LARGEST_MEAL, in_play(state, at_least(state.meal_items)))
    put(out, at.meal_points, 0, in_play(state, state.meal_points))
    put_bits(out, at.dish_recipe, 0, tables.recipes, in_play(state, one_hot(state.dish_recipe)))
    put_bits(out, at.dish_food, 0, tables.foods, in_play(state, one_hot(food_wanted(state, tables))))
    put(out, at.dish, Dish.CARDS, in_play(state, state.dish_items))
    put(out, at.dish, Dish.POINTS, in_play(state, state.dish_points))


@rule
def write_opener(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    """Mark today's opener in place of the first player, since a policy needs today's order."""
    marked = places_from(tables, seat, opener(state, tables))
    for place in range(tables.seats):
        put(out, tables.at.first_player, place, place == marked)


@rule
def meals_left(state: FoodsState, tables: FoodsTables, seat: int) -> int:
    if state.ending != PLAYING or state.out[seat]:
        return 0
    end_of_week = (state.day + WEEK - 1) // WEEK * WEEK
    later = 2 * (min(tables.days, end_of_week) - state.day)
    turn = places_from(tables, opener(state, tables), seat)
    now = places_from(tables, opener(state, tables), state.player)
    if turn < now:
        return later
    has_first_meal = state.day > 1 and (turn > now or state.phase == FIRST_MEAL)
    return later + 1 + has_first_meal


@rule
def write_seats(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    at = tables.at
    seats = tables.seats
    for place in range(seats):
        put_bits(out, at.house, place, tables.houses, one_hot(state.house[seat_after(tables, seat, place)]))
    for store in range(STORE_COUNT):
        put_counts(out, at.stock, store, tables.foods, state.stock[store])
    for place in range(seats):
        for store in range(STORE_COUNT):
            cards = state.pantry[seat_after(tables, seat, place), store]
            put_counts(out, at.pantry, STORE_COUNT * place + store, tables.foods, cards)
    for place in range(seats):
        other = seat_after(tables, seat, place)
        put(out, at.hungry_days, place, state.hungry_days[other])
        put(out, at.meals_left, place, meals_left(state, tables, other))
    put_bits(out, at.own_items, 0, ITEM_STEPS, at_least(state.items[seat]))
    put_bits(out, at.days_left, 0, WEEK, at_least(tables.days - state.day))
    put(out, at.restock_next, 0, state.day % 2)
    house = state.house[seat]
    for store in range(STORE_COUNT):
        put(out, at.fares, store, tables.fare[house, store] if house != NONE else 0)
        put(out, at.closest, store, house != NONE and tables.closest[house] == store)


@rule
def write_totals(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    """These come last, since `write_prospects` clears the end, where a compact observation has their further bytes."""
    at = tables.at
    for place in range(tables.seats):
        other = seat_after(tables, seat, place)
        put_large(out, at.money, place, state.money[other])
        put_large(out, at.score, place, state.score[other])
        put_large(out, at.lead, place, score_lead(state, tables, other))
        put_large(out, at.items, place, state.items[other])
