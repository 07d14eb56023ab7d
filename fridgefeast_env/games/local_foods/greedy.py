"""The fixed yardstick, as `docs/local-foods.md` defines it. Figures are stated against it, so it never changes."""

from ...engine.compiled import Array, Tables, rule
from ...engine.intrinsics import count_bits
from ...engine.layout import get, get_bits
from .state import (
    BIKE_LOAD,
    CYCLE,
    DRIVE,
    FIXED_ACTIONS,
    GO_HOME,
    LARGEST_MEAL,
    SERVE,
    SMALLEST_MEAL,
    STAY_HOME,
    STORE_COUNT,
    USE_CARD,
)

RESERVE = 1.5  # dollars kept for each item that is still to be bought
DOLLAR_POINTS = 2  # what a dollar is taken to be worth


@rule
def greedy(tables: Tables, observation: Array, mask: Array) -> int:
    if mask[STAY_HOME]:
        return choose_trip(tables, observation, mask)
    if mask[GO_HOME]:
        return choose_purchase(tables, observation, mask)
    for store in range(STORE_COUNT):
        if mask[USE_CARD + store]:
            return USE_CARD + store
    best, least = -1, 0
    for house in range(tables.houses):
        fares = tables.fare[house, 0] + tables.fare[house, 1] + tables.fare[house, 2]
        if mask[FIXED_ACTIONS + house] and (best < 0 or fares < least):
            best, least = FIXED_ACTIONS + house, fares
    return best if best >= 0 else choose_dish(tables, observation, mask)


@rule
def shortfalls(tables: Tables, observation: Array) -> tuple[int, int]:
    """The items lacking for the smallest meals: for the next two, and for all before a payday or the end."""
    items, meals = get(observation, tables.at.items, 0), get(observation, tables.at.meals_left, 0)
    return SMALLEST_MEAL * min(meals, 2) - items, SMALLEST_MEAL * meals - items


@rule
def choose_trip(tables: Tables, observation: Array, mask: Array) -> int:
    at, (soon, in_all) = tables.at, shortfalls(tables, observation)
    best, most = CYCLE, -1e9
    for store in range(STORE_COUNT):
        cycles = get(observation, at.closest, store) > 0 and (soon <= BIKE_LOAD or not mask[DRIVE + store])
        fare = 0 if cycles else get(observation, at.fares, store)
        cheapest = 1e9
        for food in range(tables.foods):
            if get(observation, at.stock, store * tables.foods + food) > 0:
                cheapest = min(cheapest, tables.price[store, food])
        spare = get(observation, at.money, 0) - fare - max(soon, 0) * (cheapest - RESERVE) - in_all * RESERVE
        merit = get(observation, at.store_best, store) - DOLLAR_POINTS * fare if spare >= 0 else spare - 1000
        if (cycles or mask[DRIVE + store]) and merit > most:
            best, most = CYCLE if cycles else DRIVE + store, merit
    return best


@rule
def choose_purchase(tables: Tables, observation: Array, mask: Array) -> int:
    at, foods, (soon, in_all) = tables.at, tables.foods, shortfalls(tables, observation)
    best, most = GO_HOME, -1e9
    for food in range(foods):
        price = max(get(observation, at.buy_card, food), 1)
        can_spare = get(observation, at.money, 0) - price >= (in_all - 1) * RESERVE
        worth = get(observation, at.buy_card, foods + food)
        worth += get(observation, at.buy_recipe, food) + get(observation, at.buy_recipe, foods + food)
        merit = worth - DOLLAR_POINTS * price - (0 if can_spare else 1000 * price)
        completes = get(observation, at.buy_recipe, 2 * foods + food) > 0
        is_worth_keeping = soon > -SMALLEST_MEAL and merit > 0 and (completes or in_all > 0)
        if mask[tables.first_purchase + food] and (soon > 0 or is_worth_keeping) and merit > most:
            best, most = tables.first_purchase + food, merit
    return best


@rule
def choose_dish(tables: Tables, observation: Array, mask: Array) -> int:
    at = tables.at
    eaten = count_bits(get_bits(observation, at.meal_items, 0, LARGEST_MEAL))
    is_last_meal = get(observation, at.meals_left, 0) == 1 and get(observation, at.days_left, 0) == 0
    best, most = SERVE, -1e9
    for recipe in range(tables.recipes):
        leaves_a_meal = get(observation, at.items, 0) - tables.size[recipe] >= SMALLEST_MEAL
        points = get(observation, at.cook_points, recipe)
        if mask[tables.first_recipe + recipe] and (eaten == 0 or leaves_a_meal or is_last_meal) and points > most:
            best, most = tables.first_recipe + recipe, points
    if best != SERVE or (mask[SERVE] and not is_last_meal):
        return best
    for food in range(tables.foods):
        points = get(observation, at.eat_cards, tables.foods + food)
        kept_for = get(observation, at.eat_recipe, food) + get(observation, at.eat_recipe, tables.foods + food)
        merit = points if is_last_meal else -points - kept_for
        if mask[tables.first_lone + food] and merit > most and (points > 0 or not mask[SERVE]):
            best, most = tables.first_lone + food, merit
    return best
