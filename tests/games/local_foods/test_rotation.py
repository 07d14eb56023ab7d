"""`rotate_first_player`, wherever options go. `test_oracle.py` checks its rules move by move."""

import itertools
import json

import gymnasium
import numpy as np
import pytest

from fridgefeast_env import load_policy, local_foods_v0
from fridgefeast_env.core import replays
from fridgefeast_env.testing import check_game
from tests.helpers import playthrough, same

ROTATING = {"rotate_first_player": True}


@pytest.mark.parametrize(
    ("options", "days"),
    [
        ({}, ["01"] * 7),
        (ROTATING, ["01", "10", "10", "01", "01", "10", "10"]),
        (ROTATING | {"num_players": 4, "first_player": 2}, ["2301", "3012", "3012", "0123", "0123", "1230", "1230"]),
    ],
)
def test_the_next_seat_goes_first_after_each_restock(options, days):
    games = playthrough("local_foods", 0, greed=1, **options)
    turns = dict.fromkeys((game.to_dict()["day"], game.player) for game in games if not game.is_over)
    by_day = itertools.groupby(turns, key=lambda turn: turn[0])
    assert ["".join(str(seat) for _, seat in day) for _, day in by_day] == days


def test_positions_views_observations_and_replays_keep_the_order():
    options = ROTATING | {"num_players": 3, "first_player": 1}
    for move, game in enumerate(playthrough("local_foods", 1, **options)):
        if move % 23 == 0 or game.is_over:
            seat = move % 3
            view = game.view(seat)
            assert view["first_player"] == 1 and view["options"]["rotate_first_player"]
            assert local_foods_v0.from_dict(game.to_dict()).view(seat) == view
            assert local_foods_v0.from_view(view).view(seat) == view
            assert local_foods_v0.from_observation(game.observe(seat), **options).view(seat) == view
    *_, replayed = replays.read(json.loads(json.dumps(replays.record(game, []))))
    assert replayed.to_dict() == game.to_dict()
    days = {event["day"]: event["text"] for event in game.events(0) if event["type"] == "day"}
    assert days[2].endswith("Player 2 now goes first.") and days[3] == "Day 3 begins."


def test_it_keeps_the_contract():
    assert check_game("local_foods", deals=1, num_players=4, **ROTATING)


def test_it_changes_neither_the_deal_nor_the_layout_and_is_stored_only_when_on():
    plain = local_foods_v0.new_game(seed=3, rotate_first_player=False)
    rotating = local_foods_v0.new_game(seed=3, **ROTATING)
    assert same(plain.observe(0), rotating.observe(0)) and plain.rules.layout.digest == rotating.rules.layout.digest
    assert "rotate_first_player" not in plain.to_dict()["options"]
    assert rotating.to_dict() == plain.to_dict() | {"options": plain.to_dict()["options"] | ROTATING}


def test_games_with_and_without_it_do_not_mix():
    plain, rotating = local_foods_v0.new_game(seed=0), local_foods_v0.new_game(seed=0, **ROTATING)
    for mix in (
        lambda: local_foods_v0.simulator([plain, rotating]),
        lambda: local_foods_v0.from_dict(rotating.to_dict(), rotate_first_player=False),
        lambda: local_foods_v0.env().reset(options={"position": rotating.to_dict()}),
        lambda: local_foods_v0.env(**ROTATING).reset(options={"position": plain}),
        lambda: local_foods_v0.env(rotate_first_player="daily"),
    ):
        with pytest.raises(ValueError, match="rotate_first_player"):
            mix()


def test_a_single_seat_env_plays_it():
    env = gymnasium.make("fridgefeast_env:LocalFoods-v0", **ROTATING)
    observation, info = env.reset(seed=0, options={"seat": 1})
    layout, opens = local_foods_v0.layout(), {}
    for _ in range(4):
        parts = layout.split(observation)
        opens[int(parts["day"][0] * 8)] = bool(parts["first_player"][0])
        observation, *_, info = env.step(np.argmax(info["action_mask"]))
    assert opens == {1: False, 2: True, 3: True}


@pytest.mark.filterwarnings("error::UserWarning")
def test_search_plays_it_from_every_seat_and_day_with_no_warning():
    options = ROTATING | {"num_players": 3}
    master = load_policy("master", "local_foods", simulations=4, seed=0, **options)
    for game in itertools.islice(playthrough("local_foods", 2, **options), 0, None, 29):
        assert game.is_over or master.act(game.view(game.player)) in game.legal_actions()


def test_the_command_line_takes_it(cli):
    words = "balance", "--game", "local_foods", "--bot", "greedy", "--games", 20, "--seed", 0
    plain, rotating = cli(*words), cli(*words, "--option", "rotate_first_player=true")
    assert plain[0] == rotating[0] == 0 and plain[1] != rotating[1]
