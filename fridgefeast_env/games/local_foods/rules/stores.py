"""Stocking the stores, and buying from them."""

from ....engine.chance import random_below, random_member
from ....engine.compiled import rule
from ....engine.intrinsics import count_bits, lowest_bit
from ....engine.record import NONE
from .state import DIE, MAX_COPIES, STORE_COUNT, STORE_SLOTS, FoodsState
from .tables import FoodsTables


@rule
def restock(state: FoodsState, tables: FoodsTables) -> None:
    for store in range(STORE_COUNT):
        for _ in range(STORE_SLOTS[store] - count_bits(state.showing[store])):
            food = random_member(state, tables.sells[store] & ~state.showing[store])
            state.showing[store] |= 1 << food
            state.stock[store, food] = 1 + random_below(state, DIE)


@rule
def foods_on_offer(state: FoodsState, tables: FoodsTables) -> int:
    """The set of foods that the shopper can pay for and carry."""
    store = state.store
    seat = state.player
    foods = 0
    shown = state.showing[store] if state.bike_room != 0 else 0
    while shown:
        food = lowest_bit(shown)
        shown &= shown - 1
        can_have = (tables.price[store, food] <= state.money[seat]) & (state.pantry[seat, store, food] < MAX_COPIES)
        foods |= int(can_have) << food
    return foods


@rule
def buy(state: FoodsState, tables: FoodsTables, food: int) -> None:
    store = state.store
    seat = state.player
    state.money[seat] -= tables.price[store, food]
    state.pantry[seat, store, food] += 1
    state.items[seat] += 1
    state.stock[store, food] -= 1
    if state.stock[store, food] == 0:
        state.showing[store] &= ~(1 << food)
    if state.bike_room != NONE:
        state.bike_room -= 1
    state.bought[store] += 1
