"""The fixed yardstick, as `docs/local-foods.md` defines it. Figures are stated against it, so it never changes."""

from ...engine.arrays import Floats, Masks
from ...engine.compiled import rule
from ...engine.intrinsics import count_bits
from ...engine.values import get, get_bits
from .observation.indices import OWN, BuyCard, BuyRecipe, EatCards, EatRecipe
from .rules.state import (
    BIKE_LOAD,
    CYCLE,
    DRIVE,
    FIXED_ACTIONS,
    GO_HOME,
    GROCERY,
    LARGEST_MEAL,
    MARKET,
    SERVE,
    SMALLEST_MEAL,
    STAY_HOME,
    STORE_COUNT,
    SUPER_CENTER,
    USE_CARD,
)
from .rules.tables import FoodsTables

RESERVE = 1.5  # dollars kept for each item that is still to be bought
DOLLAR_POINTS = 2  # what a dollar is taken to be worth


@rule
def greedy(tables: FoodsTables, observation: Floats, mask: Masks) -> int:
    if mask[STAY_HOME]:
        return choose_trip(tables, observation, mask)
    if mask[GO_HOME]:
        return choose_purchase(tables, observation, mask)
    for store in range(STORE_COUNT):
        if mask[USE_CARD + store]:
            return USE_CARD + store
    best = -1
    least = 0
    for house in range(tables.houses):
        fares = tables.fare[house, MARKET] + tables.fare[house, GROCERY] + tables.fare[house, SUPER_CENTER]
        if mask[FIXED_ACTIONS + house] and (best < 0 or fares < least):
            best = FIXED_ACTIONS + house
            least = fares
    return best if best >= 0 else choose_dish(tables, observation, mask)


@rule
def shortfalls(tables: FoodsTables, observation: Floats) -> tuple[int, int]:
    """The items lacking for the smallest meals: for the next two, and for all before a payday or the end."""
    items = get(observation, tables.at.items, OWN)
    meals = get(observation, tables.at.meals_left, OWN)
    return SMALLEST_MEAL * min(meals, 2) - items, SMALLEST_MEAL * meals - items


@rule
def choose_trip(tables: FoodsTables, observation: Floats, mask: Masks) -> int:
    at = tables.at
    soon, in_all = shortfalls(tables, observation)
    best = CYCLE
    most = -1e9
    for store in range(STORE_COUNT):
        cycles = get(observation, at.closest, store) > 0 and (soon <= BIKE_LOAD or not mask[DRIVE + store])
        fare = 0 if cycles else get(observation, at.fares, store)
        cheapest = 1e9
        for food in range(tables.foods):
            if get(observation, at.stock, store * tables.foods + food) > 0:
                cheapest = min(cheapest, tables.price[store, food])
        spare = get(observation, at.money, OWN) - fare - max(soon, 0) * (cheapest - RESERVE) - in_all * RESERVE
        value = get(observation, at.store_best, store) - DOLLAR_POINTS * fare if spare >= 0 else spare - 1000
        if (cycles or mask[DRIVE + store]) and value > most:
            best = CYCLE if cycles else DRIVE + store
            most = value
    return best


@rule
def choose_purchase(tables: FoodsTables, observation: Floats, mask: Masks) -> int:
    at = tables.at
    foods = tables.foods
    soon, in_all = shortfalls(tables, observation)
    best = GO_HOME
    most = -1e9
    for food in range(foods):
        price = max(get(observation, at.buy_card, BuyCard.PRICE * foods + food), 1)
        can_spare = get(observation, at.money, OWN) - price >= (in_all - 1) * RESERVE
        worth = get(observation, at.buy_card, BuyCard.POINTS * foods + food)
        worth += get(observation, at.buy_recipe, BuyRecipe.ANY * foods + food)
        worth += get(observation, at.buy_recipe, BuyRecipe.FINISHED_HERE * foods + food)
        value = worth - DOLLAR_POINTS * price - (0 if can_spare else 1000 * price)
        completes = get(observation, at.buy_recipe, BuyRecipe.LAST_CARD * foods + food) > 0
        is_worth_keeping = soon > -SMALLEST_MEAL and value > 0 and (completes or in_all > 0)
        if mask[tables.first_purchase + food] and (soon > 0 or is_worth_keeping) and value > most:
            best = tables.first_purchase + food
            most = value
    return best


@rule
def choose_dish(tables: FoodsTables, observation: Floats, mask: Masks) -> int:
    at = tables.at
    eaten = count_bits(get_bits(observation, at.meal_items, 0, LARGEST_MEAL))
    is_last_meal = get(observation, at.meals_left, OWN) == 1 and get(observation, at.days_left, 0) == 0
    best = SERVE
    most = -1e9
    for recipe in range(tables.recipes):
        leaves_a_meal = get(observation, at.items, OWN) - tables.size[recipe] >= SMALLEST_MEAL
        points = get(observation, at.cook_points, recipe)
        if mask[tables.first_recipe + recipe] and (eaten == 0 or leaves_a_meal or is_last_meal) and points > most:
            best = tables.first_recipe + recipe
            most = points
    if best != SERVE or (mask[SERVE] and not is_last_meal):
        return best
    for food in range(tables.foods):
        points = get(observation, at.eat_cards, EatCards.BEST_POINTS * tables.foods + food)
        kept_for = get(observation, at.eat_recipe, EatRecipe.HELD_RECIPE * tables.foods + food)
        kept_for += get(observation, at.eat_recipe, EatRecipe.NEXT_PORTION * tables.foods + food)
        value = points if is_last_meal else -points - kept_for
        if mask[tables.first_lone + food] and value > most and (points > 0 or not mask[SERVE]):
            best = tables.first_lone + food
            most = value
    return best
