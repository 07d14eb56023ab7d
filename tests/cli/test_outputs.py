"""Every output of these commands is checked before the work, and none costs another."""

import json
import os
import shutil
import signal

import numpy as np
import pytest
from PIL import Image, ImageSequence

from fridgefeast_env.arena import matches
from fridgefeast_env.cli.timing import paths
from fridgefeast_env.core import replays
from fridgefeast_env.reports.tables import to_text
from tests.helpers import ROOT, SAMPLES, playthrough

ARENA = "arena greedy random --games 2 --workers 1"
SPEED = "speed --paths aec --seconds 0.01 --rounds 1"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A function that gives all the files in the working folder."""
    monkeypatch.chdir(tmp_path)
    os.mkdir("games")
    for name in ("mine.toml", "games/bot0-bot1-game1.json"):
        shutil.copyfile(SAMPLES / "cards-1-fridge_feast.toml", name)
    shutil.copyfile(SAMPLES / "replay-1-fridge_feast.json", "game.json")
    shutil.copyfile(ROOT / "policies/fridge_feast/easy-v1-2p.onnx", "mine.onnx")
    Image.new("RGB", (2, 2)).save("photo.png")
    return lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("balance --json mine.toml", "is not a JSON file"),
        ("balance --cards mine.toml --json mine.toml", "the command reads this file"),
        ("balance --csv game.json", "is not a CSV file"),
        ("balance --plot mine.toml", ".png"),
        ("balance --json out --csv out", "--json writes there too"),
        ("arena master:mine.onnx greedy --json mine.onnx", "the command reads this file"),
        ("arena --json strong greedy random", "this is a bot's name"),
        (f"{ARENA} --json games", "not a folder"),
        (f"{ARENA} --json mine.onnx", "is not a JSON file"),
        (f"{ARENA} --plot mine.toml/out.png", "is a file, not a folder"),
        (f"{ARENA} --replays mine.toml", "is a file, not a folder"),
        (f"{ARENA} --progress mine.toml", "is no progress file"),
        (f"{ARENA} --replays new --json new", "--json writes there too"),
        (f"{ARENA} --progress out --json out", "--json writes there too"),
        (f"{SPEED} --json mine.toml", "is not a JSON file"),
        (f"{SPEED} --plot games/bot0-bot1-game1.json", ".png"),
        ("play random --save game.json", "exists already"),
        ("play random --save mine.toml/game.json", "is a file, not a folder"),
        ("replay game.json --gif game.json", "the command reads this file"),
        ("replay game.json --gif photo.png", "is not a GIF"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(cli, files, monkeypatch, words, cause):
    monkeypatch.delattr(matches, "play")
    monkeypatch.delattr(paths, "measure")
    before = files()
    code, text, errors = cli(*words.split())
    assert (code, text) == (1, "")
    assert cause in errors
    assert files() == before


@pytest.mark.parametrize(
    "words", [f"{ARENA} --json out --replays new", "balance --games 2 --json out --csv table", f"{SPEED} --json out"]
)
def test_a_result_replaces_an_earlier_one(cli, words, tmp_path):
    assert cli(*words.split())[0] == 0
    first = (tmp_path / "out").read_text()
    assert cli(*words.split())[0] == 0
    assert (tmp_path / "out").read_text() != first


def test_a_closed_pipe_costs_no_file(cli, monkeypatch):
    def closed(text):
        raise BrokenPipeError

    monkeypatch.setattr("sys.stdout.write", closed)
    assert cli("balance", "--games", 2, "--json", "out", "--csv", "table")[0] == 1
    assert os.path.getsize("out") > 0
    assert os.path.getsize("table") > 0


def test_a_stopped_speed_reports_the_paths_that_it_has_timed(cli, monkeypatch):
    monkeypatch.setitem(paths.PATHS, "aec", lambda rules: {"quick": lambda: 1})
    monkeypatch.setitem(paths.PATHS, "batch", lambda rules: {"stopped": lambda: signal.raise_signal(signal.SIGTERM)})
    code, text, _ = cli("speed", "--seconds", 0.001, "--json")
    assert code == 143
    assert list(json.loads(text)["paths"]) == ["aec"]


@pytest.mark.parametrize(
    ("words", "flag"),
    [(f"{ARENA} --simulations 5", "--simulations"), ("balance --games 2 --move-seconds 1", "--move-seconds")],
)
def test_a_flag_with_no_effect_draws_a_warning(cli, words, flag):
    assert f"fridgefeast: warning: {flag} has no effect" in cli(*words.split())[2]


def test_each_frame_of_a_gif_shows_its_position(cli, name, tmp_path):
    games = [game.clone() for game, _ in zip(playthrough(name, 0), range(5), strict=False)]
    (tmp_path / "short.json").write_text(json.dumps(replays.record(games[-1], [])))
    assert cli("replay", "short.json", "--gif", "out.gif", "--seat", 0)[0] == 0
    with Image.open("out.gif") as gif:
        assert (gif.info["loop"], gif.info["duration"]) == (0, 500)
        for frame, game in zip(ImageSequence.Iterator(gif), games, strict=True):
            errors = np.abs(np.array(frame.convert("RGB"), int) - np.array(game.rules.draw_picture(game.view(0))))
            assert (errors > 60).mean() < 1e-4


def test_a_table_leaves_names_as_they_are():
    assert to_text([["bot", "games"], ["1e3", "007"], ["1.50", "nan"]]) == "bot   games\n1e3   007\n1.50  nan"
