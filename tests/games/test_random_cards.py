import hashlib
import json

import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_game
from tests.helpers import SAMPLES


def test_a_seeds_set_never_changes(name, module):
    sets = [module.random_cards(seed, same_layout) for seed in (*range(50), 2**40) for same_layout in (False, True)]
    released = json.loads((SAMPLES / "random-cards-v0.json").read_text())
    assert hashlib.sha256(json.dumps(sets).encode()).hexdigest() == released[name]


def test_every_set_is_legal_for_four_and_has_no_dead_card(module):
    for seed in range(120):
        assert module.new_game(cards=module.random_cards(seed), num_players=4).rules.cards.flaws() == []


def test_a_set_can_be_named_by_its_seed_and_is_playable(name, module):
    assert module.new_game(0, cards="random:7").to_dict() == module.new_game(0, cards=module.random_cards(7)).to_dict()
    shares = [evaluate("greedy", "random", 20, 0, game=name, cards=f"random:{seed}").win_share for seed in range(12)]
    assert min(shares) >= 0.5 and np.mean(shares) > 0.9


def test_same_layout_keeps_the_observation_and_the_actions(module, seats):
    standard = module.env(num_players=seats)
    for seed in range(10):
        env = module.env(num_players=seats, cards=module.random_cards(seed, same_layout=True))
        assert env.observation_spaces == standard.observation_spaces and env.action_spaces == standard.action_spaces


def test_the_sets_cover_what_people_design():
    sets = [fridge_feast_v0.random_cards(seed) for seed in range(300)]
    kinds = [len(cards["ingredients"]) for cards in sets]
    recipes = [recipe for cards in sets for recipe in cards["recipes"]]
    assert min(kinds) <= 6 and max(kinds) >= 30
    assert {len(recipe["needs"]) for recipe in recipes} == set(range(1, 9))
    assert any(len(set(recipe["needs"])) < len(recipe["needs"]) for recipe in recipes)
    assert {1, 100} <= {recipe["points"] for recipe in recipes}
    assert any(np.ptp([card["copies"] for card in cards["ingredients"]]) > 8 for cards in sets)


@pytest.mark.parametrize("cards", ["random", "random:", "random:-1", "random:1.5", "random:" + "9" * 5000])
def test_a_bad_seed_is_refused(name, cards):
    with pytest.raises(ValueError, match="named by its seed"):
        load_game(name).new_game(cards=cards)
    with pytest.raises(ValueError, match="seed must be"):
        load_game(name).random_cards(cards)
