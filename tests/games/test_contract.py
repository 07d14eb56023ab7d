import pytest

from fridgefeast_env.testing import check_game

SHARED = {"HasCards", "HasPositions", "HasWords", "HasPictures", "HasPage", "HasBalanceTables", "HasTasks"}


def test_the_shipped_games_keep_the_contract(name):
    checked = set(check_game(name, deals=1, num_players=2))
    assert checked >= SHARED
    assert ("HasSecrets" in checked) == (name == "fridge_feast")


@pytest.mark.slow
@pytest.mark.parametrize("cards", [None, "random:3"])
def test_they_keep_it_for_every_player_count_and_other_cards(name, cards):
    assert set(check_game(name, deals=2, seed=1, cards=cards)) >= SHARED
