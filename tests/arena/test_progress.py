"""A tournament that is stopped goes on where it was."""

import json
import os
import shutil
import signal

import pytest

from fridgefeast_env.arena import matches
from fridgefeast_env.arena.progress import ProgressFile
from tests.helpers import ROOT, SAMPLES

SAMPLE = SAMPLES / "arena-progress-1.jsonl"  # the first of this tournament's two matches
TOURNAMENT = "arena greedy random --games 260 --workers 1 --json"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(SAMPLE, "sample")


@pytest.fixture
def played(monkeypatch):
    """The matches that get played. Put a signal in `played.stops`, by the count of matches, to have it sent."""

    class Log(list):
        def __init__(self):
            self.stops = {}

        def play(self, rules, runners, match):
            if number := self.stops.pop(len(self), None):
                signal.raise_signal(number)
            self.append(match.number)
            return play(rules, runners, match)

    play = matches.play
    monkeypatch.setattr(matches, "play", (log := Log()).play)
    return log


def test_the_sample_goes_on_to_the_results_of_an_unbroken_run(cli, played, tmp_path):
    code, resumed, _ = cli(*TOURNAMENT.split(), "--progress", "sample", "--replays", "resumed")
    assert (code, played) == (0, [1])
    assert resumed == cli(*TOURNAMENT.split(), "--seed", 0, "--replays", "unbroken")[1]
    assert sorted(os.listdir()) == ["resumed", "sample", "unbroken"]
    replays = [{path.name: path.read_text() for path in (tmp_path / run).iterdir()} for run in ("resumed", "unbroken")]
    assert len(replays[0]) == 10
    assert replays[0] == replays[1]


def test_a_stop_reports_the_deals_that_all_pairings_have_played_and_keeps_the_rest(cli, played):
    words = ["arena", "greedy", "random", "greedy", "--workers", 1, "--seed", 5, "--json"]
    played.stops[4] = signal.SIGTERM
    code, partial, errors = cli(*words, "--games", 260)
    assert code == 143
    assert "stopped after 760 of 780 games; to go on, run the same command with --progress arena-1.progress" in errors
    resumed = cli(*words, "--games", 260, "--progress", "arena-1.progress")[1]
    assert played == [0, 0, 0, 1, 1, 1]
    assert resumed == cli(*words, "--games", 260)[1]
    assert json.loads(partial) == json.loads(cli(*words, "--games", 250)[1]) | {"stopped": True}


def test_a_stopped_balance_reports_its_finished_games(cli, played):
    played.stops[1] = signal.SIGTERM
    code, partial, _ = cli("balance", "--seed", 0, "--json", "--csv", "out.csv")
    assert code == 143
    assert json.loads(partial) == json.loads(cli("balance", "--seed", 0, "--json", "--games", 125)[1]) | {
        "stopped": True
    }
    assert os.path.getsize("out.csv") > 1000


def test_a_line_that_a_kill_cut_short_is_played_again(cli, played, tmp_path):
    (tmp_path / "cut").write_bytes(SAMPLE.read_bytes()[:-100])
    first = cli(*TOURNAMENT.split(), "--progress", "cut")[1]
    assert cli(*TOURNAMENT.split(), "--progress", "cut")[1] == first
    assert played == [0, 1]
    assert (tmp_path / "cut").read_bytes().startswith(SAMPLE.read_bytes())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"[1.0, 0.0]", b"[0.0, 1.0]", "sample: line 2 is damaged"),
        (b'"margins"', b"\0\xff", "sample: line 2 is damaged"),
        (b'"seed": 0', b'"seed": 1', "sample: line 1 is damaged"),
        (b'"format": 1', b'"format": 2', "sample: format version 2 is newer"),
        (b"{", b"\0", "sample: this file exists already and is no progress file"),
    ],
)
def test_a_damaged_file_is_refused_by_name_and_left_alone(cli, tmp_path, old, new, cause):
    damaged = SAMPLE.read_bytes().replace(old, new, 1)
    (tmp_path / "sample").write_bytes(damaged)
    code, text, errors = cli(*TOURNAMENT.split(), "--progress", "sample")
    assert (code, text) == (1, "")
    assert cause in errors
    assert (tmp_path / "sample").read_bytes() == damaged


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("greedy random --games 260 --seed 1", "seed 0, not 1"),
        ("greedy random --games 500", "games 260, not 500"),
        ("random greedy --games 260", "bots ['greedy', 'random']"),
        ("greedy random --games 260 --option max_rounds=9", "options {}, not {'max_rounds': 9}"),
        ("greedy random --games 260 --cards food-truck", "cards"),
        ("greedy random --games 260 --game local_foods", "game fridge_feast-v0"),
    ],
)
def test_another_tournaments_file_is_refused(cli, words, cause):
    errors = cli("arena", *words.split(), "--workers", 1, "--progress", "sample")[2]
    assert f"sample: this is from another tournament, with {cause}" in errors


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["mine.onnx", "mine:Bot"])
def test_a_bot_that_has_changed_is_refused(cli, tmp_path, bot):
    for level, end in (("easy", "argmax()"), ("medium", "nonzero()[0][-1]")):
        shutil.copyfile(ROOT / f"policies/fridge_feast/{level}-v1-2p.onnx", "mine.onnx")
        (tmp_path / "mine.py").write_text(f"class Bot:\n def act(self, seen): return seen['action_mask'].{end}")
        code, _, errors = cli("arena", bot, "greedy", "--games", 2, "--workers", 1, "--progress", "new")
        assert code == (level == "medium")
    assert f"new: this is from another tournament: {bot} has changed" in errors


def test_a_time_limit_may_be_added_with_a_warning(cli):
    code, _, errors = cli(*TOURNAMENT.split(), "--progress", "sample", "--move-seconds", 5)
    assert code == 0
    assert "sample was begun with another --move-seconds" in errors


def test_a_second_run_is_locked_out(cli):
    with ProgressFile("sample").locked():
        for _ in range(2):
            assert (
                "sample: another tournament is using this file" in cli(*TOURNAMENT.split(), "--progress", "sample")[2]
            )
