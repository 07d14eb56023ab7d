"""The parts of the observation, in order. Seats are counted clockwise from the observer, who is 0."""

from ....engine.layout import Part
from ....engine.turn import turn_parts
from ..rules.state import (
    BEST_MEAL,
    BIKE_LOAD,
    DIE,
    ENDINGS,
    FIXED_ACTIONS,
    HUNGRY_DAYS_TO_LOSE,
    LARGEST_MEAL,
    MAX_COPIES,
    MAX_DAYS,
    MAX_FOODS,
    MAX_MONEY,
    MAX_NEEDS,
    MAX_PRICE,
    MAX_SCORE,
    PHASES,
    STORE_COUNT,
    WEEK,
)
from .indices import BuyCard, BuyRecipe, CookSizes, Dish, EatCards, EatRecipe

ITEM_STEPS = 12
MAX_ITEMS = STORE_COUNT * MAX_FOODS * MAX_COPIES
MAX_HELD = STORE_COUNT * MAX_COPIES


def parts(seats: int, foods: int, recipes: int, houses: int) -> list[Part]:
    """A recipe's next portion is the one after those that the observer's pantry already holds."""
    first_lone = FIXED_ACTIONS + houses + recipes
    cook = range(first_lone - recipes, first_lone)
    eat = range(first_lone, first_lone + foods)
    buy = range(eat.stop, eat.stop + foods)
    # Play adds to what a hand-written position starts with.
    money = 2 * MAX_MONEY
    score = 2 * MAX_SCORE
    return [
        # The position.
        Part("phase", (len(PHASES),), "house, first meal, travel, shop or second meal; all 0 once the game is over"),
        *turn_parts(seats, ENDINGS),
        Part("day", (1,), "the day, from 1", 1 / 8, MAX_DAYS),
        Part("hungry_morning", (1,), "the mover is past its first meal, and has eaten nothing today"),
        Part("store", (STORE_COUNT,), "where the mover is shopping: market, grocery or super center"),
        Part("bike_room", (BIKE_LOAD,), "the mover is cycling, with room for at least 1 to 6 more items"),
        Part("meal_items", (LARGEST_MEAL,), "the meal in hand has at least 1 to 7 items"),
        Part("meal_points", (1,), "the points of its finished dishes", 1 / 32, BEST_MEAL, -LARGEST_MEAL),
        Part("dish_recipe", (recipes,), "the recipe that waits for a choice of card"),
        Part("dish_food", (foods,), "the food whose card is to be chosen, for that recipe or as a lone item"),
        Part("dish", (len(Dish),), "that recipe's cards so far, and the sum of their points", 1 / 8, 5 * MAX_NEEDS),
        Part("house", (seats, houses), "each seat's house"),
        Part("stock", (STORE_COUNT, foods), "each store's stock", 1 / 4, DIE),
        Part("pantry", (seats, STORE_COUNT, foods), "each seat's cards, by store", 1 / 2, MAX_COPIES),
        Part("money", (seats,), "each seat's dollars", 1 / 32, money),
        Part("score", (seats,), "each seat's points", 1 / 256, score, -score),
        Part("hungry_days", (seats,), "each seat's hungry days in a row; 3 is out", 1 / 2, HUNGRY_DAYS_TO_LOSE),
        # What follows from it.
        Part("lead", (seats,), "each seat's points less the best of the others'", 1 / 64, 2 * score, -2 * score),
        Part("items", (seats,), "the cards in each pantry", 1 / 8, MAX_ITEMS),
        Part(
            "meals_left",
            (seats,),
            "the meals that each seat has yet to finish before a payday or the end",
            1 / 4,
            2 * WEEK,
        ),
        Part("own_items", (ITEM_STEPS,), "the observer's pantry has at least 1 to 12 cards"),
        Part("days_left", (WEEK,), "at least 1 to 7 days follow this one"),
        Part("restock_next", (1,), "tomorrow is an even day"),
        Part("fares", (STORE_COUNT,), "the observer's fares", 1 / 4, MAX_PRICE),
        Part("closest", (STORE_COUNT,), "the observer's closest store"),
        Part("portions", (recipes,), "how many times over the observer holds each recipe", 1, MAX_HELD),
        Part("lacking", (recipes,), "the cards lacking for each recipe's next portion", 1 / 2, MAX_NEEDS),
        Part("best_recipe", (1,), "the most that one recipe from the observer's pantry would score", 1 / 32, BEST_MEAL),
        Part(
            "store_best",
            (STORE_COUNT,),
            "the best next portion that each store has all the lacking foods for",
            1 / 32,
            BEST_MEAL,
        ),
        # One column for each recipe, lone food or purchase.
        Part(
            "cook_points",
            (recipes,),
            "what the recipe would score from the best cards held",
            1 / 32,
            BEST_MEAL,
            actions=cook,
        ),
        Part(
            "cook_sizes",
            (len(CookSizes), recipes),
            "its number of cards, and how many times over it is held",
            1 / 2,
            MAX_HELD,
            actions=cook,
            large_row=CookSizes.PORTIONS,
        ),
        Part(
            "eat_cards",
            (len(EatCards), foods),
            "the cards held of the food, and the points of the best",
            1 / 2,
            MAX_HELD,
            low=-1,
            actions=eat,
            large_row=EatCards.HELD,
        ),
        Part(
            "eat_recipe",
            (len(EatRecipe), foods),
            "the most that a held recipe with this food would score; and of the next portions for which the food is "
            "held, the most points that their held cards bring for each card lacking",
            1 / 32,
            BEST_MEAL,
            actions=eat,
        ),
        Part(
            "buy_card",
            (len(BuyCard), foods),
            "in the store being visited: the food's price, points and stock, and the cards of it already held",
            1 / 2,
            MAX_HELD,
            low=-1,
            actions=buy,
            large_row=BuyCard.HELD,
        ),
        Part(
            "buy_recipe",
            (len(BuyRecipe), foods),
            "of the next portions that lack the food, the most points for each card lacking: among all; "
            "among those that this store can finish; and among those that lack nothing else",
            1 / 32,
            BEST_MEAL,
            actions=buy,
        ),
    ]
