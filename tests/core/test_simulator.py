"""The simulator and `worlds`, through public names."""

import copy
import pickle

import numpy as np
import pytest

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from tests.helpers import first_illegal, first_legal, playthrough, same


def row_of(seen, row):
    return {key: values[row] for key, values in seen.items()}


def midgame(name, moves=15, **options):
    return next(game for move, game in enumerate(playthrough(name, 1, **options)) if move == moves)


def test_it_plays_as_its_games_do_and_a_finished_game_ignores_its_action(name, module, seats):
    games = [module.new_game(seed, num_players=seats, first_player=seed % seats) for seed in range(3)]
    before = games[0].to_dict()
    sim, bot = module.simulator(games), load_policy("random", name, num_players=seats, seed=0)
    sim.step(first_legal(sim.observe()["action_mask"]))
    assert games[0].to_dict() == before
    sim = module.simulator(games)
    while not sim.is_over.all():
        assert sim.player.tolist() == [game.player for game in games]
        assert sim.is_over.tolist() == [game.is_over for game in games]
        seen = sim.observe()
        assert all(same(row_of(seen, row), game.observe(game.player)) for row, game in enumerate(games))
        assert not sim.rewards("win")[~sim.is_over].any()
        actions = np.where(sim.is_over, -5, bot.act(seen))
        sim.step(actions)
        for game, action in zip(games, actions, strict=True):
            if not game.is_over:
                game.step(action)
    assert sim.rewards("score").tolist() == sim.scores().tolist() == [game.scores() for game in games]
    assert ((sim.rewards("win") > 0) <= (np.array([game.ranks() for game in games]) == 0)).all()
    assert sim.rewards("win").any() and sim.rewards("margin").sum(axis=1) == pytest.approx(0, abs=1e-3)
    assert [sim.game(row).scores() for row in range(3)] == [game.scores() for game in games]


def test_seats_views_and_the_joined_state(name, module):
    game = midgame(name, num_players=3)
    sim = module.simulator([game, game])
    assert same(row_of(sim.observe(2), 1), game.observe(2)) and same(row_of(sim.observe([0, 1]), 1), game.observe(1))
    assert (sim.state()[0] == np.concatenate([game.observe(seat)["observation"] for seat in range(3)])).all()


def test_selections_copies_and_games_are_apart_from_their_source(module):
    sim = module.simulator([module.new_game(0), module.new_game(1)])
    before = sim.state()
    others = sim.select([1, 1, 0]), sim.select([True, False]), copy.copy(sim), pickle.loads(pickle.dumps(sim))
    assert (others[0].state() == before[[1, 1, 0]]).all() and list(map(len, others)) == [3, 1, 2, 2]
    for other in others:
        other.step(first_legal(other.observe()["action_mask"]))
    sim.game(0).step(sim.game(0).legal_actions()[0])
    assert (sim.state() == before).all()
    nothing = sim.select([])
    nothing.step([])
    assert len(nothing.resample(0)) == 0 and nothing.rewards().shape == (0, 2)


