"""Reviewing a replay, as a command and as a route."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.arena.review import MAX_STEPS, Judge, read_replay, review_game
from fridgefeast_env.bots import calibration
from fridgefeast_env.core import replays
from fridgefeast_env.server import create_app
from tests.games.fridge_feast.positions import EXCHANGE, FIRST, PASS, after, player
from tests.helpers import SAMPLES, playthrough

REPLAY = SAMPLES / "replay-1-fridge_feast.json"


@pytest.fixture(scope="module", params=["strong-v1", "greedy"])
def review(request):
    judge = Judge(load_policy(request.param))
    return lambda game: review_game(read_replay(replays.record(game, ["a", "b"])), judge, request.param)


def test_passing_up_the_winning_recipe_is_the_costliest_move(review):
    recipes = fridge_feast_v0.new_game().rules.cards.recipes
    blt = next(card for card in recipes if card.name == "BLT")
    others = [
        card.name for card in sorted(recipes, key=lambda card: card.points) if card.name not in ("BLT", "Risotto")
    ]
    table = [player(public=others[2:7]), player(fresh=" ".join(blt.needs), public=others[:2] + others[7:9])]
    game = after(players=table, player=1, phase="cook", options={"goal_cards": False})
    better = game.clone()
    better.step(FIRST)
    game.step(PASS)
    assert (game.ranks(), better.ranks()) == ([0, 1], [1, 0])
    result = review(game)
    (mistake,) = result["costliest"][1]
    assert (mistake["step"], mistake["best_action"], mistake["cost"], mistake["text"]) == (0, FIRST, 1, "pass")
    assert result["steps"][0]["chances"][1] > 0.7 and result["steps"][1]["chances"] == [1, 0]
    assert review(better)["costliest"] == [[], []]


def test_changing_the_secrets_changes_no_judgement(review):
    start = fridge_feast_v0.new_game(seed=4).to_dict()
    other = json.loads(json.dumps(start))
    rival, deck = other["players"][1], other["recipe_deck"]
    rival["private_recipe"], deck[-1] = deck[-1], rival["private_recipe"]
    goals = fridge_feast_v0.new_game().rules.cards.goal_names
    rival["goal"] = next(goal for goal in goals if goal not in [entry["goal"] for entry in start["players"]])
    other["ingredient_deck"][10:] = other["ingredient_deck"][:9:-1]
    other["generator"] = "1234"
    results = []
    for position in (start, other):
        game = fridge_feast_v0.from_dict(position)
        for action in (EXCHANGE, 0, 4, 8, 12, 1):
            game.step(action)
        results.append(review(game))
    own, rivals = ([[step["chances"][seat] for step in result["steps"]] for result in results] for seat in (0, 1))
    assert own[0] == own[1] and rivals[0] != rivals[1]
    assert results[0]["costliest"][0] == results[1]["costliest"][0] != []


@pytest.mark.slow
def test_the_chances_come_true_in_other_games(name):
    bot = load_policy("strong-v1", name)
    curve = calibration.calibrate(bot, lambda: None)
    values, shares = calibration.self_play(bot, range(1000, 1600), lambda: None)
    chances = curve.chances(values)
    for fifth in range(5):
        inside = (chances * 5).astype(int) == fifth
        assert np.mean(shares[inside]) == pytest.approx(np.mean(chances[inside]), abs=0.08)


@pytest.mark.slow
def test_the_route_gives_the_commands_review_with_each_steps_view_and_events(cli):
    stored = json.loads(REPLAY.read_text())
    client = TestClient(create_app(game="fridge_feast", policy="strong", only_cards=True))
    served = client.post("/v1/review", json={"replay": stored, "seat": 2}).json()
    events = []
    for step, game in zip(served["steps"], replays.read(stored), strict=True):
        events += step.pop("events")
        assert step.pop("view") == game.view(2) and events == game.events(2)
    assert served["score_parts"] == game.score_parts()
    printed = json.loads(cli("review", REPLAY, "--json")[1])
    assert printed["format"] == 1 and all(printed[key] == served[key] for key in printed.keys() - {"policy"})

    *_, unfinished = playthrough("fridge_feast", 0, cards="food-truck", max_rounds=2)
    forfeited = fridge_feast_v0.new_game(seed=0)
    forfeited.forfeit()
    for game, judge in ((unfinished, "greedy"), (forfeited, "strong"), (fridge_feast_v0.new_game(seed=0), "strong")):
        assert client.post("/v1/review", json={"replay": replays.record(game, [])}).json()["policy"] == judge
    for wrong, cause in (
        ({"seat": 3}, "seat"),
        ({"policy": "master"}, "unknown policy"),
        ({"replay": stored | {"actions": [0] * (MAX_STEPS + 1)}}, "up to 10,000 actions"),
        ({"replay": stored | {"actions": [99]}}, "actions[0]"),
        ({"replay": stored | {"start": stored["start"] | {"cards": "cards.toml"}}}, "cards"),
    ):
        assert cause in client.post("/v1/review", json={"replay": stored} | wrong).json()["detail"]


def test_the_command_prints_a_table_and_keeps_its_input(cli, tmp_path):
    *_, game = playthrough("local_foods", 0, greed=0, days=2)
    path = tmp_path / "game.json"
    path.write_text(json.dumps(replays.record(game, ["\x1b[2Jann", "bo"])))
    code, out, _ = cli("review", path, "--policy", "greedy", "--seat", 1)
    assert code == 0 and "The costliest moves of seat 1 (bo)" in out and "\x1b" not in out and "of seat 0" not in out
    assert "reads this file" in cli("review", path, "--json", path)[2]
    assert "cannot judge" in cli("review", path, "--policy", "random")[2]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.slow
def test_no_move_costs_more_than_the_seat_had(review, seed):
    *_, game = playthrough("fridge_feast", seed, greed=0.5)
    found = review(game)
    listed = [(seat, move) for seat, moves in enumerate(found["costliest"]) for move in moves]
    assert len(listed) > 4
    assert all(move["cost"] <= found["steps"][move["step"]]["chances"][seat] for seat, move in listed)
