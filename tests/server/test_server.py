import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from fridgefeast_env.core import replays
from fridgefeast_env.server import create_app
from tests.helpers import ROOT, UNCLOSED_NESTING, playthrough
from tests.server.serving import Seat, refusal, running_server

VIEW = fridge_feast_v0.new_game(seed=0).view(0)


def client_for(**settings):
    return TestClient(create_app(**settings))


@pytest.fixture(scope="module")
def client():
    with client_for(allow_origin=["http://localhost:5173"]) as client:
        yield client


@pytest.mark.parametrize("policy", ["random", "greedy", "strong", "master"])
def test_act_gives_a_move_in_words_with_probabilities(client, name, seats, policy):
    budget = {"simulations": 10} if policy == "master" else {}
    bot = load_policy(policy, name, num_players=seats, **budget)
    for move, game in zip(range(12), playthrough(name, 0, num_players=seats), strict=False):
        reply = client.post(
            "/v1/act", json={"policy": policy, "view": game.view(game.player), "seed": move, **budget}
        ).json()
        bot.reset(move)
        assert reply["action"] == bot.act(game.observe(game.player)) and reply["text"] == game.describe(reply["action"])
        assert [row["action"] for row in reply["moves"]] == game.legal_actions()
        assert sum(row["probability"] for row in reply["moves"]) == pytest.approx(1)
        assert (reply["value"] is None) == (policy in ("random", "greedy"))


@pytest.mark.parametrize("policy", ["strong-v1", "master-v1"])
def test_skill_plays_as_it_does_in_python(client, policy):
    budget = {"simulations": 10} if policy == "master-v1" else {}
    bot, actions = load_policy(policy, skill=0.3, **budget), set()
    for seed in range(8):
        reply = client.post("/v1/act", json={"policy": policy, "view": VIEW, "seed": seed, "skill": 0.3, **budget})
        bot.reset(seed)
        actions.add(reply.json()["action"])
        assert reply.json()["action"] == bot.act(VIEW)
    assert len(actions) > 2 and max(move["probability"] for move in reply.json()["moves"]) < 0.5


def test_requests_with_no_seed_differ_and_change_nothing_for_later_ones(client):
    def actions(**keys):
        body = {"policy": "easy-v1", "view": VIEW, **keys}
        return {client.post("/v1/act", json=body).json()["action"] for _ in range(20)}

    assert len(actions(deterministic=True)) == 1 and len(actions()) > 1


def test_options_that_were_accepted_once_excuse_none_that_only_equal_them(client):
    views = [VIEW | {"options": {"max_rounds": value}} for value in (1, True)]
    assert [client.post("/v1/act", json={"view": view}).status_code for view in views] == [200, 422]


def test_the_listing_describes_every_bot_that_it_offers(client, name):
    entry = client.get("/v1/policies").json()[name]
    assert set(entry["bots"]) == {policy for policies in entry["policies"].values() for policy in policies}
    assert len({entry["bots"][bot]["description"] for bot in ("random", "greedy", "strong", "master")}) == 4
    assert entry["bots"]["strong"]["alias_of"] in entry["bots"] and not entry["bots"]["greedy"]["skill"]


def test_the_rules_are_told_as_the_options_make_them(client):
    query = {"num_players": 4, "cards": "party", "options": '{"max_rounds": 17}'}
    text = client.get("/v1/rules/fridge_feast", params=query).json()["text"]
    assert "17" in text and text in fridge_feast_v0.rules_text(cards="party", num_players=4, max_rounds=17)
    for options in ("{", "[]", '{"cards": "party"}', '{"max_rounds": 0}'):
        assert refusal(client.get("/v1/rules/fridge_feast", params={"options": options})) == (422, "invalid")


