"""The tuned writers against plain references, which work from a view."""

import itertools

import numpy as np
import pytest

from tests.games.fridge_feast.reference import Reference as FridgeReference
from tests.games.local_foods.reference import Reference as FoodsReference
from tests.helpers import playthrough

REFERENCES = {"fridge_feast": FridgeReference, "local_foods": FoodsReference}


def fridge_cards_at_the_limits():
    """As many of each card as a set may have, so that rows are wider than one store; needs repeat."""
    chance = np.random.default_rng(0)
    names = [f"food {number}" for number in range(32)]
    counts = ["recipes", "private", "public", "spoiled"]
    return {
        "ingredients": [{"name": name, "copies": 3, "condiment": n % 9 == 4} for n, name in enumerate(names)],
        "recipes": [
            {
                "name": f"dish {number}",
                "points": 1 + number % 9,
                "needs": sorted(chance.permutation(names[number % 30 :][:3] * 3)[: 2 + number % 7].tolist()),
                "tags": ["odd"] if number % 2 else ["even"],
            }
            for number in range(60)
        ],
        "goals": [
            {"name": f"goal {n}", "points": 3, "count": counts[n % 4], "at_most" if n % 3 else "at_least": 1 + n % 2}
            | ({"tag": "odd"} if n % 8 == 0 else {})
            for n in range(32)
        ],
    }


TABLES = {
    "fridge_feast": [
        {},
        {"cards": "food-truck", "goal_cards": False, "max_rounds": 12},
        {"cards": fridge_cards_at_the_limits()},
        {"cards": "random:1"},
    ],
    "local_foods": [
        {},
        {"cards": "harbour-town", "days": 15},
        {"cards": "random:1", "days": 3},
        {"cards": "random:2"},
        {"rotate_first_player": True, "days": 9},
    ],
}


def compare(game, seat, name):
    """Return which values were not 0."""
    layout = game.rules.layout
    found = layout.split(game.observe(seat))
    expected = REFERENCES[name](game.view(seat), game.rules.cards).parts()
    assert list(expected) == list(found)
    for part in layout.parts:
        assert (found[part.name] / part.scale).tolist() == np.array(expected[part.name]).tolist(), part.name
    return {part for part, values in found.items() if values.any()}


def compare_games(name, seeds, moves_apart):
    used = set()
    for options, seats, seed in itertools.product(TABLES[name], (2, 3, 4), seeds):
        played = playthrough(name, seed, num_players=seats, first_player="random", **options)
        for move, game in enumerate(played):
            if move % moves_apart == 0 or game.is_over:
                used |= compare(game, game.player, name) | compare(game, move % seats, name)
            if move % (7 * moves_apart) == 0 and not game.is_over:
                forfeited = game.clone()
                forfeited.forfeit()
                used |= compare(forfeited, game.player, name)
    return set(game.rules.layout.offsets) - used


@pytest.mark.filterwarnings("ignore::UserWarning")  # Some cards of the set at the limits are in no recipe.
class TestTheWriterAgreesWithTheReference:
    def test_at_some_moves(self, name):
        never_set = compare_games(name, [0], {"fridge_feast": 7, "local_foods": 37}[name])
        assert never_set <= {"cooking", "choices", "dish", "dish_food", "dish_recipe"}  # These are of rare moves.

    @pytest.mark.slow
    def test_at_many_moves(self, name):
        assert not compare_games(name, [1, 2], {"fridge_feast": 1, "local_foods": 5}[name])
