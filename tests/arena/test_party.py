"""The card set `party`, as `fridgefeast balance` sees it."""

import json

import pytest


@pytest.mark.parametrize(("cards", "bot"), [((), "greedy"), (("--cards", "party"), "strong")])
def test_balance_plays_a_designers_cards_with_strong(cli, cards, bot):
    assert json.loads(cli("balance", *cards, "--games", 8, "--seed", 0, "--json")[1])["bot"].startswith(bot)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_games_end_on_the_fifth_recipe_and_every_card_is_live(cli, players):
    words = "balance", "--cards", "party", "--players", players, "--games", 500, "--seed", 0, "--json"
    report = json.loads(cli(*words)[1])
    tables = report["tables"]
    assert not report["flags"] and tables["How games end"]["recipes"]["high"] >= 0.95
    for title in ("Share of games in which each recipe is cooked", "How often each goal is met"):
        assert all(0.05 < row["value"] < 0.95 for row in tables[title].values())
    for seat in tables["Win share by place in the turn order"].values():
        assert seat["low"] < 1 / players + 0.04 and seat["high"] > 1 / players - 0.04