def test_a_view_needs_only_the_keys_that_the_schema_requires(client, name, module):
    schema, view = client.get(f"/v1/schema/{name}").json(), module.new_game(seed=0).view(0)
    bare = {key: view[key] for key in schema["required"]}
    jsonschema.validate(bare, schema)
    replies = [client.post("/v1/act", json={"view": sent, "deterministic": True}).json() for sent in (view, bare)]
    assert replies[0] == replies[1] and "action" in replies[0]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"policy": "stong", "view": VIEW}, 422, "did you mean 'strong'"),
        ({"policy": "policies/fridge_feast/easy-v1-2p.onnx", "view": VIEW}, 422, "unknown policy"),
        ({"policy": "tests.helpers:first_legal", "view": VIEW}, 422, "unknown policy"),
        ({"view": VIEW | {"cards": "cards.toml"}}, 422, "cards"),
        ({"view": VIEW | {"options": {"cards": "cards.toml"}}}, 422, "unknown key 'cards'"),
        ({"view": VIEW | {"ingredient_discard": ["mayo"] * 3}}, 422, "deck_size|doubled"),
        ({"view": VIEW | {"round": "soon"}}, 422, "round"),
        ({"view": VIEW | {"game": ["x"]}}, 422, "unknown game"),
        ({"view": VIEW | {"player": 1}}, 409, "player 1's turn"),
        ({"view": VIEW | {"phase": "over", "end_reason": "forfeit", "forfeiter": 1}}, 409, "game is over"),
        ({"view": {}}, 422, "game"),
        ({}, 422, "view: this key is missing"),
        ({"policy": "master", "view": VIEW, "simulations": 2001}, 422, "simulations"),
        ({"policy": "greedy", "view": VIEW, "skill": 0.5}, 422, "skill"),
        ({"view": VIEW, "skill": 1.5}, 422, "skill"),
        ({"view": [VIEW]}, 422, "view: should be an entry"),
        ('{"view": {"game": "\\ud800"}}', 422, "unknown game"),
        ("null", 422, "entry with keys"),
        ("{", 400, "not JSON"),
        ("[" * 20_000, 400, UNCLOSED_NESTING),
        ("[]", 422, "entry with keys"),
        (" " * 2_000_000, 413, "limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_bad_request_gets_a_4xx_that_names_the_cause(client, body, status, cause):
    reply = client.post("/v1/act", content=body if isinstance(body, str) else json.dumps(body))
    assert reply.status_code == status and re.search(cause, reply.json()["detail"])


def test_a_hosted_game_from_deal_to_replay(client, name):
    seat = Seat(
        client, client.post("/v1/games", json={"game": name, "players": ["strong", "human", "greedy"]}).json(), 1
    )
    shown = seat.get().json()
    assert refusal(seat.get("/replay")) == (409, "game_not_over") and "illegal" in seat.move(999).json()["detail"]
    while shown["moves"]:
        assert shown["score_parts"] is None
        assert shown["view"]["seat"] == 1 and not re.search('"(seed|generator|recipe_deck)"', json.dumps(shown))
        shown = seat.move(shown["moves"][0]["action"]).json()
    replay = seat.get("/replay").json()
    *_, game = replays.read(replay)
    assert (game.view(1), game.events(1)) == (shown["view"], shown["events"]) and isinstance(replay["seed"], int)
    assert shown["score_parts"] == game.score_parts() and refusal(seat.move(0)) == (409, "game_over")
    assert client.delete(seat.path, headers=seat.headers).status_code == 204 and seat.get().status_code == 404


def test_a_seat_needs_its_token_and_its_turn_and_sees_whole_turns_only(client, name, module):
    created = client.post("/v1/games", json={"game": name, "players": ["human", "human"]}).json()
    seats, bot, partial = [Seat(client, created, number) for number in range(2)], load_policy("greedy", name), 0
    assert client.get(seats[0].path).status_code == 401
    assert client.get(seats[0].path, headers={"Authorization": "Bearer guess"}).status_code == 403
    assert client.delete(seats[0].path, headers={"Authorization": "Bearer guess"}).status_code == 403
    assert refusal(seats[1].move(16)) == (409, "not_your_turn")
    while partial < 3:
        mover = seats[0].get().json()["view"]["player"]
        before, view = seats[1 - mover].get().json(), seats[mover].get().json()["view"]
        if seats[mover].move(bot.act(module.from_view(view).observe(mover))).json()["moves"]:
            assert seats[1 - mover].get().json() == before
            partial += 1


@pytest.mark.parametrize(
    "body",
    [
        {"players": ["strong", "strong"]},
        {"players": ["human"]},
        {"players": ["human", "x"]},
        {"options": {"cards": "a"}},
        {"seed": 1},
        {"options": {"num_players": 3}},
    ],
)
def test_bad_new_games(client, body):
    assert client.post("/v1/games", json=body).status_code == 422


def test_games_are_capped_and_expire(monkeypatch):
    client = client_for(max_games=1, expire_minutes=600, policy=["greedy"])
    new = {"players": ["human", "greedy"]}
    seat = Seat(client, client.post("/v1/games", json=new).json(), 0)
    assert client.post("/v1/games", json=new).status_code == 429 and seat.get().status_code == 200
    later = time.time() + 601 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert seat.get().status_code == 404 and client.post("/v1/games", json=new).status_code == 201


def test_the_operator_chooses_the_policies_and_the_cards():
    client = client_for(policy=[f"mine={ROOT}/policies/fridge_feast/easy-v1-2p.onnx"])
    assert client.get("/v1/policies").json()["fridge_feast"]["policies"] == {"2": ["mine"], "3": [], "4": []}
    client = client_for(cards="food-truck")
    offered = client.get("/v1/policies").json()["fridge_feast"]["policies"]["2"]
    assert {"random", "greedy", "strong", "strong-v3", "master"} <= set(offered) and "strong-v1" not in offered
    view = fridge_feast_v0.new_game(cards="food-truck").view(0)
    assert client.post("/v1/act", json={"view": view}).json()["warnings"] == []


def test_a_shipped_network_that_cannot_play_the_cards_names_one_that_can():
    client = client_for(cards="harbour-town")
    view = local_foods_v0.new_game(seed=0, cards="harbour-town", num_players=3).view(0)
    new_game = {"players": ["human", "greedy", "master-v1"]}
    question = {"view": view, "policy": "strong-v1"}
    assert client.post("/v1/act", json={"view": view}).status_code == 200
    for reply in (client.post("/v1/act", json=question), client.post("/v1/games", json=new_game)):
        assert reply.status_code == 422 and "cannot play the cards 'harbour-town'" in reply.json()["detail"]
        assert "strong plays any card set" in reply.json()["detail"]


def test_origins_and_offline_docs(client):
    for origin, allowed in (("http://localhost:5173", True), ("http://localhost:1", False)):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "content-type",
        }
        assert (client.options("/v1/act", headers=headers).status_code == 200) == allowed
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links and all(link.startswith("/") and client.get(link).status_code == 200 for link in links)
    assert "requestBody" in client.get("/openapi.json").json()["paths"]["/v1/act"]["post"]


@pytest.mark.slow
def test_fifty_clients_play_across_two_workers():
    with running_server("--workers", 2, "--game", "fridge_feast") as client, ThreadPoolExecutor(50) as pool:

        def visit(number):
            seat = Seat(client, client.post("/v1/games", json={}).json(), 0)
            replies = [seat.get()]
            for _ in range(5):
                replies.append(client.post("/v1/act", json={"view": replies[-1].json()["view"]}))
                replies.append(seat.move(replies[-1].json()["action"]))
            return {reply.status_code for reply in replies}

        assert set().union(*pool.map(visit, range(50))) == {200}
