"""The course of a turn and a day. `docs/local-foods.md` marks which rules are rulings."""

from ....engine.arrays import Masks
from ....engine.compiled import rule
from ....engine.intrinsics import lowest_bit
from ....engine.record import MAX_SEATS, NONE, PLAYING, choose_first_player, end_game, seat_after
from .meals import (
    can_start,
    clear_dish,
    food_wanted,
    foods_held,
    miss_meal,
    nothing_to_add,
    serve,
    stores_held,
    use_card,
    use_cards_without_choice,
)
from .state import (
    ALL_OUT,
    BIKE_LOAD,
    CYCLE,
    DRIVE,
    FIRST_MEAL,
    FIXED_ACTIONS,
    GO_HOME,
    HOUSE,
    HUNGRY_DAYS_TO_LOSE,
    LAST_DAY,
    MAX_FOODS,
    SECOND_MEAL,
    SERVE,
    SHOP,
    SMALLEST_MEAL,
    STAY_HOME,
    STORE_COUNT,
    TRAVEL,
    USE_CARD,
    WEEK,
    WEEKLY_MONEY,
    FoodsState,
)
from .stores import buy, foods_on_offer, restock
from .tables import FoodsTables
from .turn_order import opener


@rule
def clear_table(state: FoodsState) -> None:
    """Empty every place, leaving only the generator."""
    state.day = 1
    state.phase = HOUSE
    state.hungry_morning = 0
    state.ending = PLAYING
    state.forfeiter = NONE
    state.store = state.bike_room = NONE
    state.meal_items = state.meal_points = 0
    state.recipes_cooked = 0
    clear_dish(state)
    for way in range(CYCLE + 1):
        state.trips[way] = 0
    for seat in range(MAX_SEATS):
        state.house[seat] = NONE
        state.score[seat] = state.out[seat] = state.hungry_days[seat] = state.money[seat] = state.items[seat] = 0
        state.meals_missed[seat, 0] = state.meals_missed[seat, 1] = state.points_served[seat] = 0
    for store in range(STORE_COUNT):
        state.showing[store] = state.bought[store] = 0
        for food in range(MAX_FOODS):
            state.stock[store, food] = 0
            for seat in range(MAX_SEATS):
                state.pantry[seat, store, food] = 0


@rule
def deal(state: FoodsState, tables: FoodsTables) -> None:
    clear_table(state)
    pay_wages(state, tables)
    restock(state, tables)
    choose_first_player(state, tables)


@rule
def write_mask(state: FoodsState, tables: FoodsTables, mask: Masks) -> None:
    seat = state.player
    for action in range(len(mask)):
        mask[action] = 0
    if state.phase == HOUSE:
        for house in range(tables.houses):
            mask[FIXED_ACTIONS + house] = 1
        for other in range(tables.seats):
            if state.house[other] != NONE:
                mask[FIXED_ACTIONS + state.house[other]] = 0
    elif state.phase == TRAVEL:
        mask[STAY_HOME] = mask[CYCLE] = 1
        for store in range(STORE_COUNT):
            mask[DRIVE + store] = tables.fare[state.house[seat], store] <= state.money[seat]
    elif state.phase == SHOP:
        mask[GO_HOME] = 1
        allow(mask, tables.first_purchase, foods_on_offer(state, tables))
    elif food_wanted(state, tables) != NONE:
        for store in range(STORE_COUNT):
            mask[USE_CARD + store] = stores_held(state, seat, food_wanted(state, tables)) >> store & 1
    else:
        mask[SERVE] = state.meal_items >= SMALLEST_MEAL
        foods = foods_held(state, seat)
        for recipe in range(tables.recipes):
            if tables.kinds[recipe] & ~foods == 0:
                mask[tables.first_recipe + recipe] = can_start(state, tables, recipe)
        allow(mask, tables.first_lone, foods)


@rule
def allow(mask: Masks, first_action: int, foods: int) -> None:
    while foods:
        mask[first_action + lowest_bit(foods)] = 1
        foods &= foods - 1


@rule
def play(state: FoodsState, tables: FoodsTables, action: int) -> None:
    if state.phase == HOUSE:
        state.house[state.player] = action - FIXED_ACTIONS
        state.hungry_morning = 1  # The first day has one meal, so that one decides whether it is a hungry day.
        state.phase = TRAVEL
    elif state.phase in (TRAVEL, SHOP):
        if go_shopping(state, tables, action):
            return
        state.store = state.bike_room = NONE
        state.phase = SECOND_MEAL
        if state.items[state.player] < SMALLEST_MEAL:
            end_turn(state, tables, miss_meal(state))
    elif build_meal(state, tables, action):
        serve(state)
        if state.phase == FIRST_MEAL:
            state.phase = TRAVEL
        else:
            end_turn(state, tables, False)


@rule
def go_shopping(state: FoodsState, tables: FoodsTables, action: int) -> bool:
    """Travel, buy or go home. Return whether the player is in a store with something left to buy."""
    seat = state.player
    if state.phase == TRAVEL:
        state.trips[action] += 1
    if action in (STAY_HOME, GO_HOME):
        return False
    if action == CYCLE:
        state.store = tables.closest[state.house[seat]]
        state.bike_room = BIKE_LOAD
    elif state.phase == TRAVEL:
        state.store = action - DRIVE
        state.money[seat] -= tables.fare[state.house[seat], state.store]
    else:
        buy(state, tables, action - tables.first_purchase)
    state.phase = SHOP
    return foods_on_offer(state, tables) != 0


@rule
def build_meal(state: FoodsState, tables: FoodsTables, action: int) -> bool:
    """Take one step of a meal. Return whether the meal is complete."""
    if action == SERVE:
        return True
    if action >= tables.first_lone:
        state.dish_food = action - tables.first_lone
    elif action >= tables.first_recipe:
        state.dish_recipe = action - tables.first_recipe
        state.recipes_cooked |= 1 << state.dish_recipe
    else:
        use_card(state, tables, action - USE_CARD)
    use_cards_without_choice(state, tables)
    return nothing_to_add(state)


@rule
def end_turn(state: FoodsState, tables: FoodsTables, went_hungry: bool) -> None:
    seat = state.player
    state.hungry_days[seat] = state.hungry_days[seat] + 1 if went_hungry and state.hungry_morning else 0
    state.out[seat] = state.hungry_days[seat] >= HUNGRY_DAYS_TO_LOSE
    state.hungry_morning = 0
    state.phase = HOUSE
    while True:
        state.player = seat_after(tables, state.player, 1)
        if state.player == opener(state, tables):
            end_day(state, tables)
        if state.ending != PLAYING:
            return
        if not state.out[state.player]:
            break
    if state.day > 1:
        state.phase = FIRST_MEAL
        if state.items[state.player] < SMALLEST_MEAL:
            state.hungry_morning = miss_meal(state)
            state.phase = TRAVEL


@rule
def end_day(state: FoodsState, tables: FoodsTables) -> None:
    still_in = 0
    for seat in range(tables.seats):
        still_in += not state.out[seat]
    if still_in == 0:
        end_game(state, ALL_OUT)
    elif state.day >= tables.days:
        end_game(state, LAST_DAY)
    else:
        state.day += 1
        state.player = opener(state, tables)
        if state.day % WEEK == 1:
            pay_wages(state, tables)
        if state.day % 2 == 0:
            restock(state, tables)


@rule
def pay_wages(state: FoodsState, tables: FoodsTables) -> None:
    for seat in range(tables.seats):
        if not state.out[seat]:
            state.money[seat] += WEEKLY_MONEY
