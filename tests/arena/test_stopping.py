"""Real signals, to real commands whose bots hang."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from fridgefeast_env.arena.isolation.workers import local_workers
from fridgefeast_env.core import replays
from tests.arena import rogues
from tests.helpers import COMMAND

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these look at processes through /proc")

ARENA = "arena rogues:Stuck greedy --games 260 --seed 0 --json out.json"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a command in a folder with the rogues, and with a folder for temporary files of its own."""
    shutil.copy(rogues.__file__, tmp_path)
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    started = []

    def start(words, variables=(("TMPDIR", str(tmp_path / "tmp")),)):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(
            subprocess.Popen(
                [*COMMAND, *words.split()],
                env=os.environ | dict(variables),
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as at a terminal
                text=True,
                **pipes,
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 280
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def stop_once_stuck(process, number):
    """Send one signal, and return the errors once the worker, the bot and the bot's own child are all gone."""
    wait_until(lambda: os.path.exists("pids") or process.poll() is not None)
    process.send_signal(number)
    errors = process.communicate(timeout=280)[1]
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))
    assert "Traceback" not in errors
    return errors


def results_of(process):
    errors = process.communicate(timeout=280)[1]
    assert process.returncode == 0, errors
    return json.loads(Path("out.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "number"),
    [
        (f"{ARENA} --workers 1", signal.SIGTERM),
        (f"{ARENA} --workers 1", signal.SIGINT),
        ("balance --bot rogues:Stuck --json out.json", signal.SIGTERM),
    ],
)
def test_one_signal_keeps_the_results_and_leaves_nothing_behind(start, words, number):
    Path("trap").touch()
    process = start(words)
    stop_once_stuck(process, number)
    assert process.returncode == 128 + number
    assert json.loads(Path("out.json").read_text())["stopped"]
    assert os.listdir("tmp") == []
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.slow
def test_a_killed_tournament_takes_its_workers_along_and_goes_on(start):
    Path("trap").touch()
    process = start(f"{ARENA} --workers 1 --progress kept")
    wait_until(lambda: os.path.exists("kept") and Path("kept").read_text().count("\n") == 2)
    stop_once_stuck(process, signal.SIGKILL)
    os.remove("trap")
    assert results_of(start(f"{ARENA} --workers 1 --progress kept")) == results_of(start(f"{ARENA} --workers 2"))


@pytest.mark.slow
def test_a_game_against_a_hung_bot_stops_and_keeps_its_replay(start):
    process = start("play rogues:StuckAtItsMove --save game.json")
    process.stdin.write("\n".join([str(number) for number in range(30)] * 9))
    process.stdin.flush()
    stop_once_stuck(process, signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM
    *_, game = replays.read("game.json")
    assert game.player == 1


def die_once(marker):
    if not marker.exists():
        marker.touch()
        os._exit(9)
    return os.getpid()


@pytest.mark.slow
def test_a_job_whose_worker_dies_is_run_again_unless_it_is_isolated(tmp_path):
    with local_workers(1) as executor:
        pid = executor.submit(die_once, tmp_path / "first").result()
    assert not is_running(pid)
    with local_workers(1, isolated=True) as executor:
        died, *others = (executor.submit(die_once, tmp_path / "second") for _ in range(3))
        assert str(died.exception()) == "a worker ended with exit code 9"
        assert len({job.result() for job in others}) == 2


@pytest.mark.libraries
@pytest.mark.skipif([name for _, name in socket.if_nameindex()] != ["lo"], reason="run this through .ci/isolated")
def test_on_ray_too_a_bot_costs_only_its_own_games(start):
    bots = "rogues:Counting__die__act rogues:Forgetful__hang_in_c"
    words = f"arena {bots} --games 6 --seed 0 --move-seconds 5 --json out.json --workers 2"
    variables = {"PYTHONPATH": os.pathsep.join([os.getcwd(), os.environ.get("PYTHONPATH", "")])}
    process = start(f"{words} --ray local", variables)
    assert "--workers has no effect with --ray" in process.stderr.readline()
    results = results_of(process)
    assert results == results_of(start(words))
    faults = {row["fault"] for row in results["bots"]}
    assert faults == {"ended its process with exit code 7", "took more than 5 s to move"}