def test_bad_input_is_refused_and_changes_nothing(module):
    game = module.new_game(0)
    sim = module.simulator([game, game])
    before, masks = sim.state(), sim.observe()["action_mask"]
    other = (local_foods_v0 if module is fridge_feast_v0 else fridge_feast_v0).new_game()
    for call, cause in [
        (lambda: sim.step([first_legal(masks[0]), first_illegal(masks[1])]), "illegal in game 1"),
        (lambda: sim.step([first_legal(masks[0]), -1]), "illegal in game 1"),
        (lambda: sim.step([0.0, 1.0]), "whole numbers"),
        (lambda: sim.observe(2), "seat must be"),
        (lambda: sim.observe([0, 2]), "seat must be"),
        (lambda: sim.select([2]), "no row 2"),
        (lambda: sim.select([-1]), "no row -1"),
        (lambda: sim.select([0.5]), "rows must be"),
        (lambda: sim.game(2), "no row 2"),
        (lambda: sim.rewards("wins"), "did you mean 'win'"),
        (lambda: module.simulator([]), "needs a Game"),
        (lambda: module.simulator([game, other]), "game 1 is of"),
        (lambda: module.simulator([game, module.new_game(num_players=3)]), "in num_players"),
        (lambda: module.simulator([game, module.new_game(cards="random:1")]), "in cards"),
        (lambda: module.worlds(game.observe(0), count=0), "count must be"),
        (lambda: module.worlds(game.observe(0), count=10**9), "at most 1,000,000"),
        (lambda: module.worlds(np.zeros(5)), "must have the shape"),
        (lambda: module.worlds(game.observe(0)["observation"] * 0), "impossible observation"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert (sim.state() == before).all()


def test_worlds_look_the_same_to_the_observer_and_differ_in_the_rest(name, module, seats):
    games = [midgame(name, moves, num_players=seats) for moves in (7, 20)]
    seen = module.simulator(games).observe()
    sim = module.worlds(seen, count=4, seed=0)
    assert sim.player.tolist() == [game.player for game in games for _ in range(4)]
    assert all(same(row_of(sim.observe(), row), row_of(seen, row // 4)) for row in range(8))
    assert len({str(sim.game(row).to_dict()) for row in range(8)}) == 8
    assert module.worlds(seen, count=4, seed=0).game(5).to_dict() == sim.game(5).to_dict()
    again = sim.resample(1, seed=1)
    assert same(again.observe(1), sim.observe(1)) and again.game(0).to_dict() != sim.game(0).to_dict()


def test_an_observation_tells_the_players_before_first_player_is_checked(module):
    game = module.new_game(0, num_players=3, first_player=2)
    assert module.from_observation(game.observe(2), first_player=2).view(2) == game.view(2)
    assert module.worlds(game.observe(2), first_player=2).player.tolist() == [2]


def held(sim, seat, key):
    return [sim.game(row).to_dict()["players"][seat][key] for row in range(len(sim))]


def test_weights_give_the_joint_distribution_of_secrets_that_fit():
    game, names = fridge_feast_v0.new_game(0, num_players=3), fridge_feast_v0.secret_names(num_players=3)
    position = game.to_dict()
    first, second, third = map(names["private_recipe"].index, position["recipe_deck"][:3])
    weights = np.zeros((2, 22, 12))
    weights[0, [first, second]] = [[3], [1]]
    weights[1, [first, third]] = 1
    weights[:, names["private_recipe"].index(position["public_recipes"][0])] = 100  # It is in plain sight.
    sim = fridge_feast_v0.worlds(game.observe(0), 1500, seed=0, weights=weights)
    # Of the pairs that do not clash, (first, third) weighs 3, and (second, first) and (second, third) 1 each.
    assert np.mean(np.array(held(sim, 1, "private_recipe")) == position["recipe_deck"][0]) == pytest.approx(
        0.6, abs=0.04
    )
    assert np.mean(np.array(held(sim, 2, "private_recipe")) == position["recipe_deck"][0]) == pytest.approx(
        0.2, abs=0.04
    )
    for row in range(30):
        world = sim.game(row)
        assert fridge_feast_v0.from_dict(world.to_dict()).view(0) == game.view(0)


def test_each_game_may_have_weights_of_its_own():
    game = fridge_feast_v0.new_game(0)
    goals = fridge_feast_v0.secret_names()["goal"]
    wanted = [goal for goal in goals if goal != game.view(1)["players"][1]["goal"]][:2]
    weights = np.zeros((2, 1, 22, 12))
    for row, goal in enumerate(wanted):
        weights[row, :, :, goals.index(goal)] = 1
    assert held(fridge_feast_v0.simulator([game, game]).resample(1, weights=weights), 0, "goal") == wanted


def test_bad_weights_are_refused():
    seen = fridge_feast_v0.new_game(0).observe(0)
    ones = np.ones((1, 22, 12))
    for weights, cause in [
        (ones[0], "other seats, private_recipe, goal"),
        (-ones, "0 or more"),
        (ones * 0, "no secrets"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fridge_feast_v0.worlds(seen, weights=weights)
    assert local_foods_v0.secret_names() == {}
    with pytest.raises(ValueError, match="no seat of Local Foods holds a secret"):
        local_foods_v0.worlds(local_foods_v0.new_game().observe(0), weights=ones)
    without_goals = fridge_feast_v0.new_game(0, goal_cards=False).observe(0)
    assert len(fridge_feast_v0.worlds(without_goals, 3, weights=np.ones((1, 22, 1)), goal_cards=False)) == 3
