"""The fixed yardstick. Strength figures are stated against it, so it never changes."""

import math

from ...engine.compiled import Array, Tables, rule
from ...engine.layout import get
from .state import CELLS, COOK_FIRST, EXCHANGE, PASS, SLOTS, USE_FRESH

TIE = 1e-9


@rule
def greedy(tables: Tables, observation: Array, mask: Array) -> int:
    if mask[USE_FRESH]:
        return USE_FRESH
    if mask[PASS]:
        return richest_recipe(tables, observation, mask)
    return best_card(tables, observation, mask)


@rule
def richest_recipe(tables: Tables, observation: Array, mask: Array) -> int:
    best, most = PASS, -1
    for slot in range(SLOTS):
        points = get(observation, tables.at.recipe_points, slot)
        if mask[COOK_FIRST + slot] and points > most:
            best, most = COOK_FIRST + slot, points
    return best


@rule
def urgency(tables: Tables, observation: Array, slot: int) -> float:
    missing = max(get(observation, tables.at.prospect_cards, 4 * slot), 1)
    return 1 / (missing * math.sqrt(missing))


@rule
def best_card(tables: Tables, observation: Array, mask: Array) -> int:
    at = tables.at
    urgencies = (urgency(tables, observation, 0), urgency(tables, observation, 1), urgency(tables, observation, 2))
    best, most = EXCHANGE, 0.0
    for cell in range(CELLS):
        worth, spoiled = 0.0, observation[at.cell_card.start + cell]
        for slot in range(SLOTS):
            lacking = observation[at.cell_advances.start + slot * CELLS + cell]
            worth += lacking * (get(observation, at.recipe_points, slot) - spoiled) * urgencies[slot]
        if worth * mask[cell] > most + TIE:
            best, most = cell, worth
    return best
