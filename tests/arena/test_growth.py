"""Memory grows by little with the games, and work in proportion to a game's length."""

import gc
import json
import sys
import tracemalloc

import pytest

from fridgefeast_env import evaluate, fridge_feast_v0
from fridgefeast_env.arena import matches
from fridgefeast_env.core import replays
from fridgefeast_env.core.canvas import Canvas


@pytest.mark.parametrize(
    ("words", "most"), [("arena greedy random --workers 1", 80), ("balance", 250), ("evaluate", 80)]
)
def test_few_bytes_are_kept_for_each_game(cli, monkeypatch, words, most):
    """The memory in use is noted as each match begins. A game's state alone has about 1,000 bytes."""
    used = []
    play = matches.play

    def play_and_note(rules, runners, match):
        if match.number == 2:
            tracemalloc.start()
        if match.number in (3, 7):
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0] / (match.deals * len(match.seatings)))
        if match.number == 7:
            tracemalloc.stop()
        return play(rules, runners, match)

    monkeypatch.setattr(matches, "play", play_and_note)
    if words == "evaluate":
        evaluate("greedy", "random", 2000, 0, max_rounds=2)
    else:
        cli(*words.split(), "--games", 1000 if words == "balance" else 2000, "--option", "max_rounds=2")
    assert 0 < (used[1] - used[0]) / 4 < most


def calls_made(function):
    calls = 0

    def note(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(note)
    try:
        function()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("flags", [(), pytest.param(("--gif", "game.gif"), marks=pytest.mark.slow)])
def test_a_replay_takes_as_many_calls_a_move_however_long_it_is(cli, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Canvas, "text", lambda *arguments: None)  # Drawing letters is slow.
    game = fridge_feast_v0.new_game(0, max_rounds=200)
    exchange = next(action for action in game.legal_actions() if "exchange" in game.describe(action).lower())

    def calls_for(moves):
        while len(game.history.actions) < moves:
            game.step(exchange if exchange in game.legal_actions() else game.legal_actions()[-1])
        (tmp_path / "game.json").write_text(json.dumps(replays.record(game, [])))
        return calls_made(lambda: cli("replay", "game.json", *flags))

    _, short, longer, longest = map(calls_for, (2, 4, 24, 164))  # The first loads code.
    assert 100 < (longest - longer) / 140 < 1.1 * (longer - short) / 20
