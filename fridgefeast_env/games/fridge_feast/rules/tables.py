"""The cards and options as the record that compiled code reads."""

from typing import Annotated

import numpy as np

from ....engine.arrays import Record
from ....engine.fields import Grid, Int64, Row, record_dtype
from ....engine.record import Tables
from ..cards.card_set import Cards
from ..observation.layout import parts
from ..views.schema import Options
from .state import (
    CHEF_POINTS,
    GOAL_COUNTS,
    MAX_CARDS,
    MAX_GOALS,
    MAX_INGREDIENTS,
    MAX_NEEDS,
    MAX_RECIPES,
    RECIPES_TO_END,
)


class FridgeTables(Tables):
    """One ruleset's options and cards."""

    max_rounds: Int64
    goal_cards: Int64
    creative_chef: Int64
    ingredients: Int64
    recipes: Int64
    goals: Int64
    longest: Int64  # the most needs of any recipe
    condiments: Int64  # a set of ingredients
    copies: Annotated[Row, np.int8, MAX_INGREDIENTS]
    points: Annotated[Row, np.int8, MAX_RECIPES]
    size: Annotated[Row, np.int8, MAX_RECIPES]
    needs: Annotated[Grid, np.uint8, MAX_RECIPES, MAX_NEEDS]
    # The same again, for speed: a recipe's set of ingredients, and the needs that repeat one of them.
    kinds: Annotated[Row, np.uint32, 64]
    repeating: Int64  # the set of recipes that have such needs
    repeats: Annotated[Row, np.uint8, MAX_RECIPES]  # bit sets over a recipe's needs
    nth_copy: Annotated[Grid, np.int8, MAX_RECIPES, MAX_NEEDS]  # 2 for a recipe's second egg
    goal_points: Annotated[Row, np.int8, MAX_GOALS]
    goal_counts: Annotated[Row, np.int8, MAX_GOALS]
    goal_least: Annotated[Row, np.int8, MAX_GOALS]
    goal_most: Annotated[Row, np.int8, MAX_GOALS]
    goal_recipes: Annotated[Row, np.int64, MAX_GOALS]  # the set of recipes with the goal's tag


# Only the parts' names matter here, so any sizes will do.
TABLES = record_dtype(FridgeTables, parts(seats=2, ingredients=1, recipes=1, goals=1, longest=1))


def fill(tables: Record, cards: Cards, options: Options) -> None:
    """Write a `FridgeTables` record, or refuse cards that are too few for the options."""
    seats = options.num_players
    if len(cards.recipes) < 2 + seats:
        raise ValueError(f"recipes: too few cards to deal: {len(cards.recipes)}, and {seats} players need {2 + seats}")
    if options.goal_cards and len(cards.goals) < seats:
        raise ValueError(
            f"goals: too few cards to deal: {len(cards.goals)} for {seats} players; or set goal_cards=False"
        )
    for option in ("max_rounds", "goal_cards", "creative_chef"):
        tables[option] = getattr(options, option)

    for kind in ("ingredients", "recipes", "goals"):
        tables[kind] = len(getattr(cards, kind))
    for number, card in enumerate(cards.ingredients):
        tables["copies"][number] = card.copies
        tables["condiments"] |= card.condiment << number

    for number, recipe in enumerate(cards.recipes):
        tables["points"][number] = recipe.points
        tables["size"][number] = len(recipe.needs)
        for need, name in enumerate(recipe.needs):
            ingredient = cards.ingredient_names.number(name)
            copy = recipe.needs[: need + 1].count(name)
            tables["needs"][number, need] = ingredient
            tables["nth_copy"][number, need] = copy
            tables["kinds"][number] |= 1 << ingredient
            if copy > 1:
                tables["repeats"][number] |= 1 << need
                tables["repeating"] |= 1 << number
    tables["longest"] = tables["size"].max()

    for number, goal in enumerate(cards.goals):
        tables["goal_points"][number] = goal.points
        tables["goal_counts"][number] = GOAL_COUNTS.index(goal.count)
        tables["goal_least"][number] = goal.at_least or 0
        tables["goal_most"][number] = MAX_CARDS if goal.at_most is None else goal.at_most
        tables["goal_recipes"][number] = sum(r.has_tag(goal.tag) << bit for bit, r in enumerate(cards.recipes))

    losses = sorted(min(recipe.points - len(recipe.needs), 0) for recipe in cards.recipes)
    gains = sorted(recipe.points for recipe in cards.recipes)
    best_goal = max((goal.points for goal in cards.goals), default=0)
    tables["lowest_score"] = sum(losses[:RECIPES_TO_END])
    tables["highest_score"] = sum(gains[-RECIPES_TO_END:]) + CHEF_POINTS + best_goal
