"""A tournament that is stopped goes on where it was."""

import json
import os
import shutil
import signal

import pytest

from fridgefeast_env.arena import matches
from fridgefeast_env.arena.progress import ProgressFile
from tests.helpers import ROOT, SAMPLES

SAMPLE = SAMPLES / "arena-progress-2.jsonl"  # the first of this tournament's two matches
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


@pytest.mark.parametrize("version", [1, 2])
def test_the_sample_goes_on_to_the_results_of_an_unbroken_run(cli, played, tmp_path, version):
    shutil.copyfile(SAMPLES / f"arena-progress-{version}.jsonl", "sample")
    code, resumed, _ = cli(*TOURNAMENT.split(), "--progress", "sample", "--replays", "resumed")
    assert (code, played) == (0, [1])
    unbroken = json.loads(cli(*TOURNAMENT.split(), "--seed", 0, "--replays", "unbroken")[1])
    if version == 1:  # It kept no score parts.
        for row in unbroken["bots"] + unbroken["pairings"]:
            row.update({key: {} for key in row if key.endswith("score_parts")})
    assert json.loads(resumed) == unbroken
    assert cli(*TOURNAMENT.split(), "--progress", "sample")[1] == resumed
    assert played == [1, 0, 1]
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


def test_a_stop_replaces_no_finished_results(cli, played, tmp_path):
    words = *TOURNAMENT.split(), "results.json", "--seed", 0
    assert cli(*words)[0] == 0
    assert sorted(os.listdir()) == ["results.json", "sample"]
    finished = (tmp_path / "results.json").read_text()
    played.stops[3] = signal.SIGTERM
    code, text, errors = cli(*words)
    assert code == 143 and text.startswith("250 games a pairing")
    assert "results.json is left as it was" in errors
    assert (tmp_path / "results.json").read_text() == finished


def test_games_are_on_disk_before_any_stop(cli, monkeypatch):
    """So a kill, which runs no handler, loses none."""
    lines = []
    play = matches.play

    def look_and_play(*arguments):
        lines.append(len(ProgressFile("arena-1.progress").read()[1]))
        return play(*arguments)

    monkeypatch.setattr(matches, "play", look_and_play)
    assert cli(*TOURNAMENT.split())[0] == 0
    assert lines == [0, 1]


def test_another_bot_plays_only_the_new_pairings(cli, played):
    words = "--games", 260, "--workers", 1, "--progress", "sample", "--json"
    results = json.loads(cli("arena", "random", "easy", "greedy", *words)[1])
    assert played == [0, 0, 1, 1, 1]
    assert results["matrix"][2][0] > 0.9


def test_a_stopped_balance_reports_its_finished_games(cli, played):
    played.stops[1] = signal.SIGTERM
    code, partial, _ = cli("balance", "--bot", "greedy", "--seed", 0, "--json", "--csv", "out.csv")
    assert code == 143
    assert json.loads(partial) == json.loads(
        cli("balance", "--bot", "greedy", "--seed", 0, "--json", "--games", 125)[1]
    ) | {"stopped": True}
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
        (b'"format": 2', b'"format": 3', "sample: format version 3 is newer"),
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
def test_a_bot_that_has_changed_plays_anew(cli, tmp_path, bot):
    for level, end in (("easy", "argmax()"), ("medium", "nonzero()[0][-1]")):
        shutil.copyfile(ROOT / f"policies/fridge_feast/{level}-v1-2p.onnx", "mine.onnx")
        (tmp_path / "mine.py").write_text(f"class Bot:\n def act(self, seen): return seen['action_mask'].{end}")
        code, _, errors = cli("arena", bot, "greedy", "--games", 2, "--workers", 1, "--progress", "new")
        assert code == 0
        assert (f"{bot} has changed since its games in new" in errors) == (level == "medium")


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
