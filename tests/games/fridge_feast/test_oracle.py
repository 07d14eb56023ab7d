import random
import tomllib
from collections import Counter

import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from tests.games.fridge_feast.oracle import Oracle
from tests.helpers import ROOT

STANDARD = ROOT / "fridgefeast_env/games/fridge_feast/cards/standard.toml"
OTHER_SIZES = ROOT / "configs/cards/food-truck.toml"


def compare(games, path, **options):
    """Play games in both, comparing everything at every move. Return the rare things that happened."""
    cards, seen = tomllib.loads(path.read_text()), set()
    copies = Counter({card["name"]: card["copies"] for card in cards["ingredients"]})
    greedy = load_policy("greedy", cards=path, **options)
    for seed in range(games):
        game, chance = fridge_feast_v0.new_game(seed=seed, cards=greedy.rules.cards, **options), random.Random(seed)
        oracle, greed = Oracle(game.to_dict(), cards), (0, 0.6, 0.9, 1)[seed % 4]
        while not game.is_over:
            seen_now = game.observe(game.player)
            assert seen_now["action_mask"].nonzero()[0].tolist() == oracle.legal()
            action = chance.choice(oracle.legal())
            if chance.random() < greed:
                action = oracle.greedy()
                assert greedy.act(seen_now) == action
            game.step(action)
            oracle.step(action)
            position = game.to_dict()
            assert position == oracle.position()
            assert game.scores() == oracle.scores()
            piles = [player[key] for player in position["players"] for key in ("fresh", "spoiled", "spoiled_used")]
            piles += [[card["name"] for card in row if card] for row in position["fridge"]]
            piles += [position["ingredient_deck"], position["ingredient_discard"]]
            assert Counter(card for pile in piles for card in pile) == copies
        assert fridge_feast_v0.from_dict(position).to_dict() == position  # which counts the recipes too
        seen |= oracle.seen
    return seen


@pytest.mark.slow
def test_the_engine_agrees_with_the_oracle_at_every_move(seats):
    seen = compare(700, STANDARD, num_players=seats, first_player="random")
    assert seen >= {
        "rot",
        "choice",
        "recipes",
        "bare_fridge",
        "ingredient reshuffle",
        "ingredient dry",
        "recipe reshuffle",
    }
    assert seats < 4 or seen >= {"round_limit", "recipe dry"}


@pytest.mark.parametrize("options", [{"goal_cards": False}, {"creative_chef": False, "max_rounds": 12}])
def test_it_agrees_under_other_options(options):
    assert "choice" in compare(60, STANDARD, num_players=3, **options)


def test_it_agrees_on_cards_of_other_sizes(seats):
    assert compare(60, OTHER_SIZES, num_players=seats) >= {"choice", "recipes"}
