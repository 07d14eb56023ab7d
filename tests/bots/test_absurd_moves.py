"""The moves that people hold against a bot: they are told rightly, and the newest bots hold back from them."""

import runpy

import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_game, load_policy
from tests.helpers import ROOT

SCRIPT = runpy.run_path(str(ROOT / "docs/count_blunders.py"))
EXCHANGE, PASS, USE_FRESH, USE_SPOILED, SERVE = 16, 20, 21, 22, 6


def positions_where(name, is_wanted, policy, count, **options):
    """The games at each decision for which `is_wanted(rules, observations)` holds, as a bot plays every seat."""
    module, bot = load_game(name), load_policy(policy, name, seed=0, **options)
    games = module.simulator([module.new_game(seed, **options) for seed in range(count)])
    found = []
    while not games.is_over.all():
        seen = games.observe()
        found += map(games.game, np.flatnonzero(is_wanted(bot.rules, seen["observation"]) & ~games.is_over))
        games.step(bot.act(seen))
    return found


def has_a_blunder(rules, observations):
    absurd = rules.absurd_moves(observations)
    return absurd.moves.any(axis=1) & (absurd.restraint == 1)


def may_cook_a_fifth(rules, observations):
    return rules.absurd_moves(observations).restraint == 1


def can_lead_at_the_end(game, seat):
    """Whether some choice of sides leaves the seat unbeaten once the game is scored, without the others' goals."""
    if not game.is_over:
        return any(can_lead_at_the_end(after(game, side), seat) for side in (USE_FRESH, USE_SPOILED))
    goals = game.score_parts()
    scores = [score - (other != seat) * goals[other].get("goal", 0) for other, score in enumerate(game.scores())]
    return scores[seat] == max(scores)


def after(game, action):
    game = game.clone()
    game.step(action)
    return game


@pytest.mark.parametrize("options", [{}, {"num_players": 3, "cards": "party"}, {"goal_cards": False}])
def test_a_fifth_recipe_is_a_blunder_just_when_the_rules_then_score_its_cook_behind(options):
    told = []
    for game in positions_where("fridge_feast", may_cook_a_fifth, "greedy", 200, **options):
        if game.player == game.num_players - 1:  # The last seat's move ends the game, so the rules do the scoring.
            marked = game.rules.absurd_moves(game.observe(game.player)["observation"][None]).moves[0]
            for action in set(game.legal_actions()) - {PASS}:
                assert marked[action] != can_lead_at_the_end(after(game, action), game.player)
                told.append(marked[action])
    assert any(told) and not all(told)


def test_serving_is_a_blunder_only_in_the_last_meal_with_points_left():
    games = positions_where("local_foods", has_a_blunder, "greedy", 10, days=3)
    served = [game for game in games if SERVE in game.legal_actions()]
    assert served
    for game in served:
        seat, view = game.player, game.view(game.player)
        assert (view["day"], view["phase"]) == (3, "second_meal")
        longer = [after(game, action) for action in game.legal_actions() if action != SERVE]
        assert max(finished_meal(other, seat) for other in longer) > after(game, SERVE).scores()[seat]


def finished_meal(game, seat):
    while not game.is_over and game.player == seat:
        game.step(game.legal_actions()[0])
    return game.scores()[seat]


def test_master_plays_no_blunder_whatever_its_network_prefers(name):
    games = positions_where(name, has_a_blunder, "strong-v1", 150 if name == "fridge_feast" else 8)
    seen = load_game(name).simulator(games).observe()
    marked, rows = games[0].rules.absurd_moves(seen["observation"]).moves, np.arange(len(games))
    assert marked[rows, load_policy("strong-v1", name, deterministic=True).act(seen)].any()
    assert not marked[rows, load_policy("strong-v1", name, simulations=10, seed=0).act(seen)].any()


def test_search_takes_a_sure_win_that_its_network_would_pass_up():
    def wins_at_once(game):
        cooked = [after(game, action) for action in game.legal_actions() if action != PASS]
        return game.player == 1 and all(end.is_over and end.scores()[1] > end.scores()[0] for end in cooked)

    games = filter(wins_at_once, positions_where("fridge_feast", may_cook_a_fifth, "greedy", 40, goal_cards=False))
    seen = fridge_feast_v0.simulator(list(games)).observe()
    master = load_policy("master", simulations=20, seed=0, goal_cards=False)
    real_logits = master.network.logits
    master.network.logits = lambda seen: real_logits(seen) + np.float32(100) * (np.arange(23) == PASS)
    assert len(seen["action_mask"]) > 5 and (master.act(seen) != PASS).all()


@pytest.mark.slow
def test_the_newest_networks_hold_back():
    play = SCRIPT["play"]
    assert play("local_foods", "strong", 100)[0].sum() <= 4
    assert (play("fridge_feast", "strong", 300)[0] > 0).sum() <= 4
    assert (play("fridge_feast", "strong", 300, num_players=3)[1] >= 15).sum() <= 15
    assert evaluate("strong", "greedy", 400, seed=0, cards=SCRIPT["POTATOES"]).win_share > 0.5


@pytest.mark.slow
def test_a_casual_player_has_an_even_game_against_easy(name):
    players = runpy.run_path(str(ROOT / "examples/casual_players.py"))
    casual = players["CasualCook" if name == "fridge_feast" else "CasualShopper"]()
    assert 0.35 < evaluate(casual, "easy", games=200, seed=0, game=name).win_share < 0.65


def test_moves_that_end_the_game_do_not_crowd_out_one_that_wins_it():
    def is_last_take(rules, observations):
        seen = rules.layout.split(observations)
        return (seen["last_round"][:, 0] == 1) & (seen["phase"][:, 0] == 1)

    def best_result(game):
        if game.is_over:
            return np.sign(game.scores()[1] - game.scores()[0])
        return max(best_result(after(game, action)) for action in game.legal_actions() if action != EXCHANGE)

    games = positions_where("fridge_feast", is_last_take, "medium-v2", 150, goal_cards=False)
    games = [game for game in games if best_result(game) > best_result(after(game, game.legal_actions()[0]))]
    master = load_policy("master", simulations=20, seed=0, goal_cards=False)
    moves = master.act(fridge_feast_v0.simulator(games).observe())
    assert len(games) > 3
    assert [best_result(after(*pair)) for pair in zip(games, moves, strict=True)] == list(map(best_result, games))
