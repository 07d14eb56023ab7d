import numpy as np
import pytest
import torch

from fridgefeast_env import load_policy
from fridgefeast_env.arena.matches import Match
from fridgefeast_env.bots.batch_driver import BatchDriver
from fridgefeast_env.core import states
from fridgefeast_env.engine.chance import next_random
from fridgefeast_training import League, MlpNetwork, seat_advantages
from fridgefeast_training.networks.bot import TorchBot
from fridgefeast_training.run import first_network
from fridgefeast_training.run.settings import read_settings
from fridgefeast_training.run.state import Run
from tests.training import own_code
from tests.training.runs import TINY


def league_of(**changes):
    settings = read_settings(None, changes)
    return League(settings.rules(), settings, MlpNetwork(settings.rules(), 16, 1, 4))


@pytest.fixture
def witness(monkeypatch):
    monkeypatch.setattr(own_code, "WITNESS", own_code.Witness())
    return own_code.WITNESS


@pytest.mark.parametrize("gamma", [1.0, 0.9])
def test_each_seat_is_credited_with_its_own_result(gamma):
    players, values = np.array([[0], [1], [0], [1], [0]]), np.array([[0.0], [0.1], [0.2], [0.3], [0.4]])
    rewards, done = np.zeros((5, 1, 2)), np.zeros((5, 1), bool)
    rewards[2], done[2] = [-1, 1], True  # Seat 0 makes the last move, and loses.
    returns = values + seat_advantages(values, players, rewards, done, [0.9], [1], gamma, gae_lambda=0.5)
    assert returns[:, 0] == pytest.approx([gamma * (0.2 + 0.5 * (-1 - 0.2)), 1, -1, gamma * 0.9, 0.4])
    with pytest.raises(ValueError, match=r"rewards \(steps, games, seats\)"):
        seat_advantages(values, players, rewards[:, :, 0], done, [0.9], [1])


def test_a_share_is_a_share_of_games_with_that_bot_in_every_other_seat(witness):
    league_of(opponents={"self": 0.7, "random": 0.2, f"{own_code.NAME}:WITNESS": 0.1}).games(5000, 0).reset()
    assert witness.games / 5000 == pytest.approx(0.1, abs=0.015)
    games = league_of(options={"num_players": 4}, opponents={"self": 3, "greedy": 1}).games(1000, 0)
    out, has_moved = games.reset(), np.zeros((1000, 4), bool)
    greedy = load_policy("greedy", num_players=4)
    for _ in range(8):
        has_moved[np.arange(1000), out.player] = True
        out = games.step(greedy.act(out._asdict()))
    assert set(has_moved.sum(axis=1).tolist()) == {1, 4}
    assert has_moved.all(axis=1).mean() == pytest.approx(0.75, abs=0.04)


def test_random_openings_put_the_learner_in_every_house():
    games = league_of(game="local_foods", opponents="self", random_openings=0.6).games(3000, 0)
    games.reset()
    shares = np.bincount(games.simulator().records["house"][:, 0] + 1) / 3000
    assert shares == pytest.approx([0.4] + [0.1] * 6, abs=0.03)


def test_a_game_pays_every_seat_at_its_end_and_refuses_an_illegal_move():
    games, greedy, endings = league_of(opponents="self", margin_weight=0.5).games(8, 0), load_policy("greedy"), 0
    with pytest.raises(RuntimeError, match="reset"):
        games.step([0] * 8)
    out = games.reset()
    with pytest.raises(ValueError, match="legal"):
        games.step(out.action_mask.argmin(axis=1))
    for _ in range(150):
        copies, actions = games.simulator(), greedy.act(out._asdict())
        copies.step(actions)
        out = games.step(actions)
        margins = (copies.scores() - copies.scores()[:, ::-1]) * copies.is_over[:, None]
        assert out.rewards == pytest.approx(copies.rewards("win") + 0.5 * margins / 10)
        assert np.array_equal(out.done, copies.is_over) and np.array_equal(out.scores, copies.scores())
        endings += out.done.sum()
    assert endings >= 8


@pytest.mark.parametrize("backend", ["sb3", "lookahead"])
def test_an_opponent_with_memory_has_one_for_each_game(tmp_path, witness, backend, capsys):
    changes = {"backend": backend, "rollout": 96, "envs": 8, "opponents": f"{own_code.NAME}:WITNESS"}
    Run(read_settings(None, TINY | changes), tmp_path).improve()
    assert witness.games > 8 and witness.acted and witness.watched
    assert f"Importing {own_code.NAME}:WITNESS, which is named in opponents" in capsys.readouterr().err


def test_a_teacher_with_memory_is_imitated(tmp_path, witness, monkeypatch):
    monkeypatch.setattr(first_network, "IMITATION_UPDATES", 150)
    monkeypatch.setattr(first_network, "IMITATION_GAMES", 32)
    games = league_of(opponents="greedy").games(300, 1)
    out = games.reset()
    for _ in range(6):
        out = games.step(witness.greedy.act(out._asdict()))

    def agreement(**changes):
        network = Run(read_settings(None, TINY | changes), tmp_path).network
        logits = network(torch.from_numpy(out.observation))[0].detach().numpy()
        return np.mean(np.where(out.action_mask, logits, -np.inf).argmax(axis=1) == witness.greedy.act(out._asdict()))

    assert agreement(start_from=f"{own_code.NAME}:WITNESS") > agreement() + 0.2
    assert witness.games > 2 * 32 and witness.acted == 150 * 32 and witness.watched


def test_an_erratic_q_network_errs_at_random():
    rules = load_policy("random").rules
    seen = states.observe(rules, states.dealt(rules, np.zeros(400, np.uint64)), np.arange(400))
    network = own_code.QNet(rules)
    (best,) = set(TorchBot(rules, "past", network).act(seen).tolist())
    bot = TorchBot(rules, "erratic", network, 0.25)
    bot.reset(0)
    actions = bot.act(seen)
    assert 0.7 < np.mean(actions == best) < 0.85 and len(set(actions.tolist())) > 4


@pytest.mark.parametrize("backend", ["sb3", "lookahead"])
def test_training_never_deals_an_evaluation_deal(tmp_path, monkeypatch, backend):
    """Evaluation deals from odd keys. Each game of imitation and of the league must be the deal of an even one."""
    rules = load_policy("random").rules
    deal_next, begin = rules.loops.deal_next, BatchDriver.begin
    from_even_keys, begun = set(), []

    def note_the_even_keys(games, tables, rows, streams):
        with np.errstate(over="ignore"):
            keys = np.array([next_random(stream) for stream in streams[rows].view(np.recarray)], np.uint64)
        from_even_keys.update(states.dealt(rules, keys // 2 * 2)["generator"].tolist())
        deal_next(games, tables, rows, streams)

    def note_the_games(driver, rows, *details):
        begun.extend(driver.games["generator"][rows].tolist())
        begin(driver, rows, *details)

    monkeypatch.setattr(rules.loops, "deal_next", note_the_even_keys)
    monkeypatch.setattr(BatchDriver, "begin", note_the_games)
    monkeypatch.setattr(first_network, "IMITATION_UPDATES", 80)
    monkeypatch.setattr(first_network, "IMITATION_GAMES", 16)
    Run(read_settings(None, TINY | {"backend": backend, "rollout": 80, "start_from": "greedy"}), tmp_path).improve()
    assert len(begun) > 16 + 32 + 10 and set(begun) <= from_even_keys
    assert (Match(0, 0, 100, ((0, 1),)).keys() % 2 == 1).all()
