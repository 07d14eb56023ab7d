"""The cards and options as the record that compiled code reads."""

import numpy as np

from ...engine.compiled import Tables
from ...engine.layout import places_dtype
from ...engine.record import TABLE_FIELDS, record_dtype
from .cards import Cards
from .parts import parts
from .schema import Options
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

TABLES = record_dtype(
    [
        *TABLE_FIELDS,
        ("max_rounds", np.int64),
        ("goal_cards", np.int64),
        ("creative_chef", np.int64),
        ("ingredients", np.int64),
        ("recipes", np.int64),
        ("goals", np.int64),
        ("longest", np.int64),  # the most needs of any recipe
        ("condiments", np.int64),  # a set of ingredients
        ("at", places_dtype(parts(2, 1, 1, 1, 1))),
        ("copies", np.int8, MAX_INGREDIENTS),
        ("points", np.int8, MAX_RECIPES),
        ("size", np.int8, MAX_RECIPES),
        ("needs", np.uint8, (MAX_RECIPES, MAX_NEEDS)),
        # The same again, for speed: a recipe's set of ingredients, and the needs that repeat one of them.
        ("kinds", np.uint32, 64),
        ("repeating", np.int64),  # the set of recipes that have such needs
        ("repeats", np.uint8, MAX_RECIPES),  # bit sets over a recipe's needs
        ("nth_copy", np.int8, (MAX_RECIPES, MAX_NEEDS)),  # 2 for a recipe's second egg
        ("goal_points", np.int8, MAX_GOALS),
        ("goal_counts", np.int8, MAX_GOALS),
        ("goal_least", np.int8, MAX_GOALS),
        ("goal_most", np.int8, MAX_GOALS),
        ("goal_recipes", np.int64, MAX_GOALS),  # the set of recipes with the goal's tag
    ]
)


def fill(tables: Tables, cards: Cards, options: Options) -> None:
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
        tables["points"][number], tables["size"][number] = recipe.points, len(recipe.needs)
        for need, name in enumerate(recipe.needs):
            ingredient, copy = cards.ingredient_names.number(name), recipe.needs[: need + 1].count(name)
            tables["needs"][number, need], tables["nth_copy"][number, need] = ingredient, copy
            tables["kinds"][number] |= 1 << ingredient
            tables["repeats"][number] |= (copy > 1) << need
            tables["repeating"] |= (copy > 1) << number
    tables["longest"] = tables["size"].max()

    for number, goal in enumerate(cards.goals):
        tables["goal_points"][number], tables["goal_counts"][number] = goal.points, GOAL_COUNTS.index(goal.count)
        tables["goal_least"][number] = goal.at_least or 0
        tables["goal_most"][number] = MAX_CARDS if goal.at_most is None else goal.at_most
        tables["goal_recipes"][number] = sum(r.has_tag(goal.tag) << bit for bit, r in enumerate(cards.recipes))

    losses = sorted(min(recipe.points - len(recipe.needs), 0) for recipe in cards.recipes)
    gains = sorted(recipe.points for recipe in cards.recipes)
    best_goal = max((goal.points for goal in cards.goals), default=0)
    tables["lowest_score"] = sum(losses[:RECIPES_TO_END])
    tables["highest_score"] = sum(gains[-RECIPES_TO_END:]) + CHEF_POINTS + best_goal
