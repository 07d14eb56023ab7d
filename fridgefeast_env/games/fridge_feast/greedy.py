"""The fixed yardstick. Strength figures are stated against it, so it never changes."""

import math

from ...engine.arrays import Floats, Masks
from ...engine.compiled import rule
from ...engine.values import get
from .observation.indices import PROSPECT_CARDS, CellAdvances, CellCard, ProspectCards
from .rules.state import CELLS, COOK_FIRST, EXCHANGE, PASS, SLOTS, USE_FRESH
from .rules.tables import FridgeTables

TIE = 1e-9


@rule
def greedy(tables: FridgeTables, observation: Floats, mask: Masks) -> int:
    if mask[USE_FRESH]:
        return USE_FRESH
    if mask[PASS]:
        return richest_recipe(tables, observation, mask)
    return best_card(tables, observation, mask)


@rule
def richest_recipe(tables: FridgeTables, observation: Floats, mask: Masks) -> int:
    best = PASS
    most = -1
    for slot in range(SLOTS):
        points = get(observation, tables.at.recipe_points, slot)
        if mask[COOK_FIRST + slot] and points > most:
            best = COOK_FIRST + slot
            most = points
    return best


@rule
def urgency(tables: FridgeTables, observation: Floats, slot: int) -> float:
    missing = max(get(observation, tables.at.prospect_cards, slot * PROSPECT_CARDS + ProspectCards.LACKING), 1)
    return 1 / (missing * math.sqrt(missing))


@rule
def best_card(tables: FridgeTables, observation: Floats, mask: Masks) -> int:
    at = tables.at
    urgencies = (urgency(tables, observation, 0), urgency(tables, observation, 1), urgency(tables, observation, 2))
    best = EXCHANGE
    most = 0.0
    for cell in range(CELLS):
        worth = 0.0
        spoiled = observation[at.cell_card.start + CellCard.SPOILED * CELLS + cell]
        for slot in range(SLOTS):
            lacking = observation[at.cell_advances.start + (CellAdvances.OWN_FIRST + slot) * CELLS + cell]
            worth += lacking * (get(observation, at.recipe_points, slot) - spoiled) * urgencies[slot]
        if worth * mask[cell] > most + TIE:
            best = cell
            most = worth
    return best
