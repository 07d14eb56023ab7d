import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import types

import numpy as np
import psutil
import pytest

from fridgefeast_env.bots.simple import RandomBot
from fridgefeast_env.cli.timing import paths, server
from fridgefeast_env.core import registry
from tests.helpers import COMMAND

PATIENCE = 200  # seconds


class Clock:
    """Stands in for the `time` module. It moves only when a contender says so."""

    def __init__(self):
        self.now = 0.0

    def perf_counter(self):
        return self.now

    def stepper(self, *rates):
        """Takes one second a call, and makes so many steps in each call in turn. The first call is the warm-up."""
        steps = iter(rates)

        def step():
            self.now += 1
            return next(steps)

        return step


class CountingGame:
    """An env with RLCard's interface, whose games last three moves."""

    def __init__(self):
        self.moves = []

    def reset(self):
        self.left = 3
        return {"legal_actions": {4: None, 7: None}}, 0

    def is_over(self):
        return not self.left

    def step(self, action):
        self.moves.append(action)
        self.left -= 1
        return {"legal_actions": {4: None, 7: None}}, 0


def test_a_ratio_is_the_median_of_the_rounds_ratios(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(paths, "time", clock)
    contest = {"ours": clock.stepper(1, 100, 600, 200), "absent": None, "peer": clock.stepper(1, 10, 20, 50)}
    results = paths.measure(registry.ruleset(), {"aec": contest}, seconds=1, rounds=3)
    assert results["paths"]["aec"] == {
        "ours": {"steps_per_second": 200, "ratio": 1, "ratio_range": [1, 1]},
        "absent": None,
        "peer": {"steps_per_second": 20, "ratio": 10, "ratio_range": [4, 30]},
    }
    contest = {"ours": clock.stepper(1, 100, 600, 200), "absent": None, "peer": clock.stepper(1, 50, 20, 10)}
    text = paths.as_text(paths.measure(registry.ruleset(), {"aec": contest}, seconds=1, rounds=3))
    assert "20.0x" in text and "not installed" in text  # The ratio of the medians would be 10.


def test_the_command_times_a_peer_that_is_installed_and_names_those_that_are_not(cli, monkeypatch):
    peer = CountingGame()
    monkeypatch.setitem(sys.modules, "rlcard", types.SimpleNamespace(make=lambda name: peer))
    for absent in ("pettingzoo.classic.leduc_holdem_v4", "pettingzoo.classic.texas_holdem_v4"):
        monkeypatch.setitem(sys.modules, absent, None)
    monkeypatch.setitem(sys.modules, "open_spiel.python.rl_environment", None)
    code, text, _ = cli("speed", "--paths", "aec", "--seconds", 0.02, "--rounds", 1, "--json")
    timed = {name: found for name, found in json.loads(text)["paths"]["aec"].items() if found}
    assert code == 0 and list(timed) == ["Fridge Feast, AEC", "RLCard Leduc Hold'em"]
    ours, theirs = timed.values()
    assert theirs["ratio"] == pytest.approx(ours["steps_per_second"] / theirs["steps_per_second"])
    assert peer.moves and set(peer.moves) <= {4, 7}
    assert paths.peers.rlcard("any")() == 3


def test_envpool_is_given_legal_moves_for_the_envs_that_it_names(monkeypatch):
    info = {"legal_action_mask": np.array([[0, 1, 0], [1, 0, 1]], bool), "env_id": np.array([1, 0])}
    played = set()

    def step(actions, env_id):
        assert actions.dtype == np.int32 and env_id is info["env_id"]
        played.add(tuple(actions))
        return None, None, None, None, info

    envs = types.SimpleNamespace(reset=lambda: (None, info), step=step)
    monkeypatch.setitem(sys.modules, "envpool", types.SimpleNamespace(make_gymnasium=lambda name, **options: envs))
    stepper = paths.peers.envpool("any", 2)
    assert [stepper() for _ in range(20)] == [2] * 20 and played == {(1, 0), (1, 2)}


def test_the_compact_path_times_a_compact_batch(cli, monkeypatch):
    forms = set()
    choose = RandomBot.choose

    def noting(bot, observations, masks):
        forms.add(observations.dtype.name)
        return choose(bot, observations, masks)

    monkeypatch.setattr(RandomBot, "choose", noting)
    monkeypatch.setitem(sys.modules, "jax", None)
    code, text, _ = cli("speed", "--paths", "batch-compact", "--seconds", 0.01, "--rounds", 1)
    assert code == 0 and "compact batch of 1,024" in text and forms == {"uint8"}


def wait_for(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def servers_of(parent):
    return [child for child in parent.children() if not has_ended(child) and "serve" in child.cmdline()]


@pytest.mark.slow
def test_the_server_answers_and_stops_with_its_contest():
    contest = server.PATHS["server"](registry.ruleset())
    assert [stepper() for stepper in contest.values()] == [1, 1]
    (child,) = [child for child in servers_of(psutil.Process()) if server.exit_with_parent.__name__ in child.cmdline()]
    del contest
    assert has_ended(child)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="these signals are POSIX's")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_no_server_is_left_when_the_command_is_stopped(signal_name):
    words = [*COMMAND, "speed", "--paths", "server", "--seconds", "600"]
    command = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    children = []
    try:
        children = wait_for(lambda: servers_of(psutil.Process(command.pid)))
        wait_for(lambda: any(link.status == psutil.CONN_ESTABLISHED for link in children[0].net_connections()))
        command.send_signal(getattr(signal, signal_name))
        command.wait(PATIENCE)
        wait_for(lambda: has_ended(children[0]))
    finally:
        command.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
