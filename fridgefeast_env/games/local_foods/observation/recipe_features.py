"""The end of the observation: how near each recipe is, and what eating or buying each food would do about it."""

from typing import NamedTuple

from ....engine.arrays import Values
from ....engine.compiled import inline, rule
from ....engine.fields import Place
from ....engine.intrinsics import count_bits, lowest_bit
from ....engine.record import NONE, PLAYING
from ....engine.simd import clear_from
from ....engine.values import put, put_greater, put_large
from ..rules.meals import foods_by_best_card, held
from ..rules.state import GROCERY, MARKET, MAX_COPIES, STORE_COUNT, STORE_POINTS, SUPER_CENTER, FoodsState
from ..rules.tables import FoodsTables
from .indices import BuyCard, BuyRecipe, CookSizes, EatCards, EatRecipe


class Portion(NamedTuple):
    """A recipe's next portion: the one after those that the pantry already holds."""

    points: int  # of the cards held for it
    lacking: int  # how many cards it lacks
    lacking_foods: int  # the set of their foods


@rule
def write_prospects(state: FoodsState, tables: FoodsTables, seat: int, out: Values) -> None:
    at = tables.at
    market, grocery, super_center = foods_by_best_card(state, seat)
    pantry = market | grocery | super_center
    store = state.store if state.ending == PLAYING and state.player == seat else NONE
    clear_from(out, at.portions)
    write_foods(state, tables, seat, pantry, store, out)
    for recipe in range(tables.recipes):
        kinds = tables.kinds[recipe]
        size = tables.size[recipe]
        put(out, at.cook_sizes, CookSizes.CARDS * tables.recipes + recipe, size)
        if kinds & ~pantry and count_bits(kinds) == size:  # The usual case, which needs no counting of copies.
            points = STORE_POINTS[MARKET] * count_bits(kinds & market)
            points += STORE_POINTS[GROCERY] * count_bits(kinds & grocery)
            points += STORE_POINTS[SUPER_CENTER] * count_bits(kinds & super_center)
            portion = Portion(points, count_bits(kinds & ~pantry), kinds & ~pantry)
        else:
            portions = write_held_recipe(state, tables, seat, recipe, out)
            portion = next_portion(state, tables, seat, recipe, portions)
        write_next_portion(state, tables, recipe, portion, store, out)


@rule
def best_points(state: FoodsState, tables: FoodsTables, seat: int, food: int, copy: int) -> int:
    """The points of the seat's best card of a food, its second best for `copy` 2, and so on; 0 past its last."""
    points = cards = 0
    for store in range(STORE_COUNT):
        before = cards
        cards += state.pantry[seat, store, food]
        is_here = (before < copy) & (copy <= cards)
        points += tables.points[store, food] * is_here  # A branch here could not be predicted.
    return points


@inline
def write_foods(state: FoodsState, tables: FoodsTables, seat: int, pantry: int, store: int, out: Values) -> None:
    at = tables.at
    foods = tables.foods
    while pantry:
        food = lowest_bit(pantry)
        pantry &= pantry - 1
        put_large(out, at.eat_cards, EatCards.HELD * foods + food, held(state, seat, food))
        put(out, at.eat_cards, EatCards.BEST_POINTS * foods + food, best_points(state, tables, seat, food, 1))
    shown = state.showing[store] if store != NONE else 0
    while shown:
        food = lowest_bit(shown)
        shown &= shown - 1
        put(out, at.buy_card, BuyCard.PRICE * foods + food, tables.price[store, food])
        put(out, at.buy_card, BuyCard.POINTS * foods + food, tables.points[store, food])
        put(out, at.buy_card, BuyCard.STOCK * foods + food, state.stock[store, food])
        put_large(out, at.buy_card, BuyCard.HELD * foods + food, held(state, seat, food))


@inline
def put_greater_for(out: Values, place: Place, row_start: int, foods: int, value: int) -> None:
    while foods:
        put_greater(out, place, row_start + lowest_bit(foods), value)
        foods &= foods - 1


@rule
def write_held_recipe(state: FoodsState, tables: FoodsTables, seat: int, recipe: int, out: Values) -> int:
    """Return how many times over the seat holds the recipe."""
    at = tables.at
    size = tables.size[recipe]
    portions = STORE_COUNT * MAX_COPIES
    points = 0
    for need in range(size):
        food = tables.needs[recipe, need]
        portions = min(portions, held(state, seat, food) // tables.copies[recipe, need])
        points += best_points(state, tables, seat, food, tables.nth_copy[recipe, need]) * size
    if portions:
        put_large(out, at.portions, recipe, portions)
        put(out, at.cook_points, recipe, points)
        put_large(out, at.cook_sizes, CookSizes.PORTIONS * tables.recipes + recipe, portions)
        put_greater(out, at.best_recipe, 0, points)
        put_greater_for(out, at.eat_recipe, EatRecipe.HELD_RECIPE * tables.foods, tables.kinds[recipe], points)
    return portions


@rule
def next_portion(state: FoodsState, tables: FoodsTables, seat: int, recipe: int, portions: int) -> Portion:
    points = lacking = lacking_foods = 0
    for need in range(tables.size[recipe]):
        food = tables.needs[recipe, need]
        copy = portions * tables.copies[recipe, need] + tables.nth_copy[recipe, need]
        card = best_points(state, tables, seat, food, copy)
        points += card
        lacking += card == 0
        lacking_foods |= int(card == 0) << food
    return Portion(points, lacking, lacking_foods)


@inline
def write_next_portion(
    state: FoodsState, tables: FoodsTables, recipe: int, portion: Portion, store: int, out: Values
) -> None:
    at = tables.at
    size = tables.size[recipe]
    foods = tables.foods
    points, lacking, lacking_foods = portion
    put(out, at.lacking, recipe, lacking)
    if points:
        held_foods = tables.kinds[recipe] & ~lacking_foods
        put_greater_for(out, at.eat_recipe, EatRecipe.NEXT_PORTION * foods, held_foods, points * size // lacking)
    for other in range(STORE_COUNT):
        can_finish = lacking_foods & ~state.showing[other] == 0
        finished = (points + lacking * STORE_POINTS[other]) * size
        put_greater(out, at.store_best, other, finished if can_finish else 0)

    here = lacking_foods & state.showing[store] if store != NONE else 0
    if here:
        rest = STORE_POINTS[store if here == lacking_foods else SUPER_CENTER]  # what the other lacking cards may bring
        worth = (points + STORE_POINTS[store] + (lacking - 1) * rest) * size // lacking
        put_greater_for(out, at.buy_recipe, BuyRecipe.ANY * foods, here, worth)
        if here == lacking_foods:
            put_greater_for(out, at.buy_recipe, BuyRecipe.FINISHED_HERE * foods, here, worth)
            put_greater_for(out, at.buy_recipe, BuyRecipe.LAST_CARD * foods, here, worth if lacking == 1 else 0)
