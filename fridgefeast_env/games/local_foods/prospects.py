"""The end of the observation: how near each recipe is, and what eating or buying each food would do about it."""

from ...engine.compiled import Array, State, Tables, inline, rule
from ...engine.intrinsics import count_bits, lowest_bit
from ...engine.layout import clear_from, put, put_greater
from ...engine.record import NONE, PLAYING
from .meals import foods_by_best_card, held
from .state import MAX_COPIES, STORE_COUNT, STORE_POINTS, SUPER_CENTER

# A recipe's next portion: the points of the cards held for it, how many it lacks, and the set of their foods.
Portion = tuple[int, int, int]


@rule
def write_prospects(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, (market, grocery, super_center) = tables.at, foods_by_best_card(state, seat)
    pantry = market | grocery | super_center
    store = state.store if state.ending == PLAYING and state.player == seat else NONE
    clear_from(out, at.portions)
    write_foods(state, tables, seat, pantry, store, out)
    for recipe in range(tables.recipes):
        kinds, size = tables.kinds[recipe], tables.size[recipe]
        put(out, at.cook_sizes, recipe, size)
        if kinds & ~pantry and count_bits(kinds) == size:  # The usual case, which needs no counting of copies.
            points = STORE_POINTS[0] * count_bits(kinds & market) + STORE_POINTS[1] * count_bits(kinds & grocery)
            points += STORE_POINTS[2] * count_bits(kinds & super_center)
            portion = points, count_bits(kinds & ~pantry), kinds & ~pantry
        else:
            portion = next_portion(state, tables, seat, recipe, write_held_recipe(state, tables, seat, recipe, out))
        write_next_portion(state, tables, recipe, portion, store, out)


@rule
def best_points(state: State, tables: Tables, seat: int, food: int, copy: int) -> int:
    """The points of the seat's best card of a food, its second best for `copy` 2, and so on; 0 past its last."""
    points = cards = 0
    for store in range(STORE_COUNT):
        before, cards = cards, cards + state.pantry[seat, store, food]
        points += tables.points[store, food] * ((before < copy) & (copy <= cards))
    return points


@inline
def write_foods(state: State, tables: Tables, seat: int, pantry: int, store: int, out: Array) -> None:
    at, foods = tables.at, tables.foods
    while pantry:
        food, pantry = lowest_bit(pantry), pantry & (pantry - 1)
        put(out, at.eat_cards, food, held(state, seat, food))
        put(out, at.eat_cards, foods + food, best_points(state, tables, seat, food, 1))
    shown = state.showing[store] if store != NONE else 0
    while shown:
        food, shown = lowest_bit(shown), shown & (shown - 1)
        put(out, at.buy_card, food, tables.price[store, food])
        put(out, at.buy_card, foods + food, tables.points[store, food])
        put(out, at.buy_card, 2 * foods + food, state.stock[store, food])
        put(out, at.buy_card, 3 * foods + food, held(state, seat, food))


@inline
def put_greater_for(out: Array, place: Array, row_start: int, foods: int, value: int) -> None:
    while foods:
        put_greater(out, place, row_start + lowest_bit(foods), value)
        foods &= foods - 1


@rule
def write_held_recipe(state: State, tables: Tables, seat: int, recipe: int, out: Array) -> int:
    """Return how many times over the seat holds the recipe."""
    at, size = tables.at, tables.size[recipe]
    portions, points = STORE_COUNT * MAX_COPIES, 0
    for need in range(size):
        food = tables.needs[recipe, need]
        portions = min(portions, held(state, seat, food) // tables.copies[recipe, need])
        points += best_points(state, tables, seat, food, tables.nth_copy[recipe, need]) * size
    if portions:
        put(out, at.portions, recipe, portions)
        put(out, at.cook_points, recipe, points)
        put(out, at.cook_sizes, tables.recipes + recipe, portions)
        put_greater(out, at.best_recipe, 0, points)
        put_greater_for(out, at.eat_recipe, 0, tables.kinds[recipe], points)
    return portions


@rule
def next_portion(state: State, tables: Tables, seat: int, recipe: int, portions: int) -> Portion:
    points = lacking = lacking_foods = 0
    for need in range(tables.size[recipe]):
        food, copy = tables.needs[recipe, need], portions * tables.copies[recipe, need] + tables.nth_copy[recipe, need]
        card = best_points(state, tables, seat, food, copy)
        points += card
        lacking += card == 0
        lacking_foods |= int(card == 0) << food
    return points, lacking, lacking_foods


@inline
def write_next_portion(state: State, tables: Tables, recipe: int, portion: Portion, store: int, out: Array) -> None:
    at, size, foods, (points, lacking, lacking_foods) = tables.at, tables.size[recipe], tables.foods, portion
    put(out, at.lacking, recipe, lacking)
    if points:
        put_greater_for(out, at.eat_recipe, foods, tables.kinds[recipe] & ~lacking_foods, points * size // lacking)
    for other in range(STORE_COUNT):
        can_finish = lacking_foods & ~state.showing[other] == 0
        put_greater(out, at.store_best, other, can_finish * (points + lacking * STORE_POINTS[other]) * size)

    here = lacking_foods & state.showing[store] if store != NONE else 0
    if here:
        rest = STORE_POINTS[store if here == lacking_foods else SUPER_CENTER]  # what the other lacking cards may bring
        worth = (points + STORE_POINTS[store] + (lacking - 1) * rest) * size // lacking
        put_greater_for(out, at.buy_recipe, 0, here, worth)
        if here == lacking_foods:
            put_greater_for(out, at.buy_recipe, foods, here, worth)
            put_greater_for(out, at.buy_recipe, 2 * foods, here, worth * (lacking == 1))
