import random
import tomllib

import pytest

from fridgefeast_env import load_policy, local_foods_v0
from tests.games.local_foods.oracle import Oracle
from tests.helpers import ROOT

STANDARD = ROOT / "fridgefeast_env/games/local_foods/cards/standard.toml"
OTHER = ROOT / "configs/cards/harbour-town.toml"


def compare(games, path, **options):
    cards, seen = tomllib.loads(path.read_text()), set()
    greedy = load_policy("greedy", "local_foods", cards=path, **options)
    for seed in range(games):
        game, chance = local_foods_v0.new_game(seed=seed, cards=greedy.rules.cards, **options), random.Random(seed)
        oracle, greed = Oracle(game.to_dict(), cards), (0, 0.5, 0.9)[seed % 3]
        while not game.is_over:
            legal = oracle.legal()
            assert game.legal_actions() == legal
            action = greedy.act(game.observe(game.player)) if chance.random() < greed else chance.choice(legal)
            game.step(action)
            oracle.step(action)
            assert game.to_dict() == oracle.position()
        assert game.ranks() == oracle.ranks()
        if seed < 10:
            for seat, score in enumerate(game.scores()):
                assert sum(event.get("points", 0) for event in game.events(0) if event["seat"] == seat) == score
        seen |= oracle.seen
    return seen


@pytest.fixture
def dear_cards(tmp_path):
    path = tmp_path / "dear.toml"
    path.write_text(OTHER.read_text().replace("price = ", "price = 1"))
    return path


@pytest.mark.slow
@pytest.mark.parametrize("days", [7, 28])
def test_the_engine_agrees_with_the_oracle_at_every_move(seats, days):
    seen = compare(700 // days, STANDARD, num_players=seats, days=days, first_player="random")
    assert seen >= {"choice", "fast food", "hunger", "last_day"}
    assert days == 7 or "skipped" in seen


def test_it_agrees_when_the_first_player_rotates(seats, dear_cards):
    options = {"num_players": seats, "first_player": "random", "rotate_first_player": True}
    assert "last_day" in compare(2, STANDARD, days=9, **options)
    assert compare(6, dear_cards, **options) >= {"skipped", "all_out"}


def test_it_agrees_on_other_cards():
    assert compare(30, OTHER, days=14) >= {"choice", "skipped"}


def test_it_agrees_when_nobody_can_afford_to_eat(dear_cards):
    assert "all_out" in compare(30, dear_cards)
