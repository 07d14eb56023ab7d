"""From an observation back to a game. All is public, so only the generator is new."""

from ....engine.arrays import Floats
from ....engine.compiled import rule
from ....engine.intrinsics import count_bits
from ....engine.record import NONE, PLAYING, places_from, seat_after
from ....engine.turn import read_turn
from ....engine.values import get, get_bits, get_index, one_hot
from ..rules.meals import food_wanted, held, nothing_to_add, stores_held
from ..rules.state import (
    BIKE_LOAD,
    FIRST_MEAL,
    HOUSE,
    HUNGRY_DAYS_TO_LOSE,
    LARGEST_MEAL,
    SECOND_MEAL,
    SHOP,
    SMALLEST_MEAL,
    STORE_COUNT,
    STORE_SLOTS,
    FoodsState,
)
from ..rules.tables import FoodsTables
from ..rules.turn import clear_table
from ..rules.turn_order import first_player_from
from .indices import Dish
from .observe import PHASE_COUNT

# Why the rules could not play on from a state, by the number that `fault_in` gives.
FAULTS = (
    "",
    "the day is past the game's last",
    "a store shows more foods than it has slots, or a store's card is of a food that it does not sell",
    "each player has a house of its own from the start of its first turn, and not before",
    "the player to move is out",
    "the first day has no first meal",
    "a trip and the phase 'shop' go together, and a bike goes only to the closest store",
    "a meal in hand needs a meal's phase, and a meal's phase needs four items or more and room for another",
    "the dish in hand cannot be finished, or its next card is no choice",
)
SOUND, BAD_DAY, BAD_CARDS, BAD_HOUSES, MOVER_OUT, EARLY_MEAL, BAD_TRIP, BAD_MEAL, BAD_DISH = range(len(FAULTS))


@rule
def rebuild(state: FoodsState, tables: FoodsTables, seat: int, observation: Floats) -> bool:
    clear_table(state)
    at = tables.at
    foods = tables.foods
    read_turn(state, tables, seat, observation)
    state.day = get(observation, at.day, 0)
    state.first_player = first_player_from(state, tables, state.first_player)  # The observation marks today's opener.
    for store in range(STORE_COUNT):
        for food in range(foods):
            state.stock[store, food] = get(observation, at.stock, store * foods + food)
            state.showing[store] |= int(state.stock[store, food] > 0) << food
    for place in range(tables.seats):
        other = seat_after(tables, seat, place)
        state.house[other] = get_index(observation, at.house, place, tables.houses)
        state.money[other] = get(observation, at.money, place)
        state.score[other] = get(observation, at.score, place)
        state.hungry_days[other] = get(observation, at.hungry_days, place)
        state.out[other] = state.hungry_days[other] == HUNGRY_DAYS_TO_LOSE
        for store in range(STORE_COUNT):
            for food in range(foods):
                index = (place * STORE_COUNT + store) * foods + food
                state.pantry[other, store, food] = get(observation, at.pantry, index)
                state.items[other] += state.pantry[other, store, food]
    if state.ending == PLAYING:
        rebuild_move(state, tables, observation)
    else:
        state.player = state.first_player
    return fault_in(state, tables) == SOUND


@rule
def rebuild_move(state: FoodsState, tables: FoodsTables, observation: Floats) -> None:
    at = tables.at
    state.phase = max(get_index(observation, at.phase, 0, PHASE_COUNT), HOUSE)
    state.hungry_morning = get(observation, at.hungry_morning, 0)
    state.store = get_index(observation, at.store, 0, STORE_COUNT)
    room = count_bits(get_bits(observation, at.bike_room, 0, BIKE_LOAD))
    state.bike_room = room if room else NONE
    state.meal_items = count_bits(get_bits(observation, at.meal_items, 0, LARGEST_MEAL))
    state.meal_points = get(observation, at.meal_points, 0)
    state.dish_recipe = get_index(observation, at.dish_recipe, 0, tables.recipes)
    if state.dish_recipe == NONE:
        state.dish_food = get_index(observation, at.dish_food, 0, tables.foods)
    else:
        state.dish_items = get(observation, at.dish, Dish.CARDS)
        state.dish_points = get(observation, at.dish, Dish.POINTS)


@rule
def fault_in(state: FoodsState, tables: FoodsTables) -> int:
    """The first of `FAULTS` that a state has, or `SOUND`, which is 0."""
    if not 1 <= state.day <= tables.days:
        return BAD_DAY
    if not cards_exist(state, tables):
        return BAD_CARDS
    if state.ending != PLAYING:
        return SOUND
    if not houses_fit(state, tables):
        return BAD_HOUSES
    if state.out[state.player]:
        return MOVER_OUT
    if state.day == 1 and state.phase == FIRST_MEAL:
        return EARLY_MEAL
    is_cycling_far = state.bike_room != NONE and (
        state.phase != SHOP or state.store != tables.closest[state.house[state.player]]
    )
    if (state.phase == SHOP) != (state.store != NONE) or is_cycling_far:
        return BAD_TRIP
    if state.phase not in (FIRST_MEAL, SECOND_MEAL):
        has_dish = state.dish_recipe != NONE or state.dish_food != NONE
        return BAD_MEAL if state.meal_items or state.meal_points or has_dish else SOUND
    if state.meal_items + state.items[state.player] < SMALLEST_MEAL or nothing_to_add(state):
        return BAD_MEAL
    if not -state.meal_items <= state.meal_points <= 25 * (state.meal_items - state.dish_items):
        return BAD_MEAL
    return SOUND if dish_fits(state, tables) else BAD_DISH


@rule
def cards_exist(state: FoodsState, tables: FoodsTables) -> bool:
    for store in range(STORE_COUNT):
        foods = state.showing[store]
        if count_bits(foods) > STORE_SLOTS[store]:
            return False
        for seat in range(tables.seats):
            for food in range(tables.foods):
                foods |= int(state.pantry[seat, store, food] > 0) << food
        if foods & ~tables.sells[store]:
            return False
    return True


@rule
def houses_fit(state: FoodsState, tables: FoodsTables) -> bool:
    taken = 0
    now = places_from(tables, state.first_player, state.player)
    for turn in range(tables.seats):
        house = state.house[seat_after(tables, state.first_player, turn)]
        has_picked = state.day > 1 or turn < now or (turn == now and state.phase != HOUSE)
        if has_picked != (house != NONE) or taken & one_hot(house):
            return False
        taken |= one_hot(house)
    return state.day == 1 or state.phase != HOUSE


@rule
def dish_fits(state: FoodsState, tables: FoodsTables) -> bool:
    recipe = state.dish_recipe
    done = state.dish_items
    if recipe != NONE:
        size = tables.size[recipe]
        if done >= size or done > state.meal_items or state.meal_items + size - done > LARGEST_MEAL:
            return False
        if not done <= state.dish_points <= 5 * done:
            return False
        for need in range(done, size):
            food = tables.needs[recipe, need]
            if held(state, state.player, food) <= tables.copies[recipe, need] - tables.nth_copy[recipe, need]:
                return False
    food = food_wanted(state, tables)
    return food == NONE or count_bits(stores_held(state, state.player, food)) > 1
