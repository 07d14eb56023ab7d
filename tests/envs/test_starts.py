"""The options of `reset`, in every env."""

import itertools
import json

import gymnasium
import numpy as np
import pytest

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from fridgefeast_env.bots.batch_driver import BatchDriver
from fridgefeast_env.bots.game_driver import GameDriver
from fridgefeast_env.engine.loops import FORFEIT_ACTION
from tests.envs.drivers import KINDS, Sb3, Single, Vector
from tests.helpers import first_legal, playthrough, same

every_kind = pytest.mark.parametrize("kind", KINDS)
OTHER_CARDS = {"fridge_feast": "food-truck", "local_foods": "harbour-town"}


def positions(name, seed=1, greed=0.7, **options):
    """Every position of one game. The last is over."""
    return [game.clone() for game in playthrough(name, seed, greed, **options)]


def late(name, **options):
    """A position in which points have been scored."""
    game = positions(name, **options)[-12]
    assert any(game.scores())
    return game


@every_kind
def test_a_position_is_a_game_a_mapping_or_a_file(kind, name, tmp_path):
    game = late(name, num_players=3, first_player=2)
    stored = game.to_dict()
    (tmp_path / "position.json").write_text(json.dumps(stored))
    envs = kind(name, num_players=3)
    for position in (game, stored, tmp_path / "position.json", str(tmp_path / "position.json")):
        assert (envs.reset(position=position) == game.observe(game.player)["observation"]).all()
        assert envs.get("seat") == [game.player] * envs.count
        assert all(own.to_dict() == stored for own in envs.get("game"))
        envs.step()
    assert game.to_dict() == stored
    envs.play(games=1)
    assert envs.get("game")[0].to_dict()["first_player"] == 0  # Later games are dealt as usual.


@every_kind
def test_only_the_points_scored_after_the_position_are_paid(kind, name):
    game = late(name)
    for seat in (0, 1):
        envs = kind(name, reward="score", reward_scale=0.5)
        envs.reset(position=game, seat=seat)
        assert envs.get("seat")[0] == seat
        total, ended, step = 0, {}, 0
        while 0 not in ended:
            rewards, ended = envs.step(step := step + 1)
            total += rewards[0]
        assert total == (ended[0] - game.scores()[seat]) / 2


def test_the_aec_env_starts_from_a_position(name, module):
    game = late(name, first_player=1)
    env = module.env(reward="score")
    env.reset(options={"position": game.to_dict()})
    assert env.agent_selection == f"player_{game.player}" and same(env.last()[0], game.observe(game.player))
    totals = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        seen, reward, done, _, _ = env.last()
        totals[agent] += reward
        env.step(None if done else first_legal(seen["action_mask"]))
    assert list(totals.values()) == np.subtract(env.game.scores(), game.scores()).tolist()


def test_the_aec_env_takes_a_first_player_and_has_no_seat(module):
    env = module.env(num_players=3)
    with pytest.warns(UserWarning, match="'seat' has no effect"):
        env.reset(seed=4, options={"first_player": 2, "seat": 1})
    assert env.agent_selection == "player_2"
    assert env.game.to_dict() == module.new_game(seed=4, num_players=3, first_player=2).to_dict()
    env.reset()
    assert env.agent_selection == "player_0"


@every_kind
def test_first_player_and_seat_hold_for_one_game(kind, name, module):
    envs = kind(name, num_players=3, seat=0)
    envs.reset(seed=0, first_player=2, seat=1)
    assert envs.get("seat") == [1] * envs.count
    assert all(module.from_dict(game.to_dict()).to_dict()["first_player"] == 2 for game in envs.get("game"))
    envs.reset()
    assert envs.get("seat") == [0] * envs.count and envs.get("game")[0].to_dict()["first_player"] == 0
    openers = set()
    for _ in range(20):
        envs.reset(first_player="random")
        openers.add(envs.get("game")[0].to_dict()["first_player"])
    assert openers == {0, 1, 2}


