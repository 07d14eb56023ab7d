"""Whatever a bot does costs it those games, and no others."""

import functools
import io
import json
import os
import subprocess
import time

import pytest

from fridgefeast_env import evaluate, fridge_feast_v0
from fridgefeast_env.arena.isolation import bot_process
from fridgefeast_env.arena.isolation.entrants import Entrant
from fridgefeast_env.arena.isolation.fault_handling import Fault
from fridgefeast_env.arena.isolation.workers import local_workers
from fridgefeast_env.arena.tournament import Tournament
from fridgefeast_env.bots import seats
from fridgefeast_env.core import registry, replays
from tests.arena import rogues
from tests.helpers import COMMAND, ROOT

ROGUES = "tests.arena.rogues"
GAMES = 12
slow = functools.partial(pytest.param, marks=pytest.mark.slow)


@pytest.fixture(scope="module")
def workers():
    with local_workers(1) as executor:
        yield executor


def arena(executor, *names, seconds=None, **options):
    """The first pairing's figures, and the first bot's fault."""
    rules = registry.ruleset(**options)
    contest = Tournament(rules, [Entrant.of(name, rules, None, seconds) for name in names], GAMES, 0)
    contest.play(executor)
    results = json.loads(json.dumps(contest.standings().to_json(), ensure_ascii=False).encode())
    fault = next(row["fault"] for row in results["bots"] if row["bot"] == names[0])
    return {key: results["pairings"][0][key] for key in FIGURES}, fault


FIGURES = "win_share", "margin", "forfeits", "opponent_forfeits"


def evaluated(*bots, **options):
    result = evaluate(*bots, GAMES, 0, **options)
    return {key: getattr(result, key) for key in FIGURES}


def raising_twin(*bots, **options):
    """What a bot gets if it only raises, in those positions."""
    with pytest.warns(UserWarning, match="forfeited games: it raised RuntimeError: not today"):
        figures = evaluated(*bots, **options)
    assert 0 < figures["forfeits"] + figures["opponent_forfeits"] < GAMES
    return figures


@pytest.mark.parametrize(
    ("how", "seconds", "cause"),
    [
        ("raise", None, "raised RuntimeError: not today ?"),
        ("exit", None, "raised SystemExit: 3"),
        ("interrupt", None, "raised KeyboardInterrupt"),
        ("die", None, "ended its process with exit code 7"),
        ("die__batched", None, "ended its process with exit code 7"),
        ("segfault", None, "ended its process with SIGSEGV"),
        slow("sleep", 3, "took more than 3 s to move"),
        slow("hang_in_c__batched", 3, "took more than 3 s to move"),
    ],
)
@pytest.mark.slow
def test_a_hang_or_a_crash_costs_the_same_games_as_an_exception(workers, how, seconds, cause):
    figures, fault = arena(workers, f"{ROGUES}:Forgetful__{how}", "random", seconds=seconds)
    assert figures == raising_twin(rogues.Forgetful("raise"), "random")
    assert fault == cause


@pytest.mark.parametrize("how", ["act", "watch", "act__batched", "watch__batched"])
def test_a_crash_costs_a_bot_with_memory_no_other_game(workers, how):
    twin = rogues.Counting("raise", how.partition("__")[0])
    assert arena(workers, f"{ROGUES}:Counting__die__{how}", "greedy")[0] == raising_twin(twin, "greedy")


def test_the_same_when_it_has_several_seats(workers):
    figures, _ = arena(workers, "greedy", f"{ROGUES}:Counting__die__watch__batched", num_players=3)
    assert figures == raising_twin("greedy", rogues.Counting("raise", "watch"), num_players=3)


@pytest.mark.parametrize("where", ["constructor", "reset", "initial_memory"])
@pytest.mark.parametrize("how", ["raise", "die"])
def test_a_bot_that_cannot_start_forfeits_its_games(workers, how, where):
    figures, fault = arena(workers, f"{ROGUES}:Unready__{how}__{where}", "greedy")
    assert (figures["forfeits"], figures["opponent_forfeits"]) == (GAMES, 0)
    assert fault.startswith("raised" if how == "raise" else "ended its process")


def begin_with_little_time():
    bot_process.START_SECONDS = 0
    return Entrant.of(f"{ROGUES}:Unready__sleep__constructor", registry.ruleset(), None, 0.1).runner().begin(0, 1)


@pytest.mark.slow
def test_the_time_limit_covers_a_bot_that_hangs_at_the_start():
    with local_workers(1) as executor:
        assert executor.submit(begin_with_little_time).result() == Fault("took more than 0.1 s to start", True)


def make_the_first_check_in_each_process_slow():
    check = seats.illegal_rows
    load = functools.cache(lambda pid: time.sleep(4))
    seats.illegal_rows = lambda *arguments: load(os.getpid()) or check(*arguments)


