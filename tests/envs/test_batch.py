import multiprocessing
import os
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from fridgefeast_env import load_policy
from fridgefeast_env.core import states
from fridgefeast_env.core.game import Game
from tests.helpers import GAMES, ROOT, first_illegal, first_legal, last_legal, python, same


def checksum(name, threads, steps=150):
    batch, bot = GAMES[name].module.batch(1024, seed=5, threads=threads), load_policy("random", name, seed=1)
    out, total = batch.reset(), 0.0
    for _ in range(steps):
        out = batch.step(bot.act(out._asdict()))
        total += out.observation[:, ::7].sum(dtype=np.float64) + out.scores.sum() + np.abs(out.rewards).sum()
    return total


def test_each_game_of_a_batch_is_an_ordinary_game(name, module, seats):
    batch, bot = (
        module.batch(6, seed=0, num_players=seats, reward="score"),
        load_policy("random", name, num_players=seats, seed=0),
    )
    out, ended = batch.reset(), 0
    for _ in range(260):
        games = [Game(batch._rules, states.select(batch._states, [row])) for row in range(6)]
        actions, before = bot.act(out._asdict()), out
        out = batch.step(actions)
        for row, game in enumerate(games):
            assert same(
                game.observe(before.player[row]),
                {"observation": before.observation[row], "action_mask": before.action_mask[row]},
            )
            scores = np.array(game.scores())
            game.step(actions[row])
            assert (out.done[row], out.scores[row].tolist(), out.ranks[row].tolist()) == (
                game.is_over,
                game.scores(),
                game.ranks(),
            )
            assert out.rewards[row].tolist() == (game.scores() - scores).tolist()
        ended += out.done.sum()
    assert ended and out.action_mask.any(axis=1).all()


def test_games_and_seeds_get_their_own_streams(module):
    one, other = (module.batch(50, seed=seed).reset().observation for seed in (0, 1))
    assert len({row.tobytes() for row in [*one, *other]}) == 100
    assert (module.batch(7, seed=0).reset().observation == one[:7]).all()
    assert (module.batch(50).reset(seed=0).observation == one).all()


def test_results_do_not_depend_on_threads_or_on_other_callers(name):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(checksum, [name] * 3, [2, 3, 4])) == {checksum(name, 1)}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_threads_work_after_a_fork(name):
    expected = checksum(name, 2, 20)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(checksum, (name, 2, 20)).get(60) == expected


def test_whatever_is_kept_of_a_step_is_never_overwritten(module):
    batch = module.batch(600, seed=0)
    out, kept = batch.reset(), []
    for _ in range(8):
        out = batch.step(first_legal(out.action_mask))
        kept.append((out.observation[3, 5:], out.observation[3, 5:].copy()))
    assert all((view == copy).all() for view, copy in kept)


def test_one_illegal_action_changes_no_game_even_if_the_mask_was_written_over(module):
    batch = module.batch(8, seed=0)
    out = batch.reset()
    actions, before = first_legal(out.action_mask), batch._states.tobytes()
    actions[5] = first_illegal(out.action_mask[5])
    out.action_mask[:] = 1
    with pytest.raises(ValueError, match=r"illegal in game 5; the legal moves are \["):
        batch.step(actions)
    assert batch._states.tobytes() == before


@pytest.mark.parametrize(
    "actions", [[0.0] * 4, [0] * 3, [[0] * 4], [-1] * 4, [2**40] * 4, [2**70] * 4, None, "abcd", [True] * 4]
)
def test_actions_of_the_wrong_type_range_or_shape(module, actions):
    batch = module.batch(4, seed=0)
    batch.reset()
    with pytest.raises(ValueError, match=r"whole numbers|illegal"):
        batch.step(actions)


@pytest.mark.filterwarnings("ignore:.*forfeits")
def test_a_forfeit_ends_one_game_and_the_next_deal_is_the_same(module):
    batch, other = (module.batch(3, seed=0, illegal_action="forfeit") for _ in range(2))
    actions = last_legal(batch.reset().action_mask)
    actions[1] = -7
    out = batch.step(actions)
    assert out.done.tolist() == out.forfeit.tolist() == [False, True, False] and out.rewards[1].tolist() == [-1, 1]
    other.reset()
    assert (other.reset().observation[1] == out.observation[1]).all()


def test_it_pickles(module):
    batch = module.batch(3, seed=0)
    actions = first_legal(batch.reset().action_mask)
    assert same(pickle.loads(pickle.dumps(batch)).step(actions)._asdict(), batch.step(actions)._asdict())


def test_nothing_recompiles_for_other_players_or_cards(name, module):
    cards = {"fridge_feast": "food-truck", "local_foods": "harbour-town"}[name]
    for options in ({}, {"num_players": 4}, {"cards": cards, "first_player": "random"}):
        batch, game = module.batch(4, **options), module.new_game(**options)
        batch.step(load_policy("greedy", name, **options).act(batch.reset()._asdict()))
        game.resample(0).step(np.int8(game.legal_actions()[0]))
    for loop in filter(callable, vars(game.rules.loops).values()):
        is_compact = [numba.uint8[:, ::1] in signature for signature in loop.signatures]
        assert is_compact.count(False) <= 1 and is_compact.count(True) <= 1
    assert game.rules.loops.step_batch.signatures


@pytest.mark.slow
def test_memory_is_in_proportion_and_stays_flat(name, module):
    def peak(games, steps):
        tracemalloc.start()
        batch = module.batch(games, seed=0)
        out = batch.reset()
        for _ in range(steps):
            out = batch.step(last_legal(out.action_mask))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(1024, 1)
    short = peak(1024, 20)
    assert peak(1024, 10_000) < 2 * short
    assert peak(100_000, 5) < 1.2 * short * 100_000 / 1024


@pytest.mark.slow
def test_the_env_package_never_imports_torch_and_help_needs_no_numba():
    code = """
import sys, fridgefeast_env.cli
assert "numba" not in sys.modules
from fridgefeast_env import evaluate
evaluate("strong", games=2)
import os
print("torch" in sys.modules, os.environ["ORT_DISABLE_TELEMETRY"])"""
    assert python(code, cwd=ROOT) == "False 1\n"


def test_any_seat_can_be_observed_and_the_state_joins_them(module, seats):
    batch = module.batch(5, seed=0, num_players=seats)
    with pytest.raises(RuntimeError, match="reset"):
        batch.state()
    out = batch.reset()
    env = module.env(num_players=seats)
    for _ in range(30):
        out = batch.step(last_legal(out.action_mask))
    games = [Game(batch._rules, states.select(batch._states, [row])) for row in range(5)]
    mixed = np.arange(5) % seats
    for seat in (seats - 1, mixed, mixed.astype(np.int8), mixed.tolist(), None):
        seen = batch.observe(seat)
        for row, own in enumerate(out.player if seat is None else np.broadcast_to(seat, 5)):
            assert same(games[row].observe(own), {key: values[row] for key, values in seen.items()})
    for game, state in zip(games, batch.state(), strict=True):
        env.reset(options={"position": game})
        assert (state == env.state()).all() and env.state_space.contains(state)
    for seat in (seats, -1, [0, 1], 0.5, np.full(5, seats)):
        with pytest.raises(ValueError, match="seat must be"):
            batch.observe(seat)
