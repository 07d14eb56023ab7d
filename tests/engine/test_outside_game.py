"""Kuhn poker is a file outside the package, and gets all that a shipped game gets."""

import ast
import itertools
import json
import os
import pickle
import re
import subprocess
import tomllib
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from fridgefeast_env import evaluate, gamekit, load_game, load_policy
from tests.helpers import COMMAND, ROOT

JACK, QUEEN, KING = range(3)
PASS, BET = range(2)

# An equilibrium: the chance of a bet with the jack, the queen and the king, after each sequence of moves.
EQUILIBRIUM = {
    (): (0, 0, 0),
    (PASS,): (Fraction(1, 3), 0, 1),
    (BET,): (0, Fraction(1, 3), 1),
    (PASS, BET): (0, Fraction(1, 3), 1),
}


class Always:
    def __init__(self, action):
        self.action = action

    def act(self, observation):
        return self.action


def card(game, seat):
    return int(game.rules.layout.split(game.observe(seat))["cards"][0].argmax())


def each_deal(game):
    """A new game for each of the six deals, by the two seats' cards."""
    games = [load_game(game).new_game(seed) for seed in range(60)]
    deals = {(card(game, 0), card(game, 1)): game for game in games}
    assert set(deals) == set(itertools.permutations(range(3), 2))
    return deals


def after(game, *moves):
    game = game.clone()
    for move in moves:
        game.step(move)
    return game


def value(game, strategies, moves=()):
    """What seat 0 wins on average."""
    if game.is_over:
        return game.scores()[0]
    bet = strategies[moves][card(game, game.player)]
    passed, betted = (value(after(game, move), strategies, (*moves, move)) for move in (PASS, BET))
    return (1 - bet) * passed + bet * betted


def test_it_uses_public_names_alone():
    tree = ast.parse((ROOT / "examples/kuhn_poker.py").read_text())
    imports = {ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)}
    assert {line for line in imports if "fridgefeast" in line} == {"from fridgefeast_env import gamekit as kit"}
    used = {
        node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "kit"
    }
    assert {"Ruleset", "register_game"} <= used <= set(gamekit.__all__)


def test_each_line_of_play_pays_as_in_kuhn_poker(kuhn):
    for (first, second), game in each_deal("kuhn_poker").items():
        sign = 1 if first > second else -1
        pays = {(PASS, PASS): sign, (BET, BET): 2 * sign, (PASS, BET, BET): 2 * sign, (BET, PASS): 1}
        for moves, chips in (pays | {(PASS, BET, PASS): -1}).items():
            ended = after(game, *moves)
            assert ended.is_over and ended.scores() == [chips, -chips]


def test_the_first_player_loses_one_eighteenth_and_neither_can_do_better(kuhn):
    deals = each_deal("kuhn_poker").values()

    def mean(strategies):
        return Fraction(sum(value(game, strategies) for game in deals), len(deals))

    def replies(*turns):
        for chances in itertools.product(itertools.product((0, 1), repeat=3), repeat=2):
            yield mean(EQUILIBRIUM | dict(zip(turns, chances, strict=True)))

    assert mean(EQUILIBRIUM) == max(replies((), (PASS, BET))) == min(replies((PASS,), (BET,))) == Fraction(-1, 18)


def test_a_seat_has_six_information_sets_and_its_worlds_hold_either_other_card(kuhn):
    games = [after(game, *moves) for game in each_deal("kuhn_poker").values() for moves in EQUILIBRIUM]
    assert len({game.observe(game.player)["observation"].tobytes() for game in games}) == 12
    worlds = load_game("kuhn_poker").worlds(each_deal("kuhn_poker")[QUEEN, KING].observe(0), count=400, seed=0)
    hidden = [card(worlds.game(row), 1) for row in range(400)]
    assert 160 < hidden.count(JACK) == 400 - hidden.count(KING) < 240


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_has_an_aec_env(kuhn):
    api_test(load_game("kuhn_poker-v0").env(), num_cycles=50)
    seed_test(load_game("kuhn_poker-v0").env)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_has_gymnasium_envs(kuhn):
    check_env(gymnasium.make("fridgefeast/kuhn_poker-v0").unwrapped)
    envs = gymnasium.make_vec("fridgefeast/kuhn_poker-v0", 600, opponents="greedy", reward="score", seat=0)
    observations, _ = envs.reset(seed=0)
    _, rewards, ended, _, _ = envs.step(np.full(600, BET))
    has_king = load_game("kuhn_poker").layout().split(observations)["cards"][:, 0, KING] == 1
    assert ended.all()
    assert set(rewards[has_king]) == {1}  # The other seat folds.
    assert set(rewards[~has_king]) == {1, -2}  # It calls with the king.


def test_it_has_a_batch(kuhn):
    batch = load_game("kuhn_poker").batch(600, seed=0, reward="score", threads=2)
    first = batch.reset()
    second = batch.step(np.full(600, BET))
    last = batch.step(np.full(600, BET))
    own, other = (load_game("kuhn_poker").layout().split(step.observation)["cards"][:, 0] for step in (first, second))
    assert last.done.all() and not second.done.any()
    assert np.array_equal(last.rewards[:, 0], np.where(own.argmax(1) > other.argmax(1), 2, -2))


def test_it_can_be_evaluated(kuhn):
    # Greedy wins the pot with the king, and else folds to the bet that always comes.
    result = evaluate("greedy", Always(BET), games=2000, seed=0, game="kuhn_poker")
    assert result.win_share == pytest.approx(1 / 3, abs=0.04)
    assert result.forfeits == result.opponent_forfeits == 0