@pytest.mark.slow
def test_loading_our_compiled_code_does_not_count_against_the_limit():
    with local_workers(1) as executor:
        executor.submit(make_the_first_check_in_each_process_slow).result()
        assert arena(executor, f"{ROGUES}:First", "greedy", seconds=3) == (evaluated(rogues.First(), "greedy"), None)


@pytest.mark.parametrize("where", ["reset", "initial_memory"])
def test_evaluate_outlives_sys_exit(where):
    with pytest.warns(UserWarning, match="it raised SystemExit: 3"):
        assert evaluated(rogues.Unready("exit", where), "greedy")["forfeits"] == GAMES


def test_scribbling_on_its_arrays_harms_no_game():
    assert evaluated(rogues.Messy(), "random") == evaluated(rogues.First(), "random")


def test_a_policy_file_plays_the_same_under_a_time_limit(workers):
    path = ROOT / "policies/fridge_feast/easy-v1-2p.onnx"
    assert arena(workers, str(path), "greedy", seconds=600) == (evaluated(path, "greedy"), None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import os; os._exit(4)", r"cannot import 'bad_\d+:bot': it ended its process with exit code 4"),
        ("raise SystemExit", r"cannot import 'bad_\d+:bot': it raised SystemExit"),
        ("bot = 1 / 0", r"cannot import 'bad_\d+:bot': ZeroDivisionError"),
        ("bot = 5", "an object with act"),
    ],
)
def test_what_cannot_be_imported_is_refused_before_any_game(workers, tmp_path, source, cause):
    (tmp_path / f"bad_{len(source)}.py").write_text(source)
    workers.submit(os.chdir, tmp_path).result()
    try:
        with pytest.raises(ValueError, match=cause):
            arena(workers, "greedy", f"bad_{len(source)}:bot")
    finally:
        workers.submit(os.chdir, ROOT).result()


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        f"arena {ROGUES}:Messy {ROGUES}:Forgetful__die greedy --workers 2",
        f"arena {ROGUES}:Messy {ROGUES}:Forgetful__die greedy --workers 1",
        f"balance --bot {ROGUES}:Messy",
    ],
)
def test_json_on_standard_output_stays_whole(words):
    command = [*COMMAND, *words.split(), "--games", "4", "--json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=280, check=True)
    assert json.loads(done.stdout)["format"] == 2
    assert "thinking\naloud" in done.stderr


class TestBotsWithMemory:
    def by_the_rules(self, game, seat, actions):
        """Check each of the seat's moves against a bot that is shown this game alone."""
        bot = rogues.Counting()
        memory = bot.initial_memory()
        for action in actions:
            if game.player == seat:
                expected, memory = bot.act(game.observe(seat), memory)
                assert action == expected
            elif action not in game.rules.secret_actions:
                memory = bot.watch(game.observe(seat), action, memory)
            game.step(action)
        assert memory[0] > 5

    @pytest.mark.parametrize("bot", ["Counting", "Counting__none__none__batched"])
    def test_each_game_of_the_arena_has_its_own(self, workers, bot):
        rules = registry.ruleset(num_players=3)
        contest = Tournament(rules, [Entrant.of(name, rules, None, None) for name in (f"{ROGUES}:{bot}", "easy")], 6, 0)
        contest.play(workers)
        for _, game, players in contest.sample_games():
            replay = replays.record(game, players)
            for seat in (seat for seat, name in enumerate(players) if name != "easy"):
                self.by_the_rules(fridge_feast_v0.from_dict(replay["start"]), seat, replay["actions"])

    def test_evaluate_agrees_with_the_arena(self, workers, name):
        figures, _ = arena(workers, f"{ROGUES}:Counting", "greedy", game=name)
        assert figures == evaluated(rogues.Counting(), "greedy", game=name)
        assert figures == evaluated(rogues.Counting(batched=True), "greedy", game=name)
        assert figures["forfeits"] == 0

    def test_the_terminals_opponent_watches_the_person(self, cli, monkeypatch, tmp_path):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([str(number) for number in range(30)] * 20)))
        assert cli("play", f"{ROGUES}:Counting", "--seed", 0, "--save", tmp_path / "game.json")[0] == 0
        replay = json.loads((tmp_path / "game.json").read_text())
        self.by_the_rules(fridge_feast_v0.from_dict(replay["start"]), 1, replay["actions"])


@pytest.mark.parametrize("how", ["raise", "exit"])
def test_a_faulty_opponent_at_the_terminal_is_one_line_and_the_replay_is_kept(cli, monkeypatch, tmp_path, how):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([str(number) for number in range(30)] * 300)))
    code, _, errors = cli("play", f"{ROGUES}:Counting__{how}__watch", "--seed", 0, "--save", tmp_path / "game.json")
    assert code == 1
    assert errors.startswith("fridgefeast: error: an opponent raised")
    assert [*replays.read(tmp_path / "game.json")][-1].history.actions
