"""Writing a seat's observation, in the order of `parts.py`."""

from ..compiled import Array, State, Tables, rule
from ..layout import one_hot, put, put_bits, put_counts, put_greater
from ..record import NONE, PLAYING, places_from, score_lead, seat_after
from ..turn import write_turn
from .meals import food_wanted, held
from .parts import ITEM_STEPS
from .state import (
    BIKE_LOAD,
    FIRST_MEAL,
    LARGEST_MEAL,
    MAX_COPIES,
    PHASES,
    STORE_COUNT,
    STORE_POINTS,
    SUPER_CENTER,
    WEEK,
)

PHASE_COUNT = len(PHASES)


@rule
def observe(state: State, tables: Tables, seat: int, out: Array) -> None:
    write_move(state, tables, seat, out)
    write_seats(state, tables, seat, out)
    write_foods(state, tables, seat, out)
    for recipe in range(tables.recipes):
        write_recipe(state, tables, seat, recipe, out)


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
        put(out, at.store_best, store, 0)
    put(out, at.best_recipe, 0, 0)


@rule
def best_points(state: State, tables: Tables, seat: int, food: int, copy: int) -> int:
    """The points of the seat's best card of a food, its second best for `copy` 2, and so on; 0 past its last."""
    points = cards = 0
    for store in range(STORE_COUNT):
        before, cards = cards, cards + state.pantry[seat, store, food]
        points += tables.points[store, food] * ((before < copy) & (copy <= cards))
    return points


@rule
def store_visited(state: State, seat: int) -> int:
    return state.store if state.ending == PLAYING and state.player == seat else NONE


@rule
def write_foods(state: State, tables: Tables, seat: int, out: Array) -> None:
    """The features that `write_recipe` raises start at 0."""
    at, foods, store = tables.at, tables.foods, store_visited(state, seat)
    for food in range(foods):
        put(out, at.eat_cards, food, held(state, seat, food))
        put(out, at.eat_cards, foods + food, best_points(state, tables, seat, food, 1))
        put(out, at.eat_recipe, food, 0)
        put(out, at.eat_recipe, foods + food, 0)
        is_shown = store != NONE and state.stock[store, food] > 0
        put(out, at.buy_card, food, tables.price[store, food] * is_shown)
        put(out, at.buy_card, foods + food, tables.points[store, food] * is_shown)
        put(out, at.buy_card, 2 * foods + food, state.stock[store, food] * is_shown)
        put(out, at.buy_card, 3 * foods + food, held(state, seat, food) * is_shown)
    for index in range(3 * foods):
        put(out, at.buy_recipe, index, 0)


@rule
def write_recipe(state: State, tables: Tables, seat: int, recipe: int, out: Array) -> None:
    at, size, foods = tables.at, tables.size[recipe], tables.foods
    portions = STORE_COUNT * MAX_COPIES
    for need in range(size):
        count, copies = held(state, seat, tables.needs[recipe, need]), tables.copies[recipe, need]
        portions = min(portions, count if copies == 1 else count // copies)
    points = next_points = lacking = lacking_foods = 0
    for need in range(size):
        food, copy = tables.needs[recipe, need], tables.nth_copy[recipe, need]
        next_card = best_points(state, tables, seat, food, portions * tables.copies[recipe, need] + copy)
        next_points += next_card
        lacking += next_card == 0
        lacking_foods |= int(next_card == 0) << food
        if portions:
            points += best_points(state, tables, seat, food, copy) * size

    put(out, at.portions, recipe, portions)
    put(out, at.lacking, recipe, lacking)
    put(out, at.cook_points, recipe, points)
    put(out, at.cook_sizes, recipe, size)
    put(out, at.cook_sizes, tables.recipes + recipe, portions)
    if portions:
        put_greater(out, at.best_recipe, 0, points)
        for need in range(size):
            put_greater(out, at.eat_recipe, tables.needs[recipe, need], points)
    if next_points:
        promise = next_points * size // lacking
        for need in range(size):
            food = tables.needs[recipe, need]
            put_greater(out, at.eat_recipe, foods + food, promise * (1 - (lacking_foods >> food & 1)))
    for store in range(STORE_COUNT):
        can_finish = lacking_foods & ~state.showing[store] == 0
        put_greater(out, at.store_best, store, can_finish * (next_points + lacking * STORE_POINTS[store]) * size)

    store = store_visited(state, seat)
    if store != NONE:
        here = lacking_foods & state.showing[store]
        rest = STORE_POINTS[store if here == lacking_foods else SUPER_CENTER]  # what the other lacking cards may bring
        worth = (next_points + STORE_POINTS[store] + (lacking - 1) * rest) * size // lacking
        for need in range(size):
            food = tables.needs[recipe, need]
            if here >> food & 1:
                put_greater(out, at.buy_recipe, food, worth)
                put_greater(out, at.buy_recipe, foods + food, worth * (here == lacking_foods))
                put_greater(out, at.buy_recipe, 2 * foods + food, worth * (lacking == 1))
