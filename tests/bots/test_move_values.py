"""`move_values`, from Python and from the server."""

import numpy as np
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.server import create_app
from tests.helpers import playthrough


def test_a_view_a_row_and_a_batch_agree_by_seed_and_no_secret_counts():
    bot = load_policy("strong")
    games = [fridge_feast_v0.new_game(seed) for seed in range(2)]
    seen = games[1].observe(0)
    values = bot.move_values(seen, seed=7, worlds=4)
    assert (np.isnan(values) == (seen["action_mask"] == 0)).all() and np.nanmax(np.abs(values)) <= 1
    for same in (games[1].view(0), games[1].resample(0, seed=1).observe(0)):
        np.testing.assert_array_equal(load_policy("master").move_values(same, seed=7, worlds=4), values)
    batch = fridge_feast_v0.simulator(games).observe()
    np.testing.assert_array_equal(bot.move_values(batch, seed=7, worlds=4)[1], values)
    assert not np.array_equal(bot.move_values(seen, seed=8, worlds=4), values, equal_nan=True)


def test_a_games_last_move_is_worth_its_result(name):
    """In the worlds that fit, the other seat's goal may differ, so the game is one that is not close."""
    before = [game.clone() for game in playthrough(name, 0, greed=0.5)][-2:]
    mover = before[0].player
    values = load_policy("strong", name).move_values(before[0].observe(mover), seed=0, worlds=8)
    margin = before[1].scores()[mover] - before[1].scores()[1 - mover]
    assert abs(margin) > 8 and np.nanmax(values) == np.sign(margin)


def test_the_server_gives_them_on_request():
    client = TestClient(create_app(policy=["strong", "greedy"], only_cards=True))
    game = fridge_feast_v0.new_game(0)
    body = {"view": game.view(0), "seed": 3, "move_values": True}
    moves = client.post("/v1/act", json=body).json()["moves"]
    values = load_policy("strong").move_values(game.observe(0), seed=3)
    assert [move["value"] for move in moves] == pytest.approx(values[game.legal_actions()])
    assert "has no value" in client.post("/v1/act", json=body | {"policy": "greedy"}).text
