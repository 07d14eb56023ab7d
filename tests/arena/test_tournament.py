"""`tournament` and `evaluate`, through public names."""

import json
import runpy
import warnings

import numpy as np
import pytest

from fridgefeast_env import TextBot, evaluate, load_policy, tournament
from tests.helpers import ROOT, SAMPLES, first_illegal


class Nth:
    """Plays the legal move at a place in the list, and counts its moves."""

    def __init__(self, place):
        self.place = place
        self.moves = 0

    def act(self, seen):
        self.moves += 1
        return int(np.flatnonzero(seen["action_mask"])[self.place])


class Cheat:
    def act(self, seen):
        return first_illegal(seen["action_mask"])


@pytest.mark.parametrize("players", [2, 3])
def test_the_matrix_holds_what_evaluate_gives(players):
    names = ["random", "greedy", "strong"]
    result = tournament(names, games=30, seed=7, anchor="greedy", num_players=players)
    assert result.names == names
    assert result.matrix[1, 2] == evaluate("greedy", "strong", 30, 7, num_players=players).win_share
    assert result.matrix[1, 0] > 0.8 > 0.2 > result.matrix[0, 1]
    assert result.matrix.diagonal() == pytest.approx(1 / players)
    assert result.ratings[0] < result.ratings[1] == 0 < result.ratings[2]


def test_it_is_what_the_command_runs_and_what_the_sample_holds(cli):
    result = tournament(["greedy", "random"], games=20, seed=0, anchor="greedy")
    words = "arena", "greedy", "random", "--games", 20, "--seed", 0, "--anchor", "greedy", "--workers", 1
    assert json.loads(cli(*words, "--json")[1]) == result.to_json()
    assert cli(*words)[1] == f"{result}\n"
    assert json.loads((SAMPLES / "arena-results-2.json").read_text()).keys() == result.to_json().keys()
    [row] = [row for row in result.to_json()["bots"] if row["bot"] == "random"]
    assert row["rating_interval"][0] is None and row["rating_interval"][1] < 0


def test_bots_may_be_objects_mixtures_and_have_labels():
    mine = Nth(0)
    bots = {"mine": mine, "blend": {"greedy": 1, "random": 3}, "loaded": load_policy("greedy", "local_foods")}
    result = tournament(bots, games=4, seed=0, anchor=mine)
    assert result.names == ["mine", "blend", "loaded"] and result.ratings[0] == 0
    assert result.to_json()["game"] == "local_foods" and mine.moves > 0


@pytest.mark.slow
def test_workers_change_nothing():
    alone, shared = (tournament([Nth(-1), "greedy"], 4, 0, workers=workers).to_json() for workers in (None, 1))
    assert alone == shared


@pytest.mark.parametrize(
    ("bots", "more", "cause"),
    [
        (["greedy"], {}, "needs 2 to 64 bots"),
        ("greedy", {}, "takes a list"),
        (["greedy", "random"], {"anchor": "easy"}, "anchor easy must be one of"),
        (["greedy", TextBot(lambda messages: "1")], {"workers": 2}, "cannot be sent to another process"),
    ],
)
def test_mistakes_are_named(bots, more, cause):
    with pytest.raises(ValueError, match=cause):
        tournament(bots, 2, **more)


def test_progress_knows_an_object_that_has_played_and_one_that_was_changed(tmp_path):
    def play(*bots):
        before = mine.moves
        return tournament(bots, games=4, progress=tmp_path / "league"), mine.moves - before

    mine = Nth(0)
    first, moves = play(mine, "greedy")
    again, none = play(mine, "greedy")
    assert moves > none == 0 and again.to_json() == first.to_json()
    more, _ = play(mine, "greedy", "random")
    assert more.matrix[:2, :2].tolist() == first.matrix.tolist()
    assert play(mine, "greedy", "random")[1] == 0
    mine.place = -1
    with pytest.warns(UserWarning, match="Nth has changed"):
        assert play(mine, "greedy")[1] > 0


def test_score_parts_add_up_to_the_margin(name):
    result = evaluate("greedy", "random", 20, 0, game=name)
    assert len(result.score_parts) > 2
    assert sum(result.score_parts.values()) - sum(result.opponent_score_parts.values()) == pytest.approx(result.margin)
    best = tournament(["greedy", "random"], 20, 0, game=name).to_json()["bots"][0]
    assert best["score_parts"] == result.score_parts


def test_a_forfeits_penalty_is_no_margin():
    with pytest.warns(UserWarning, match="forfeited"):
        result = evaluate("random", Cheat(), 20, 0, game="local_foods")
    assert result.win_share == 1 and abs(result.margin) < 50


def test_a_text_bots_random_moves_are_counted_and_shown():
    bot = TextBot(lambda messages: "no idea", retries=0)
    result = evaluate(bot, bot, 2, 0, max_rounds=2)
    assert result.random_moves + result.opponent_random_moves == bot.moves > result.random_moves > 0
    assert f"{result.random_moves} random moves" in str(result)
    with warnings.catch_warnings(action="error"):
        assert "TextBot made" in str(tournament([bot, "greedy"], 2, 0, max_rounds=2))


def test_the_psro_example_ends_with_a_mixture_that_beats_its_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    population, weights = runpy.run_path(str(ROOT / "examples/psro.py"))["psro"](rounds=2, tries=6, games=20)
    assert len(population) == 3 and sum(weights) == pytest.approx(1)
    mixture = dict(zip(population, weights, strict=True))
    assert evaluate(mixture, population[0], 100, 1).interval[0] > 0.5
