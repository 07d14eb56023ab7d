"""A client sends the game's moves with a view, and a bot with memory plays as if it had sat through them."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.bots.search import SearchBot
from fridgefeast_env.core import replays
from fridgefeast_env.server import create_app
from fridgefeast_env.server.settings import BODY_BYTES, MAX_HISTORY
from tests.games.fridge_feast.positions import EXCHANGE, FIRST, PASS
from tests.helpers import ROOT, SAMPLES
from tests.server.serving import deal

RECURRENT = SAMPLES / "policy-2-memory.onnx"
READER = f"master:{ROOT}/policies/fridge_feast/strong-v1-2p.onnx"


@pytest.fixture(scope="module")
def client():
    policies = ["greedy", f"reader={READER}", f"recurrent={RECURRENT}"]
    with TestClient(create_app(game="fridge_feast", cards=["standard", "food-truck"], policy=policies)) as client:
        yield client


def played(moves, **options):
    """A game of `greedy` against itself with seat 0 to move, and that seat's history."""
    game, history, greedy = fridge_feast_v0.new_game(seed=0, **options), [], load_policy("greedy", **options)
    while len(history) < moves or game.player != 0:
        history.append({"view": game.view(0), "action": greedy.act(game.observe(game.player))})
        game.step(history[-1]["action"])
    return game, history


def ask(client, game, history, **keys):
    body = {"policy": "reader", "view": game.view(0), "history": history, "seed": 3, "simulations": 10}
    return client.post("/v1/act", json=body | keys)


@pytest.fixture
def beliefs(monkeypatch):
    """What each search was given as its weights over the secrets."""
    given = []
    monkeypatch.setattr(
        SearchBot, "choose", lambda self, seen, masks, held=None: given.append(held) or masks.argmax(axis=1)
    )
    return given


def test_history_gives_a_bot_the_memory_that_it_would_have_had(client):
    bot, game, history = load_policy(RECURRENT), fridge_feast_v0.new_game(seed=0), []
    memory = bot.initial_memory()
    while len(history) < 12 or game.player != 0:
        action = game.legal_actions()[0]
        if game.player == 0:
            memory = bot.act(game.observe(0), memory)[1]
        history.append({"view": game.view(0), "action": action})
        game.step(action)
    body = {"policy": "recurrent", "view": game.view(0), "seed": 3}
    reply = client.post("/v1/act", json=body | {"history": history}).json()
    bot.reset(3)
    assert reply["action"] == bot.act(game.observe(0), memory)[0]
    assert reply["moves"] != client.post("/v1/act", json=body).json()["moves"]


def test_a_search_holds_the_same_beliefs_when_hosted_and_when_sent_the_history(tmp_path, beliefs):
    settings = {"data": tmp_path, "policy": f"reader={READER}"}
    (seat,) = deal(
        TestClient(create_app(game="fridge_feast", **settings)), players=["human", "reader"], options={"max_rounds": 2}
    )
    seat.play(1)
    client = seat.client = TestClient(create_app(game="fridge_feast", **settings))
    seat.play(5)
    hosted, replay = beliefs[-1], seat.get("/replay").json()
    views = [game.view(1) for game in replays.read(replay)]
    history = [{"view": view, "action": action} for view, action in zip(views, replay["actions"][:-1], strict=False)]
    for sent in (history, history[2:]):
        assert client.post("/v1/act", json={"policy": "reader", "view": views[-2], "history": sent}).is_success
    assert np.allclose(beliefs[-2], hosted) and not np.allclose(beliefs[-1], hosted)


def test_a_search_needs_only_the_moves_that_it_saw_others_make(client, beliefs):
    game, history = played(24, max_rounds=30)
    seen = [entry for entry in history if entry["view"]["player"] == 1 and entry["action"] < PASS]
    bare = [{**entry, "view": {**entry["view"], "options": {}}} for entry in seen]
    assert any(entry["action"] >= FIRST for entry in seen)
    assert all(ask(client, game, sent).is_success for sent in (history, bare, []))
    assert np.allclose(beliefs[0], beliefs[1]) and beliefs[0].std() > 0 and beliefs[2] is None


def test_a_history_that_has_no_effect_or_was_completed_is_reported(client):
    game, history = played(4)
    unused = ask(client, game, history, policy="greedy", simulations=None).json()
    assert unused["warnings"] == ["history: it has no effect on greedy, which has no memory"]
    del history[1]["view"]["top_card"]
    (assumed,) = ask(client, game, history).json()["assumed"]
    assert assumed.startswith("history[1].top_card")


def test_a_history_that_cannot_be_this_games_is_refused_with_the_cause(client):
    game, history = played(6)
    own, theirs = history[:2]
    assert theirs["view"]["player"] == 1 and own["action"] < EXCHANGE
    for wrong, cause in (
        ([{"view": game.view(1), "action": 0}], "history[0]: view: it must be seat 0's"),
        ([own, {"view": 5, "action": 0}], "history[1]: view: should be an entry"),
        ([{"view": own["view"]}], "history[0].action: this key is missing"),
        ([own | {"action": 23}], "has no action 23"),
        ([own | {"action": FIRST}], "player 0 cannot cook"),
        ([theirs | {"action": own["action"]}], "player 1 cannot take"),
        (history[::-1], "send the oldest first"),
        (played(12)[1], "later in the game than the view to move in"),
        (played(1, goal_cards=False)[1], "contradicts the stored goal_cards"),
        (played(1, num_players=3)[1], "contradicts the stored num_players"),
        (played(1, cards="food-truck")[1], "its cards are not those"),
        ([own] * (MAX_HISTORY + 1), f"at most {MAX_HISTORY} items"),
    ):
        reply = ask(client, game, wrong)
        assert reply.status_code == 422 and cause in reply.json()["detail"], cause


def test_the_limits_hold_all_that_a_search_sees_of_the_longest_default_game():
    game = fridge_feast_v0.new_game(num_players=4)
    assert 3 * (game.rules.options.max_rounds + 5) <= MAX_HISTORY  # Each turn, and each recipe cooked.
    assert MAX_HISTORY * len(json.dumps(played(40, num_players=4)[1][-1])) < BODY_BYTES


def test_the_example_with_a_history_works_as_shown(client):
    content = client.get("/openapi.json").json()["paths"]["/v1/act"]["post"]["requestBody"]["content"]
    body = content["application/json"]["examples"]["fridge_feast with history"]["value"]
    assert body["history"] and client.post("/v1/act", json=body).json()["warnings"] == []
