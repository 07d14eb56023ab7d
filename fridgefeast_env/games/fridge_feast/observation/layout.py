"""The parts of the observation, in order. Seats are counted clockwise from the observer, who is 0."""

from ....engine.layout import Part
from ....engine.turn import turn_parts
from ..rules.state import CELLS, CHEF_POINTS, ENDINGS, MAX_CARDS, MAX_NEEDS, PHASES, RECIPES_TO_END, SIDE, SLOTS
from .indices import (
    CellAdvances,
    CellCard,
    CellCompletes,
    CellHarms,
    Choice,
    GoalPoints,
    GoalProgress,
    Near,
    ProspectCards,
    ProspectFlag,
    Secret,
    ShortRow,
    Size,
)

MAX_ROUNDS = 1000
MAX_POINTS = 100


def parts(seats: int, ingredients: int, recipes: int, goals: int, longest: int) -> list[Part]:
    """A prospect is a recipe in a seat's reach: the observer's three, then each other seat's two public ones."""
    prospects = SLOTS + 2 * (seats - 1)
    best = recipes * MAX_POINTS + CHEF_POINTS + MAX_POINTS
    cells = range(CELLS)
    return [
        # The position.
        Part("phase", (len(PHASES),), "act, cook or choose; all 0 unless the observer is to move"),
        *turn_parts(seats, ENDINGS),
        Part("round", (1,), "the round, from 1", 1 / 32, MAX_ROUNDS),
        Part("cooked_this_round", (1,), "someone has cooked in this round"),
        Part("cooking", (SLOTS,), "while choosing: the first public, second public or private recipe"),
        Part(
            "choices",
            (len(Choice), longest),
            "while choosing: the needs settled with a fresh card, and with a spoiled one",
        ),
        Part("has_secret", (len(Secret), seats), "who holds a private recipe, and who a goal"),
        Part("recipes", (SLOTS, recipes), "the first public, second public and own private recipe"),
        Part("goals", (seats, goals), "the observer's goal; the others' once the game is scored"),
        Part("recipe_discard", (recipes,), "the recipe discard pile"),
        Part("completed", (seats, recipes), "the recipes in each score pile"),
        Part("completed_privately", (recipes,), "which of those were private recipes"),
        Part("top_card", (ingredients,), "the top card of the ingredient deck"),
        Part("discard", (ingredients,), "cards in the ingredient discard pile", 1 / 2, MAX_CARDS),
        Part("fresh", (seats, ingredients), "fresh cards in front of each seat", 1, MAX_CARDS),
        Part("spoiled", (seats, ingredients), "spoiled cards in front of each seat", 1, MAX_CARDS),
        Part("spoiled_used", (seats, ingredients), "spoiled cards in each score pile", 1 / 2, MAX_CARDS),
        # What follows from it.
        Part("in_deck", (ingredients,), "cards in the ingredient deck", 1 / 2, MAX_CARDS),
        Part("in_fridge", (ingredients,), "cards in the fridge", 1 / 2, CELLS),
        Part("last_round", (1,), "someone has completed five recipes"),
        Part("recipes_done", (seats, RECIPES_TO_END), "each seat has completed at least 1, 2, 3, 4, 5 recipes"),
        Part(
            "sizes",
            (len(Size),),
            "cards in the ingredient deck, its discards, the recipe deck, the fridge",
            1 / 16,
            MAX_CARDS,
        ),
        Part("short_rows", (len(ShortRow),), "fridge rows with two cards, and with three", 1 / 2, SIDE),
        Part("score", (seats,), "each seat's score", 1 / 16, best, -MAX_CARDS),
        Part(
            "lead",
            (seats,),
            "each seat's score less the best of the others'",
            1 / 8,
            best + MAX_CARDS,
            -best - MAX_CARDS,
        ),
        Part(
            "chef_lead", (seats,), "spoiled cards used, less the most of any other seat", 1 / 2, MAX_CARDS, -MAX_CARDS
        ),
        Part("is_chef", (seats,), "that lead is above 0"),
        Part("hand_size", (seats,), "cards in front of each seat", 1 / 4, MAX_CARDS),
        Part(
            "near_recipes",
            (seats, len(Near)),
            "unseen recipes for which a seat lacks at most 0, 1, 2 cards",
            1 / 4,
            recipes,
        ),
        Part(
            "goal_progress",
            (len(GoalProgress),),
            "the own goal's count, the shortfall, and the room under its cap",
            1 / 2,
            MAX_CARDS,
        ),
        Part(
            "goal_points",
            (len(GoalPoints),),
            "the own goal's points, and those points if it is met now",
            1 / 4,
            MAX_POINTS,
        ),
        Part("recipe_points", (SLOTS,), "the points of the three recipes in reach", 1 / 4, MAX_POINTS),
        Part("recipe_counts", (SLOTS,), "cooking it would add to the own goal's count of recipes"),
        Part(
            "prospect_cards",
            (prospects, len(ProspectCards)),
            "for the observer's three recipes, then each other seat's two public ones: cards lacking; those of them "
            "that are not in the fridge; those that are there once; and needs that only a spoiled card could meet",
            1 / 2,
            MAX_NEEDS,
        ),
        Part(
            "prospect_flags",
            (prospects, len(ProspectFlag)),
            "for the same: it lacks 0, 1, 2 cards; it lacks the deck's top card; one take could harm a card it lacks",
        ),
        # The fridge, one column for each cell.
        Part("fridge", (ingredients, CELLS), "the cells that hold each ingredient", actions=cells),
        Part(
            "cell_card",
            (len(CellCard), CELLS),
            "the card is: spoiled; a condiment; the fridge's only one of its kind; of a kind that the observer holds; "
            "in a row of two; in a row of three; beside a lone card that would rot; open to harm from one take",
            actions=cells,
        ),
        Part(
            "cell_advances",
            (len(CellAdvances), CELLS),
            "the card is lacking for: the observer's three recipes; the next seat's two public ones; any later seat's",
            actions=cells,
        ),
        Part(
            "cell_completes",
            (len(CellCompletes), CELLS),
            "it is the last card lacking for a recipe of: the observer; the next seat; any later seat",
            actions=cells,
        ),
        Part(
            "cell_harms",
            (len(CellHarms), CELLS),
            "taking it would: spoil a card that the observer lacks; rot one; spoil one that a rival lacks; rot one",
            actions=cells,
        ),
    ]
