"""`fridgefeast balance`, and the card set `party` as it sees it."""

import json
import tomllib

import pytest
import tomli_w

from tests.helpers import ROOT


@pytest.mark.parametrize("cards", [(), ("--cards", "party")])
def test_balance_plays_any_cards_with_one_bot(cli, cards):
    assert json.loads(cli("balance", *cards, "--games", 8, "--seed", 0, "--json")[1])["bot"] == "strong"


def test_against_lists_only_what_changed_by_more_than_chance(cli, tmp_path):
    def changes(cards):
        words = "balance", "--cards", cards, "--against", "standard", "--bot", "greedy", "--games", 1000, "--seed", 0
        found = json.loads(cli(*words, "--json")[1])["against"]["changes"]
        return {row["name"]: row for row in found if "recipe" in row["table"]}, found, cli(*words)[1]

    cli("cards", "--out", tmp_path / "same.toml")
    cards = tomllib.loads((tmp_path / "same.toml").read_text())
    _, found, text = changes(tmp_path / "same.toml")
    assert found == [] and "nothing changed by more than chance" in text
    cheap = cards["recipes"][-1]
    cheap["needs"] = cheap["needs"][:2]
    (tmp_path / "cheap.toml").write_text(tomli_w.dumps(cards))
    recipes, _, text = changes(tmp_path / "cheap.toml")
    row = recipes[cheap["name"]]
    assert 0 < row["interval"][0] < row["change"] == pytest.approx(row["value"] - row["against"])
    assert cheap["name"] in text.partition("these changed by more than chance")[2]


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_games_end_on_the_fifth_recipe_and_every_card_is_live(cli, players):
    words = "balance", "--cards", "party", "--players", players, "--games", 5000, "--seed", 2026, "--json"
    report = json.loads(cli(*words, "--bot", "strong-v2")[1])
    tables = report["tables"]
    published = next(
        row for row in (ROOT / "docs/results.md").read_text().splitlines() if row.startswith(f"| {players} | 9")
    )
    shares = [100 * seat["value"] for seat in tables["Win share by place in the turn order"].values()]
    assert shares == pytest.approx(list(map(float, published.split("|")[3].strip(" %").split(","))), abs=1.3)
    assert not report["flags"] and tables["How games end"]["recipes"]["low"] >= 0.95
    for title in ("Share of games in which each recipe is cooked", "How often each goal is met"):
        assert all(row["low"] > 0.05 and row["high"] < 0.95 for row in tables[title].values())
    for seat in tables["Win share by place in the turn order"].values():
        assert 1 / players - 0.04 < seat["low"] < seat["high"] < 1 / players + 0.04
