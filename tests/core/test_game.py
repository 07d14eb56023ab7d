"""The `Game` API, for every game."""

import copy
import json
import pickle

import jsonschema
import numpy as np
import pytest

from fridgefeast_env import load_policy
from tests.helpers import first_illegal, playthrough, same


def test_a_seed_fixes_the_deal(module):
    assert module.new_game(seed=3).to_dict() == module.new_game(seed=3).to_dict() != module.new_game(seed=4).to_dict()
    assert module.new_game().to_dict() != module.new_game().to_dict()


def test_positions_clones_and_pickles_play_on_alike(name, module, seats):
    twins = []
    for move, game in enumerate(playthrough(name, 1, num_players=seats)):
        for twin in twins:
            twin.step(game.history.actions[-1])
            assert twin.to_dict() == game.to_dict()
        assert module.from_dict(json.loads(json.dumps(game.to_dict()))).to_dict() == game.to_dict()
        if move == 9:
            twins = [
                game.clone(),
                copy.deepcopy(game),
                pickle.loads(pickle.dumps(game)),
                module.from_dict(game.to_dict()),
            ]
    assert twins[0].events(0) == twins[2].events(0) == game.events(0)


def test_changing_the_secrets_changes_nothing_that_a_seat_gets(name, module, seats):
    for move, game in enumerate(playthrough(name, 2, num_players=seats, first_player="random")):
        seat = move % seats
        view, seen = game.view(seat), game.observe(seat)
        others = game.resample(seat, seed=move), module.from_view(json.loads(json.dumps(view)), seed=move)
        for other in others:
            assert other.view(seat) == view and same(other.observe(seat), seen)
        assert others[0].events(seat) == game.events(seat)
        # A resampled game owes nothing to the secrets of the game that it came from.
        assert others[0].resample(seat, seed=5).to_dict() == game.resample(seat, seed=5).to_dict()
    assert game.resample(0, seed=1).to_dict() != game.resample(0, seed=2).to_dict()


def test_the_observation_is_the_whole_view(name, module, seats):
    for game in playthrough(name, 3, num_players=seats):
        seen = game.observe(game.player)
        assert module.from_observation(seen, seed=0).view(game.player) == game.view(game.player)
        assert seen["observation"].dtype == np.float32 and seen["action_mask"].dtype == np.int8
        assert np.abs(seen["observation"]).max() <= 16


def test_the_observation_is_relative_to_the_seat(name, module):
    for game in playthrough(name, 4, num_players=3):
        position = game.to_dict()
        moved = {key: (position[key] + 1) % 3 for key in ("player", "first_player")}
        turned = position | moved | {"players": position["players"][-1:] + position["players"][:-1], "options": {}}
        assert same(module.from_dict(turned).observe(1), game.observe(0))


def test_views_follow_the_published_schema(name, module):
    validator = jsonschema.Draft202012Validator(module.new_game().rules.view_model.model_json_schema())
    for move, game in enumerate(playthrough(name, 5)):
        validator.validate(game.view(move % 2))
    assert not validator.is_valid({"game": name})


def test_looking_changes_nothing_and_a_waiting_seat_has_no_move(name):
    for game in playthrough(name, 6):
        before, waiting = game.to_dict(), 1 - game.player
        game.view(waiting)["players"].clear()
        for event in game.events(waiting)[-1:]:
            event.clear()
        assert not game.observe(waiting)["action_mask"].any() and game.view(waiting)["legal_actions"] == []
        assert game.to_dict() == before and all(game.events(waiting))


def test_every_legal_move_has_its_own_words(name):
    for game in playthrough(name, 7):
        assert len({game.describe(action) for action in game.legal_actions()}) == len(game.legal_actions())


def test_the_end(name):
    *_, game = playthrough(name, 8)
    assert game.is_over and game.end_reason and game.legal_actions() == [] and 0 in game.ranks()
    assert game.events(0)[-1]["scores"] == game.scores()
    with pytest.raises(ValueError, match="game is over"):
        game.step(0)
    with pytest.raises(ValueError, match="no action is legal"):
        load_policy("greedy", name).act(game.observe(0))


@pytest.mark.parametrize(
    "action", [-1, 999, 2**70, 1.0, "3", None, True, [0, 1], np.array([0, 1]), np.float32(2), "illegal"]
)
def test_a_bad_action_changes_nothing(module, action):
    game = module.new_game(seed=0)
    before = game.to_dict()
    with pytest.raises(ValueError, match=r"legal moves are \[|whole number"):
        game.step(first_illegal(game.observe(0)["action_mask"]) if str(action) == "illegal" else action)
    assert game.to_dict() == before and game.events(0) == []


@pytest.mark.parametrize("seat", [-1, 2, 0.0, "0", None, True])
def test_a_bad_seat_is_refused(module, seat):
    game = module.new_game()
    for method in (game.observe, game.view, game.events, game.resample):
        with pytest.raises(ValueError, match="seat must be"):
            method(seat)


def test_an_option_may_not_contradict_a_position(module):
    position = module.new_game(num_players=3, first_player=1).to_dict()
    assert module.from_dict(position, num_players=3, first_player=1).num_players == 3
    for options in ({"num_players": 2}, {"first_player": 0}):
        with pytest.raises(ValueError, match="contradicts"):
            module.from_dict(position, **options)
    with pytest.raises(ValueError, match="from the game 'chess'"):
        module.from_dict(position | {"game": "chess"})
    with pytest.raises(ValueError, match="newer than this release"):
        module.from_dict(position | {"format": 99})


def test_a_game_takes_under_a_kilobyte(module):
    assert module.new_game().record.nbytes < 1000