def test_the_guide_quotes_the_example_and_its_first_program_runs(kuhn, capsys):
    program, *excerpts = re.findall(r"```py\n(.*?)```", (ROOT / "docs/adding-a-game.md").read_text(), re.DOTALL)
    sources = (ROOT / "examples/kuhn_poker.py").read_text() + (
        ROOT / "tests/engine/outside/kuhn_variants.py"
    ).read_text()
    assert excerpts and all(excerpt in sources for excerpt in excerpts)
    exec(program, {})
    assert "win share" in capsys.readouterr().out


def test_a_missing_ability_is_named(kuhn):
    with pytest.raises(ValueError, match="Kuhn poker lacks the ability HasPositions"):
        load_game("kuhn_poker").new_game().to_dict()


@pytest.mark.slow
class TestASecondVersion:
    """In version 1 the lower card wins, so any place that falls back on version 0 gives the opposite result."""

    def test_it_is_played_by_its_own_rules(self, variants):
        for game, winner in (("kuhn_poker", 0), ("kuhn_poker-v0", 0), ("kuhn_poker-v1", 1)):
            assert after(each_deal(game)[KING, JACK], BET, BET).scores()[winner] == 2
        assert load_game("kuhn_poker-v1").env().metadata["name"] == "kuhn_poker_v1"
        env = gymnasium.make("fridgefeast/kuhn_poker-v1", opponents=Always(BET), seat=0)
        for seed in range(12):
            env.reset(seed=seed)
            own, other = (card(env.unwrapped.game, seat) for seat in (0, 1))
            assert env.step(BET)[1] == (1 if own < other else -1)

    def test_it_is_stored_as_itself(self, variants):
        game = each_deal("kuhn_poker-v1")[KING, JACK]
        position = json.loads(json.dumps(game.to_dict()))
        assert position["game"] == game.view(0)["game"] == "kuhn_poker-v1"
        for twin in (load_game("kuhn_poker-v1").from_dict(position), pickle.loads(pickle.dumps(game))):
            assert after(twin, BET, BET).scores() == [-2, 2]
        with pytest.raises(ValueError, match="from the game 'kuhn_poker'"):
            load_game("kuhn_poker-v1").from_dict(position | {"game": "kuhn_poker"})

    def test_it_is_evaluated_as_itself(self, variants):
        # Greedy stays in with the king alone, which now always loses.
        assert evaluate("greedy", Always(BET), 200, seed=0, game="kuhn_poker-v1").win_share == 0
        assert evaluate(load_policy("greedy", "kuhn_poker-v1"), Always(BET), 200, seed=0).win_share == 0
        with pytest.raises(ValueError, match="cannot play"):
            evaluate("greedy", load_policy("greedy", "kuhn_poker-v1"), 2, game="kuhn_poker")

    @pytest.mark.parametrize(("game", "best"), [("kuhn_poker", KING), ("kuhn_poker-v1", JACK)])
    def test_each_version_trains_a_policy_for_its_own_rules(self, variants, tmp_path, game, best):
        from fridgefeast_training import train

        sizes = {"steps": 60_000, "envs": 64, "minibatch": 512, "width": 32, "threads": 1}
        # Chips must count beside wins, and exploring must last, for a fold to be worth learning.
        settings = sizes | {"margin_weight": 2, "entropy": 0.3, "learning_rate": 0.005, "epochs": 3}
        policy = train(out=tmp_path, game=game, opponents={"random": 1}, seed=0, progress=False, **settings)
        assert tomllib.loads((tmp_path / "settings.toml").read_text())["game"] == game
        bot = load_policy(policy, game, deterministic=True)
        calls = {own: bot.act(after(deal, BET).observe(1)) for (_, own), deal in each_deal(game).items()}
        assert (calls[best], calls[KING - best]) == (BET, PASS)
        assert evaluate(bot, "random", 4000, seed=0).margin_interval[0] > 0.5
        with pytest.raises(ValueError, match="this policy is for the game kuhn_poker_v"):
            load_policy(policy, "kuhn_poker-v1" if game == "kuhn_poker" else "kuhn_poker")


@pytest.mark.slow
def test_an_installed_package_adds_its_games_to_the_command(tmp_path):
    record = tmp_path / "kuhn-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: kuhn\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[fridgefeast.games]\nkuhn_poker-v0 = kuhn_poker:KuhnPoker\nkuhn_poker-v1 = kuhn_variants:Lowball\n"
    )
    path = os.pathsep.join(map(str, [tmp_path, ROOT / "examples", ROOT / "tests/engine/outside"]))

    def run(*words):
        done = subprocess.run(
            [*COMMAND, *words],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr

    def greedy_margin(game):
        run("arena", "greedy", "random", "--game", game, "--games", "2000", "--seed", "0", "--json", f"{game}.json")
        results = json.loads((tmp_path / f"{game}.json").read_text())
        assert results["game"] == game
        return next(row["margin"] for row in results["bots"] if row["bot"] == "greedy")

    # Against random moves, betting on the king alone wins 1/24 of a chip a game, or loses 11/24 where low cards win.
    assert greedy_margin("kuhn_poker") == pytest.approx(2 * 1 / 24, abs=0.2)
    assert greedy_margin("kuhn_poker-v1") == pytest.approx(2 * -11 / 24, abs=0.2)
    run("arena", "greedy", "random", "--game", "kuhn_poker-v1", "--games", "2", "--replays", "replays")
    replay = next((tmp_path / "replays").glob("*.json"))
    assert json.loads(replay.read_text())["game_version"] == 1
    run("replay", replay)  # This plays the moves again, and refuses a replay whose scores differ.
    run("train", "--game", "kuhn_poker-v1", "--steps", "2000", "--seed", "0", "--out", "run")
    assert tomllib.loads((tmp_path / "run/settings.toml").read_text())["game"] == "kuhn_poker-v1"
