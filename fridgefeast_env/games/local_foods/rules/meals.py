"""A meal, built a dish at a time. Cards leave the pantry as they are picked, and score when the meal is served."""

from ....engine.compiled import inline, rule
from ....engine.intrinsics import count_bits, lowest_bit, sharing_bits
from ....engine.record import NONE
from .state import (
    FAST_FOOD_POINTS,
    FAST_FOOD_PRICE,
    GROCERY,
    HUNGER_POINTS,
    LARGEST_MEAL,
    MARKET,
    STORE_COUNT,
    SUPER_CENTER,
    FoodsState,
)
from .tables import FoodsTables


@rule
def held(state: FoodsState, seat: int, food: int) -> int:
    return state.pantry[seat, MARKET, food] + state.pantry[seat, GROCERY, food] + state.pantry[seat, SUPER_CENTER, food]


@inline
def foods_by_best_card(state: FoodsState, seat: int) -> tuple[int, int, int]:
    """The sets of foods whose best card in the seat's pantry is the market's, the grocery's and the super center's."""
    market = sharing_bits(state.pantry[seat, MARKET], -1)
    grocery = sharing_bits(state.pantry[seat, GROCERY], -1) & ~market
    return market, grocery, sharing_bits(state.pantry[seat, SUPER_CENTER], -1) & ~market & ~grocery


@inline
def foods_held(state: FoodsState, seat: int) -> int:
    market, grocery, super_center = foods_by_best_card(state, seat)
    return market | grocery | super_center


@rule
def stores_held(state: FoodsState, seat: int, food: int) -> int:
    """The set of stores whose card for this food is in the seat's pantry."""
    stores = 0
    for store in range(STORE_COUNT):
        stores |= int(state.pantry[seat, store, food] > 0) << store
    return stores


@rule
def can_start(state: FoodsState, tables: FoodsTables, recipe: int) -> bool:
    ready = state.meal_items + tables.size[recipe] <= LARGEST_MEAL
    for need in range(tables.size[recipe]):
        ready &= held(state, state.player, tables.needs[recipe, need]) >= tables.nth_copy[recipe, need]
    return ready


@rule
def food_wanted(state: FoodsState, tables: FoodsTables) -> int:
    """The food that the dish in hand needs next, or NONE between dishes."""
    return state.dish_food if state.dish_recipe == NONE else tables.needs[state.dish_recipe, state.dish_items]


@rule
def use_card(state: FoodsState, tables: FoodsTables, store: int) -> None:
    food = food_wanted(state, tables)
    state.pantry[state.player, store, food] -= 1
    state.items[state.player] -= 1
    state.meal_items += 1
    state.dish_items += 1
    state.dish_points += tables.points[store, food]
    if state.dish_recipe == NONE or state.dish_items == tables.size[state.dish_recipe]:
        state.meal_points += state.dish_points * state.dish_items
        clear_dish(state)


@rule
def use_cards_without_choice(state: FoodsState, tables: FoodsTables) -> None:
    """Go on with the dish until it is finished, or the player holds its next food from several stores."""
    while food_wanted(state, tables) != NONE:
        stores = stores_held(state, state.player, food_wanted(state, tables))
        if count_bits(stores) != 1:
            return
        use_card(state, tables, lowest_bit(stores))


@rule
def clear_dish(state: FoodsState) -> None:
    state.dish_recipe = state.dish_food = NONE
    state.dish_items = state.dish_points = 0


@rule
def nothing_to_add(state: FoodsState) -> bool:
    return state.meal_items == LARGEST_MEAL or state.items[state.player] == 0


@rule
def serve(state: FoodsState) -> None:
    state.score[state.player] += state.meal_points
    state.points_served[state.player] += state.meal_points
    state.meal_items = state.meal_points = 0


@rule
def miss_meal(state: FoodsState) -> bool:
    """Eat fast food, or go hungry for lack of money. Return whether the player went hungry."""
    is_hungry = state.money[state.player] < FAST_FOOD_PRICE
    if is_hungry:
        state.score[state.player] += HUNGER_POINTS
    else:
        state.score[state.player] += FAST_FOOD_POINTS
        state.money[state.player] -= FAST_FOOD_PRICE
    state.meals_missed[state.player, int(is_hungry)] += 1
    return is_hungry
