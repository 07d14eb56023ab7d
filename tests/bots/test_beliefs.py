"""Search that infers the other seats' secrets."""

import runpy

import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.search_policy import SearchPolicy
from tests.helpers import ROOT

STRONG = ROOT / "policies/fridge_feast/strong-v1-2p.onnx"


def test_the_belief_finds_the_true_recipe_and_never_rules_it_out():
    master, strong, names = load_policy(f"master:{STRONG}"), load_policy(STRONG, seed=0), fridge_feast_v0.secret_names()
    shares = []
    for seed in range(4):
        game, memory = fridge_feast_v0.new_game(seed), master.initial_memory()
        while not game.is_over:
            action = strong.act(game.observe(game.player))
            if game.player == 1 and action < 20:
                theirs = game.to_dict()["players"][1]
                memory = master.watch(game.observe(0), action, memory)
                table = memory[0, :-1].reshape(22, 12)
                recipe = names["private_recipe"].index(theirs["private_recipe"])
                assert table[recipe, names["goal"].index(theirs["goal"])] > 0
                shares.append(table[recipe].sum() / table.sum() * (game.view(0)["recipe_deck_size"] + 1))
            game.step(action)
    assert np.mean(shares) > 2  # times the share of an even guess


def test_it_plays_without_a_memory_and_master_v1_has_none():
    master, game = load_policy(f"master:{STRONG}", simulations=10, seed=0), fridge_feast_v0.new_game(0)
    blind = SearchPolicy(load_policy(STRONG).policy, master.plan._replace(reads_secrets=False))
    assert master.act(game.observe(0)) == bind(blind, game.rules, simulations=10, seed=0).act(game.observe(0))
    assert not hasattr(load_policy("master-v1"), "initial_memory")
    given = master.initial_memory()
    action, memory = master.act(game.observe(0), given)
    assert action in game.legal_actions() and (given == master.initial_memory()).all() and (memory != given).any()


@pytest.mark.parametrize(
    ("name", "budget", "simulations", "turns"),
    [
        ("master-v2", 24, 24, 3),
        ("master-v2", 240, 240, 3),
        ("master-v2", 480, 240, 6),
        ("master-v2", 2240, 480, 14),
        ("master-v1", 2400, 2400, 3),
    ],
)
def test_a_large_budget_goes_into_depth_but_not_in_master_v1(name, budget, simulations, turns):
    master, game = load_policy(name, simulations=budget, seed=0), fridge_feast_v0.new_game(0)
    assert master.plan_for_budget()[:2] == (simulations, turns)
    assert master.act(game.observe(0)) in game.legal_actions()


@pytest.mark.parametrize(("players", "budget"), [(2, 480), (3, 320), (4, 240)])
def test_a_smaller_table_gets_a_larger_default_budget_but_not_in_master_v1(players, budget):
    assert load_policy("master-v2", num_players=players).simulations == budget
    assert load_policy("master-v1", num_players=players).simulations == 240


def test_bad_input_is_refused():
    master, game = load_policy(f"master:{STRONG}"), fridge_feast_v0.new_game(0)
    for call, cause in [
        (lambda: master.act(game.observe(0), np.ones(3)), "must be numbers with the shape"),
        (lambda: master.watch(game.observe(0), 0, master.initial_memory()), "another seat is to move"),
        (lambda: master.watch(game.observe(1), 23, master.initial_memory()), "no action 23"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.slow
def test_the_ismcts_example_beats_the_network_that_it_searches_with():
    searcher = runpy.run_path(str(ROOT / "examples/ismcts.py"))["Searcher"]("medium-v1")
    assert evaluate(searcher, "medium-v1", 240, seed=5).interval[0] > 0.5
