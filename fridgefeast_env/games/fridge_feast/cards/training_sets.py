"""The cards and options that a network for any cards learns from: random sets, some of them taken to an extreme."""

import numpy as np

from ....core.contract import Json
from ....core.stable_random import training_seed
from ..rules.state import MAX_NEEDS
from .random_sets import random_cards

OPTION_OFF_CHANCE = 0.12
FEW_KINDS_CHANCE = 0.12
RARE_CHANCE = 0.035  # of each of the other extremes


def training_options(generator: np.random.Generator) -> Json:
    cards = random_cards(training_seed(generator), same_layout=False)
    if generator.random() < FEW_KINDS_CHANCE:
        _merge_kinds(cards, int(generator.choice([1, 1, 2, 2, 3, 4, 5])))
    for change in (_flatten_points, _make_one_dominant, _lengthen_recipes, _make_one_scarce):
        if generator.random() < RARE_CHANCE:
            change(cards, generator)
    switches = {name: bool(generator.random() >= OPTION_OFF_CHANCE) for name in ("goal_cards", "creative_chef")}
    return {"cards": cards, **switches}


def _merge_kinds(cards: Json, kinds: int) -> None:
    kept = cards["ingredients"][:kinds]
    merged = {card["name"]: kept[number % len(kept)] for number, card in enumerate(cards["ingredients"])}
    for card in cards["ingredients"][kinds:]:
        merged[card["name"]]["copies"] += card["copies"]
    cards["ingredients"] = kept
    for recipe in cards["recipes"]:
        recipe["needs"] = [merged[need]["name"] for need in recipe["needs"]]


def _flatten_points(cards: Json, generator: np.random.Generator) -> None:
    points = int(generator.choice([0, 1, 1, 5, 20, 100]))
    for recipe in cards["recipes"]:
        recipe["points"] = points


def _make_one_dominant(cards: Json, generator: np.random.Generator) -> None:
    recipe = cards["recipes"][0]
    recipe["points"] = min(100, max(recipe["points"], 4) * int(generator.integers(3, 12)))


def _lengthen_recipes(cards: Json, generator: np.random.Generator) -> None:
    deck = [card["name"] for card in cards["ingredients"] for _ in range(card["copies"])]
    for recipe in cards["recipes"]:
        recipe["needs"] = generator.choice(deck, generator.integers(5, MAX_NEEDS + 1), replace=False).tolist()


def _make_one_scarce(cards: Json, generator: np.random.Generator) -> None:
    """One kind gives all its copies but one to another, so that some recipes are hard or impossible to cook."""
    giver, taker = (cards["ingredients"][number] for number in generator.integers(len(cards["ingredients"]), size=2))
    spare = giver["copies"] - 1
    giver["copies"] -= spare
    taker["copies"] += spare
