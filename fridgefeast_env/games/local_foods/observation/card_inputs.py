"""Local Foods' positions as facts about cards. Trained networks rely on every feature and on their order.

The houses are the cells, each of which offers what its closest store sells. The observer's house is its goal.
"""

from typing import NamedTuple

import numpy as np

from ....core.card_inputs import CardInputs, Reading, facts, flat, joined, part, rows
from ....engine.arrays import Doubles, Floats, Ints
from ....engine.layout import Layout
from ....engine.record import MAX_SEATS
from ..cards.card_set import Cards, by_store
from ..rules.state import FIXED_ACTIONS, MAX_DAYS, STORE_COUNT, STORE_POINTS, STORE_SLOTS, WEEK
from ..views.schema import Options
from .layout import parts

FULLEST = {own.name: own.shape for own in parts(MAX_SEATS, 1, 1, 1)}
TABLE_PARTS = (
    *("phase", "to_move", "first_player", "hungry_morning", "store", "bike_room", "meal_items", "meal_points", "dish"),
    *("money", "hungry_days", "lead", "items", "meals_left", "own_items", "days_left", "restock_next", "fares"),
    *("closest", "best_recipe", "store_best"),
)
FOOD_PARTS = ("dish_food", "eat_cards", "eat_recipe", "buy_card", "buy_recipe")
SEATS_READ = 2  # of the pantries and houses: the observer's, and the next seat's

# Rows of the foods' features, and of the recipes'.
STOCK, PANTRY = 0, STORE_COUNT
IN_HAND, COOK_POINTS, ALWAYS = range(3)


class Supply(NamedTuple):
    """What the stores sell. Each array is (stores, foods), and 0 where a store lacks the food."""

    prices: Ints
    chances: Doubles  # that the food is on the shelves


def card_inputs(cards: Cards, options: Options, layout: Layout) -> CardInputs:
    needs = np.array([[recipe.needs.count(name) for name in cards.food_names] for recipe in cards.recipes])
    supply = _supply(cards)
    foods = _foods(cards, layout, needs, supply)
    recipes = _recipes(layout, needs, supply)
    closest = np.array([house.closest for house in cards.houses])
    house_facts = _house_facts(cards, needs, supply)

    counts = [len(cards.houses), len(cards.recipes), len(cards.foods), len(cards.foods)]
    by_action = np.eye(FIXED_ACTIONS + sum(counts), dtype=np.float32)[FIXED_ACTIONS:]
    live, cook, eat, buy = np.split(by_action, np.cumsum(counts)[:-1])
    return CardInputs(
        table=_table(cards, options, layout, needs, supply),
        lateness=_lateness(options, layout),
        ingredients=foods,
        recipes=recipes,
        goal=flat(rows(layout, "house", 1)),
        cells=joined(rows(layout, "house", SEATS_READ), facts(house_facts.T)),
        holds=facts(supply.chances[closest].T / 4),
        needs=needs.astype(np.float32),
        places=np.eye(ALWAYS + 1, len(recipes.columns), dtype=np.float32),
        slots=ALWAYS,
        piles=_piles(len(foods.columns)),
        goal_facts=house_facts,
        goal_recipes=_shares(needs, supply.chances)[closest].astype(np.float32),
        fixed_actions=FIXED_ACTIONS,
        cell_actions=live,
        card_actions=(eat + buy, cook),
    )


def _supply(cards: Cards) -> Supply:
    prices = np.array([[offer.price if offer else 0 for offer in by_store(food)] for food in cards.foods]).T
    is_sold = prices > 0
    return Supply(prices, is_sold * np.array(STORE_SLOTS)[:, None] / is_sold.sum(axis=1, keepdims=True))


def _shares(needs: Ints, by_food: Doubles) -> Doubles:
    """From (rows, foods) to (rows, recipes): the mean over each recipe's cards."""
    return by_food @ needs.T / needs.sum(axis=1)


def _store_worth(needs: Ints, supply: Supply) -> Doubles:
    """For each store, the points that its best recipe may be expected to bring from one visit."""
    sizes = needs.sum(axis=1)
    return (_shares(needs, supply.chances) ** 2 * sizes**2).max(axis=1) * STORE_POINTS / 32


def _mean_prices(supply: Supply) -> Doubles:
    return supply.prices.sum(axis=1) / (supply.prices > 0).sum(axis=1)


def _table(cards: Cards, options: Options, layout: Layout, needs: Ints, supply: Supply) -> Reading:
    days_to_go = part(layout, "day", (1,), -8 / WEEK)._replace(offsets=np.array([options.days / WEEK], np.float32))
    return joined(
        *(flat(part(layout, name, FULLEST[name])) for name in TABLE_PARTS),
        days_to_go,
        part(layout, "money", (1,), 8),  # The last few dollars decide whether a meal is missed.
        facts([options.num_players == seats for seats in range(2, MAX_SEATS + 1)]),
        facts([options.days / MAX_DAYS, options.rotate_first_player]),
        facts([len(cards.foods) / 24, len(cards.recipes) / 16, needs.sum(axis=1).mean() - 3]),
        facts([*_mean_prices(supply) / 2, *_store_worth(needs, supply)]),
    )


def _lateness(options: Options, layout: Layout) -> Reading:
    """1 on the last day, and 0 on the day before."""
    return part(layout, "day", (1,), 8)._replace(offsets=np.array([1 - options.days], np.float32))


def _foods(cards: Cards, layout: Layout, needs: Ints, supply: Supply) -> Reading:
    sizes = needs.sum(axis=1)
    demand = sizes @ needs / 8
    longest = (sizes[:, None] * (needs > 0)).max(axis=0) / 4
    return joined(
        rows(layout, "stock"),
        rows(layout, "pantry", SEATS_READ),
        *(rows(layout, name) for name in FOOD_PARTS),
        facts([*supply.chances, *supply.prices / 4, [food.instant for food in cards.foods], demand, longest]),
    )


def _recipes(layout: Layout, needs: Ints, supply: Supply) -> Reading:
    sizes = needs.sum(axis=1)
    best_cards = ((supply.prices > 0) * np.array(STORE_POINTS)[:, None]).max(axis=0)
    most_points = needs @ best_cards * sizes / 32
    return joined(
        rows(layout, "dish_recipe"),
        rows(layout, "cook_points"),
        facts([np.ones(len(sizes)), sizes - 3, most_points]),
        rows(layout, "portions"),
        rows(layout, "lacking"),
    )


def _house_facts(cards: Cards, needs: Ints, supply: Supply) -> Floats:
    """(houses, features)"""
    fares = np.array([by_store(house) for house in cards.houses])
    closest = fares.argmin(axis=1)
    worth = _store_worth(needs, supply)
    fare_to_best = fares[:, worth.argmax()]
    features = np.column_stack([fares / 4, np.eye(STORE_COUNT)[closest], worth[closest], fare_to_best / 4])
    return features.clip(0, 6).astype(np.float32)


def _piles(features: int) -> Floats:
    """The observer's pantry with each store's stock; without any; and the next seat's pantry."""
    piles = np.zeros((STORE_COUNT + SEATS_READ, features), np.float32)
    piles[:-1, PANTRY : PANTRY + STORE_COUNT] = 2  # Pantries are observed at half their size, and stock at a quarter.
    piles[-1, PANTRY + STORE_COUNT : PANTRY + 2 * STORE_COUNT] = 2
    for store in range(STORE_COUNT):
        piles[store, STOCK + store] = 4
    return piles
