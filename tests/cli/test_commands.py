"""The subcommands that need no torch."""

import csv
import io
import json
import subprocess

import pytest
from PIL import Image

from fridgefeast_env import evaluate
from fridgefeast_env.core import replays
from fridgefeast_env.reports.intervals import Estimate
from tests.helpers import COMMAND, ROOT, python

BOTS = """
class First:
    def act(self, observation):
        return int(observation["action_mask"].argmax())

class Moody(First):
    def act(self, observation):
        if observation["action_mask"][:16].sum() == 9:
            raise RuntimeError("not today")
        return super().act(observation)

class Cheat:
    batched = True
    def act(self, observation):
        return observation["action_mask"].argmin(axis=-1)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_bots.py").write_text(BOTS)
    return tmp_path


def test_the_arena_rates_bots_and_agrees_with_evaluate(cli, name, folder):
    words = (
        "arena",
        "random",
        "greedy",
        "strong",
        "--game",
        name,
        "--players",
        3,
        "--games",
        90,
        "--seed",
        4,
        "--workers",
        1,
    )
    code, text, _ = cli(*words, "--json", "out.json", "--plot", "out.png", "--replays", "games")
    results = json.loads((folder / "out.json").read_text())
    assert code == 0 and "against a table of" in text and Image.open("out.png").width > 500
    assert [bot["bot"] for bot in results["bots"]] == ["strong", "greedy", "random"]
    for bot in results["bots"]:
        rating = Estimate.from_json(bot["rating"], bot["rating_interval"])
        assert rating.low < rating.value < rating.high
    pairing = next(row for row in results["pairings"] if (row["bot"], row["opponents"]) == ("strong", "greedy"))
    assert pairing["win_share"] == evaluate("strong", "greedy", 90, 4, game=name, num_players=3).win_share
    *_, game = replays.read(next((folder / "games").iterdir()))
    assert game.is_over


@pytest.mark.slow
def test_the_arenas_results_do_not_depend_on_the_workers(cli):
    runs = [
        cli("arena", "easy", "my_bots:First", "--games", 600, "--seed", 1, "--json", "--workers", n)[1] for n in (1, 2)
    ]
    assert json.loads(runs[0]) == json.loads(runs[1])


@pytest.mark.slow
def test_a_faulty_bot_forfeits_its_games_and_the_tournament_goes_on(cli):
    code, text, _ = cli(
        "arena", "greedy", "my_bots:Moody", "my_bots:Cheat", "--games", 40, "--seed", 0, "--workers", 1, "--json"
    )
    bots = {bot["bot"]: bot for bot in json.loads(text)["bots"]}
    assert code == 0 and bots["greedy"]["forfeits"] == 0
    assert bots["my_bots:Cheat"]["forfeits"] == 80 and "illegal action" in bots["my_bots:Cheat"]["fault"]
    assert 0 < bots["my_bots:Moody"]["forfeits"] < 40 and "not today" in bots["my_bots:Moody"]["fault"]


def test_cards_writes_the_standard_set_and_never_overwrites(cli, name):
    assert cli("cards", "--game", name, "--out", "mine.toml")[0] == 0
    assert "a valid" in cli("cards", "mine.toml", "--game", name)[1]
    assert "exists already" in cli("cards", "--out", "mine.toml")[2]


def test_balance_reports_tables_with_intervals(cli, name):
    tables = json.loads(cli("balance", "--game", name, "--players", 3, "--games", 300, "--seed", 0, "--json")[1])[
        "tables"
    ]
    for title in ("Win share by place in the turn order", "How games end"):
        assert sum(row["value"] for row in tables[title].values()) == pytest.approx(1)
    assert len(tables) >= 6 and all(
        row["low"] <= row["value"] <= row["high"] for t in tables.values() for row in t.values()
    )


def test_balance_flags_dead_cards_and_names_stay_text(cli, folder):
    cards = (ROOT / "configs/cards/food-truck.toml").read_text(encoding="utf-8")
    cards = cards.replace('["avocado", "lime"]', '["lime", "lime", "lime"]').replace("at_least = 3", "at_least = 6", 1)
    (folder / "odd.toml").write_text(
        cards.replace("Nachos", "=SUM(A1)").replace("Burrito", r"$\\frac{<b>$"), encoding="utf-8"
    )
    code, text, _ = cli("balance", "--cards", "odd.toml", "--games", 100, "--csv", "out.csv", "--plot", "out.svg")
    assert code == 0 and "'Guacamole' can never be cooked" in text and "'Grazer' can never be met" in text
    assert "'=SUM(A1)" in [row[1] for row in csv.reader(io.StringIO((folder / "out.csv").read_text(encoding="utf-8")))]


def test_play_asks_again_after_a_typo_and_leaves_a_replay(cli, name, folder, monkeypatch):
    typed = ["", "nonsense", "999", *[str(number) for number in range(80)] * 400]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    code, text, _ = cli("play", "greedy", "--game", name, "--seed", 1, "--seat", 1, "--save", "game.json")
    assert code == 0 and "That is no legal move" in text and "The game is over" in text
    code, text, _ = cli("replay", "game.json", "--seat", 1)
    assert code == 0 and "The game is over" in text
    saved = json.loads((folder / "game.json").read_text())
    (folder / "short.json").write_text(json.dumps(saved | {"actions": saved["actions"][:5], "scores": None}))
    assert cli("replay", "short.json", "--gif", "game.gif")[0] == 0 and Image.open("game.gif").n_frames == 6
    (folder / "wrong.json").write_text(json.dumps(saved | {"actions": [*saved["actions"][:3], 999]}))
    assert "wrong.json: actions[3]: action 999 is illegal" in cli("replay", "wrong.json")[2]


def test_quitting_keeps_the_game_so_far(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("exchange\nq\n"))
    assert cli("play", "random", "--save", "game.json")[0] == 0
    *_, game = replays.read("game.json")
    assert game.events(0)[0]["type"] == "exchange"


def test_speed_lists_each_contender(cli, name):
    code, text, _ = cli("speed", "--game", name, "--paths", "aec", "--seconds", 0.02, "--rounds", 1, "--json")
    ours, *peers = json.loads(text)["paths"]["aec"].values()
    assert code == 0 and ours["ratio"] == 1 and len(peers) == 4


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("arena greedy stong", "did you mean 'strong'"),
        ("arena greedy", "needs 2 to"),
        ("arena greedy nowhere:Bot", "cannot import"),
        ("arena greedy random --plot out.bmp", "must end in"),
        ("arena greedy random --games many", "not a whole number"),
        ("arena greedy random --gmaes 5", "did you mean '--games'"),
        ("balance --game local-fods", "did you mean 'local_foods'"),
        ("balance --option max_round=3", "did you mean 'max_rounds'"),
        ("balance --players 7", "num_players"),
        ("balanec", "did you mean 'balance'"),
        ("replay absent.json", "absent.json: cannot be read"),
        ("serve --policy absent.onnx", "absent.onnx: cannot be read"),
    ],
)
def test_a_mistake_is_one_line_and_a_failing_exit(cli, words, cause):
    code, _, errors = cli(*words.split())
    assert code != 0 and cause in errors and errors.count("\n") == 1


def test_a_missing_extra_says_how_to_install_it():
    code = "import sys; sys.modules['torch'] = None; sys.stderr = sys.stdout\n"
    code += "from fridgefeast_env.cli import main; print(main(['train']))"
    assert python(code).endswith('pip install ".[train]"\n1\n')


def test_help():
    assert "arena" in subprocess.run([*COMMAND, "--help"], capture_output=True, text=True, check=True).stdout
