"""Writing a seat's observation, in the order of `parts.py`."""

from ...engine.compiled import Array, State, Tables, rule
from ...engine.layout import one_hot, put, put_bits, put_counts
from ...engine.record import NONE, PLAYING, places_from, score_lead, seat_after
from ...engine.turn import write_turn
from .meals import food_wanted
from .parts import ITEM_STEPS
from .prospects import write_prospects
from .state import BIKE_LOAD, FIRST_MEAL, LARGEST_MEAL, PHASES, STORE_COUNT, WEEK

PHASE_COUNT = len(PHASES)


@rule
def observe(state: State, tables: Tables, seat: int, out: Array) -> None:
    write_move(state, tables, seat, out)
    write_seats(state, tables, seat, out)
    write_prospects(state, tables, seat, out)


@rule
def at_least(count: int) -> int:
    """The bit set that says: at least 1, at least 2, and so on up to `count`."""
    return (1 << min(max(count, 0), 16)) - 1


@rule
def write_move(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, playing = tables.at, int(state.ending == PLAYING)
    put_bits(out, at.phase, 0, PHASE_COUNT, playing << state.phase)
    write_turn(state, tables, seat, out)
    put(out, at.day, 0, state.day)
    put(out, at.hungry_morning, 0, playing * state.hungry_morning)
    put_bits(out, at.store, 0, STORE_COUNT, playing * one_hot(state.store))
    put_bits(out, at.bike_room, 0, BIKE_LOAD, playing * at_least(state.bike_room))
    put_bits(out, at.meal_items, 0, LARGEST_MEAL, playing * at_least(state.meal_items))
    put(out, at.meal_points, 0, playing * state.meal_points)
    put_bits(out, at.dish_recipe, 0, tables.recipes, playing * one_hot(state.dish_recipe))
    put_bits(out, at.dish_food, 0, tables.foods, playing * one_hot(food_wanted(state, tables)))
    put(out, at.dish, 0, playing * state.dish_items)
    put(out, at.dish, 1, playing * state.dish_points)


@rule
def meals_left(state: State, tables: Tables, seat: int) -> int:
    if state.ending != PLAYING or state.out[seat]:
        return 0
    later = 2 * (min(tables.days, (state.day + WEEK - 1) // WEEK * WEEK) - state.day)
    turn, now = places_from(tables, state.first_player, seat), places_from(tables, state.first_player, state.player)
    if turn < now:
        return later
    has_first_meal = state.day > 1 and (turn > now or state.phase == FIRST_MEAL)
    return later + 1 + has_first_meal


@rule
def write_seats(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, seats = tables.at, tables.seats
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
        put(out, at.money, place, state.money[other])
        put(out, at.score, place, state.score[other])
        put(out, at.hungry_days, place, state.hungry_days[other])
        put(out, at.lead, place, score_lead(state, tables, other))
        put(out, at.items, place, state.items[other])
        put(out, at.meals_left, place, meals_left(state, tables, other))
    put_bits(out, at.own_items, 0, ITEM_STEPS, at_least(state.items[seat]))
    put_bits(out, at.days_left, 0, WEEK, at_least(tables.days - state.day))
    put(out, at.restock_next, 0, state.day % 2)
    house = state.house[seat]
    for store in range(STORE_COUNT):
        put(out, at.fares, store, tables.fare[house, store] if house != NONE else 0)
        put(out, at.closest, store, house != NONE and tables.closest[house] == store)
