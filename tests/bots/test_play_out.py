from statistics import fmean

import numpy as np
import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.bots.play_out import play_out


def values_in_one_game(game, action, turns, bot):
    seat = game.player
    values = []
    while len(values) < turns:
        mover = game.player
        game.step(action)
        if game.is_over:
            result = fridge_feast_v0.simulator(game).rewards("margin")[0, seat]
            return values + [result] * (turns - len(values))
        logits, value = bot.logits_and_value(game.observe(game.player))
        if game.player == seat != mover:
            values.append(value)
        action = int(logits.argmax())
    return values


@pytest.mark.parametrize("turns", [1, 3])
def test_a_move_is_worth_the_mean_of_its_seats_later_values_or_its_result(seats, turns):
    options = {"num_players": seats, "max_rounds": 6}
    bot = load_policy("strong-v2", seed=0, **options)
    games = [fridge_feast_v0.new_game(seed=seed, **options) for seed in range(6 * seats)]
    for moves, game in enumerate(games):
        for _ in range(moves):
            game.step(bot.act(game.observe(game.player)))
    actions = np.array([game.legal_actions()[-1] for game in games])

    together = fridge_feast_v0.simulator(games)

    def judge(games):
        logits, values = bot.logits_and_value(games.observe())
        return logits.argmax(axis=1), values

    found = play_out(together, actions, judge, turns, lambda over: over.rewards("margin"))
    expected = [fmean(values_in_one_game(*pair, turns, bot)) for pair in zip(games, actions, strict=True)]
    assert found == pytest.approx(expected, abs=1e-5) and any(game.is_over for game in games)


def test_a_game_that_goes_on_too_long_is_judged_as_it_stands(monkeypatch):
    monkeypatch.setattr("fridgefeast_env.bots.play_out.MAX_PLIES", 3)
    games = fridge_feast_v0.simulator(fridge_feast_v0.new_game(0))
    exchange = np.array([16])
    assert play_out(games, exchange, lambda games: (exchange, np.array([0.5])), turns=300, counted=1).tolist() == [-0.5]