@pytest.mark.parametrize("kind", [Vector, Sb3])
def test_each_env_may_have_options_of_its_own(kind, name):
    games = positions(name)
    envs = kind(name)
    observations = envs.reset(seed=0, position=[games[9], games[20].to_dict(), None], seat=np.array([None, None, 1]))
    for row, game in enumerate([games[9], games[20]]):
        assert (observations[row] == game.observe(game.player)["observation"]).all()
    assert envs.get("seat")[2] == 1
    with pytest.raises(ValueError, match="position must be one value, or one for each of the 3 envs, not 2"):
        envs.reset(position=games[:2])
    with pytest.raises(ValueError, match="env 1: the position's game is over"):
        envs.reset(position=[games[0], games[-1], games[0]])


@every_kind
def test_options_that_do_not_fit_are_refused_and_the_game_goes_on(kind, name, module):
    other_game = local_foods_v0 if name == "fridge_feast" else fridge_feast_v0
    shorter = {"max_rounds": 9} if name == "fridge_feast" else {"days": 3}
    envs = kind(name)
    envs.reset(seed=0)
    before = envs.get("game")[0].to_dict()
    for game, cause in [
        (module.new_game(num_players=3), "num_players=3"),
        (module.new_game(**shorter), next(iter(shorter))),
        (module.new_game(cards=OTHER_CARDS[name]), "other cards"),
        (other_game.new_game(), other_game.new_game().rules.name),
        (positions(name)[-1], "is over"),
    ]:
        for position in (game, game.to_dict()):
            with pytest.raises(ValueError, match=cause):
                envs.reset(seed=1, position=position)
    for options, cause in [
        ({"position": 3}, "path or a mapping"),
        ({"position": "absent.json"}, "absent.json"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"first_player": 2}, "first_player"),
        ({"position": module.new_game(), "first_player": 1}, "contradicts the position"),
    ]:
        with pytest.raises(ValueError, match=cause):
            envs.reset(**options)
    assert envs.get("game")[0].to_dict() == before
    envs.step()


@every_kind
def test_an_env_with_other_cards_takes_its_own_positions(kind, name):
    game = positions(name, cards=OTHER_CARDS[name])[15]
    observations = kind(name, cards=OTHER_CARDS[name]).reset(position=game.to_dict())
    assert (observations == game.observe(game.player)["observation"]).all()


@every_kind
def test_an_option_with_no_effect_draws_a_warning(kind):
    with pytest.warns(UserWarning, match="'num_players' has no effect; this env takes position, first_player, seat"):
        kind("fridge_feast").reset(num_players=3)


@every_kind
def test_a_position_that_ends_before_the_learners_move_is_refused(kind, name):
    last = positions(name, greed=1)[-2]
    envs = kind(name, opponents=load_policy("greedy", name), seat=1 - last.player)
    envs.reset(seed=0)
    before = envs.get("game")[0].to_dict()
    with pytest.raises(ValueError, match="before the learner's first move"):
        envs.reset(position=last)
    if kind is Single:
        assert envs.get("game")[0].to_dict() == before
    else:
        with pytest.raises(gymnasium.error.ResetNeeded):
            envs.step()
    envs.reset(position=last, seat=last.player)
    envs.step()


def end_games_at_once(monkeypatch, ends):
    """Act as a game in which an opponent can end everything with its first move, whenever `ends` yields true."""

    def in_one(driver, play=GameDriver.let_bots_move):
        if next(ends):
            driver.game.forfeit()
        play(driver)

    def in_many(driver, rows, play=BatchDriver.let_bots_move):
        ending = rows[[next(ends) for _ in rows]]
        driver.step(ending, np.full(len(ending), FORFEIT_ACTION))
        play(driver, rows)

    monkeypatch.setattr(GameDriver, "let_bots_move", in_one)
    monkeypatch.setattr(BatchDriver, "let_bots_move", in_many)


@pytest.mark.parametrize("kind", [Single, Vector])
def test_a_deal_that_ends_before_the_learners_move_is_dealt_again(kind, monkeypatch):
    envs = kind("fridge_feast")
    with monkeypatch.context() as patch:
        end_games_at_once(patch, itertools.cycle([True, True, True, True, False]))
        envs.reset(seed=0)
    assert [game.mover for game in envs.get("game")] == envs.get("seat")
    assert not envs.step()[0].any()
    end_games_at_once(monkeypatch, itertools.repeat(True))
    with pytest.raises(ValueError, match="games in a row ended before the learner's first move"):
        envs.reset()
