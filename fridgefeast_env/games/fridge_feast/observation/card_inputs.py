"""Fridge Feast's positions as facts about cards. Trained networks rely on every feature and on their order."""

import numpy as np

from ....core.card_inputs import CardInputs, Reading, facts, flat, joined, part, rows
from ....engine.arrays import Floats, Ints
from ....engine.layout import Layout
from ....engine.record import MAX_SEATS
from ..cards.card_set import Cards
from ..rules.state import ACTIONS, CELLS, CHEF_POINTS, GOAL_COUNTS, SLOTS
from ..views.schema import Options
from .layout import parts

STANDARD_POINTS = 127 / 22  # the standard recipes' mean
NEEDS_READ = 4  # of a half-made choice
FULLEST = {own.name: own.shape for own in parts(MAX_SEATS, 1, 1, 1, NEEDS_READ)}

PLAIN_PARTS = (
    *("phase", "to_move", "first_player", "round", "cooked_this_round", "cooking", "choices", "has_secret"),
    *("last_round", "recipes_done", "sizes", "short_rows", "hand_size", "goal_progress", "recipe_counts"),
    *("prospect_cards", "prospect_flags"),
)
POINT_PARTS = ("score", "lead", "goal_points", "recipe_points")
CHEF_PARTS = ("chef_lead", "is_chef")
CELL_PARTS = ("cell_card", "cell_advances", "cell_completes", "cell_harms")

# Rows of the ingredients' features, and of the recipes'.
TOP_CARD, DISCARD, IN_DECK, IN_FRIDGE, FRESH = range(5)
SPOILED = FRESH + MAX_SEATS
RECIPE_DISCARD, COMPLETED = SLOTS, SLOTS + 1
ALWAYS = COMPLETED + MAX_SEATS


def point_unit(cards: Cards) -> float:
    """How many of this set's points are worth one of the standard set's. Spoiled cards keep it from nearing 0."""
    return max(sum(recipe.points for recipe in cards.recipes) / len(cards.recipes), 2) / STANDARD_POINTS


def card_inputs(cards: Cards, options: Options, layout: Layout) -> CardInputs:
    needs = cards.needs
    points = np.array([recipe.points for recipe in cards.recipes])
    unit = point_unit(cards)
    goal_facts, goal_recipes = _goals(cards, unit)
    ingredients = _ingredients(cards, layout, needs)
    goal_demand = goal_recipes.mean(axis=0) * options.goal_cards
    recipes = joined(
        rows(layout, "recipes"),
        rows(layout, "recipe_discard"),
        rows(layout, "completed", MAX_SEATS),
        facts([np.ones(len(points)), points / unit / 8, needs.sum(axis=1) / 4, goal_demand * 2]),
    )
    own_goal = part(layout, "goals", (1, len(goal_facts)))
    return CardInputs(
        table=_table(cards, options, layout, unit),
        lateness=_lateness(options, layout),
        ingredients=ingredients,
        recipes=recipes,
        goal=flat(own_goal),
        cells=joined(*(rows(layout, name) for name in CELL_PARTS)),
        holds=rows(layout, "fridge"),
        needs=needs.astype(np.float32),
        places=_places(len(recipes.columns)),
        slots=SLOTS,
        piles=_piles(len(ingredients.columns), options.num_players),
        goal_facts=goal_facts,
        goal_recipes=goal_recipes,
        fixed_actions=ACTIONS,
        cell_actions=np.eye(CELLS, ACTIONS, dtype=np.float32),
    )


def _table(cards: Cards, options: Options, layout: Layout, unit: float) -> Reading:
    def padded(name: str, factor: float = 1.0) -> Reading:
        return flat(part(layout, name, FULLEST[name], factor))

    return joined(
        *map(padded, PLAIN_PARTS),
        *(padded(name, 1 / unit) for name in POINT_PARTS),
        *(padded(name, options.creative_chef) for name in CHEF_PARTS),
        padded("near_recipes", 22 / len(cards.recipes)),
        facts([options.num_players == seats for seats in range(2, MAX_SEATS + 1)]),
        facts([1 / unit, options.creative_chef * CHEF_POINTS / unit / 8]),
        facts([len(cards.ingredients) / 16, cards.total / 48, len(cards.recipes) / 24]),
        facts([np.mean([len(recipe.needs) for recipe in cards.recipes]) - 3]),
    )


def _lateness(options: Options, layout: Layout) -> Reading:
    """From 0 with eight rounds to go, to 1 in the last."""
    rounds = part(layout, "round", (1,), 32 / 8)
    return rounds._replace(offsets=np.array([1 - options.max_rounds / 8], np.float32))


def _ingredients(cards: Cards, layout: Layout, needs: Ints) -> Reading:
    copies = np.array([card.copies for card in cards.ingredients])
    demand = np.mean(needs, axis=0) * cards.total / copies / 4
    return joined(
        *(rows(layout, name) for name in ("top_card", "discard", "in_deck", "in_fridge")),
        rows(layout, "fresh", MAX_SEATS),
        rows(layout, "spoiled", MAX_SEATS),
        facts([copies / 4, [card.condiment for card in cards.ingredients], demand]),
    )


def _places(features: int) -> Floats:
    """The three slots in reach, the discards, and the recipes that the observer has not seen."""
    places = np.eye(RECIPE_DISCARD + 2, features, dtype=np.float32)
    places[-1, :ALWAYS] = -1
    places[-1, ALWAYS] = 1
    return places


def _piles(features: int, seats: int) -> Floats:
    """Each seat's hand; the observer's with the fridge; and that with all the cards that are still to come."""
    piles = np.zeros((MAX_SEATS + 2, features), np.float32)
    for seat in range(seats):
        piles[seat, [FRESH + seat, SPOILED + seat]] = 1
    piles[-2:, [FRESH, SPOILED]] = 1
    piles[-2:, IN_FRIDGE] = 2  # These counts are observed at half their size.
    piles[-1, [DISCARD, IN_DECK]] = 2
    return piles


def _goals(cards: Cards, unit: float) -> tuple[Floats, Floats]:
    """A set without goals gets one that says nothing, so that no array is empty."""
    features = np.zeros((len(cards.goals) or 1, len(GOAL_COUNTS) + 3), np.float32)
    recipes = np.zeros((len(features), len(cards.recipes)), np.float32)
    for number, goal in enumerate(cards.goals):
        counted = [goal.count != "spoiled" and recipe.has_tag(goal.tag) for recipe in cards.recipes]
        is_cap = goal.at_most is not None
        bound = min(goal.at_most or goal.at_least or 0, 8)
        features[number] = np.array(
            [*(goal.count == kind for kind in GOAL_COUNTS), is_cap, bound / 4, np.mean(counted)]
        )
        recipes[number] = np.array(counted) * min(goal.points / unit / 4, 4) * (-1 if is_cap else 1)
    return features, recipes
