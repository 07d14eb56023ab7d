"""Hosted games: turns, waiting for a move, and what is kept."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import load_policy
from fridgefeast_env.core import replays, seeds
from fridgefeast_env.server import create_app
from fridgefeast_env.server.hosted import store
from tests.helpers import SAMPLES
from tests.server.serving import Seat, deal

RECURRENT = SAMPLES / "policy-2-memory.onnx"
ONE_ROUND = {"players": ["human", "greedy"], "options": {"max_rounds": 1}}


def client_for(**settings):
    return TestClient(create_app(**{"game": "fridge_feast", "policy": "greedy", "only_cards": True} | settings))


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(policy=["greedy", "strong=strong-v1"])) as client:
        yield client


def test_a_move_that_is_sent_twice_is_played_once(client, name):
    (seat,) = deal(client, game=name, players=["human", "greedy"])
    shown = seat.get().json()
    for _ in range(12):
        move = {"action": shown["moves"][-1]["action"], "turn": shown["turn"]}
        shown = seat.move(**move).json()
        again = seat.move(**move)
        assert again.status_code == 409 and again.json()["cause"] == "stale_turn" and seat.get().json() == shown


def test_of_simultaneous_moves_one_is_played(client):
    (seat,) = deal(client, players=["human", "greedy"])
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda action: seat.move(action, turn=0).status_code, range(6))
    assert sorted(statuses) == [200] + [409] * 5


def test_turn_counts_another_seats_turn_once_however_many_steps_it_took(client):
    seats, greedy, long_turns = deal(client, players=["human", "human"]), load_policy("greedy"), 0
    shown = seats[0].get().json()
    while long_turns < 2:
        mover, other = seats[shown["view"]["player"]], seats[1 - shown["view"]["player"]]
        shown, before, steps = mover.get().json(), other.get().json(), 0
        while shown["moves"]:
            assert other.get(after=before["turn"], timeout=0).json() == before
            shown = mover.move(greedy.act(shown["view"])).json()
            steps += 1
        assert other.get().json()["turn"] == before["turn"] + 1
        long_turns += steps > 1


def test_a_waiting_board_gets_the_move_or_the_end_of_the_game(client):
    first, second = deal(client, players=["human", "human"])
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(second.get, after=0, timeout=60)
        assert second.get(after=0, timeout=0.2).json()["turn"] == 0 and not waiting.done()
        first.play(1)
        assert waiting.result().json() == second.get().json() and waiting.result().json()["moves"]
        waiting = pool.submit(second.get, after=1, timeout=60)
        client.delete(first.path, headers=first.headers)
        assert waiting.result().status_code == 404
    assert second.get(after=0, timeout=61).status_code == 422


def test_without_waiting_the_bots_turns_come_one_by_one(client):
    (seat,) = deal(client, players=["human", "greedy", "strong"])
    boards = [seat.move(0, wait=False).json()]
    while boards[-1]["thinking"]:
        boards.append(seat.get(after=boards[-1]["turn"]).json())
    assert [(board["turn"], board["view"]["player"], bool(board["moves"])) for board in boards] == [
        (1, 1, False),
        (2, 2, False),
        (3, 0, True),
    ]


def bot_moves_match(replay, seat, bot):
    """Whether a seat's moves are those that this bot makes, with its memory, when seeded as the server seeds it."""
    memory = bot.initial_memory() if hasattr(bot, "initial_memory") else None
    for number, (game, action) in enumerate(zip(replays.read(replay), replay["actions"], strict=False)):
        if game.player == seat:
            bot.reset(seeds.child_seed(replay["seed"], seeds.Stream.BOTS, number))
            own, memory = (bot.act(game.observe(seat)), None) if memory is None else bot.act(game.observe(seat), memory)
            if own != action:
                return False
    return True


def test_a_hosted_bot_plays_at_its_skill(client):
    (seat,) = deal(client, players=["greedy", "human", "strong"], skill=0)
    assert seat.play(1000)["skill"] == [None, None, 0]
    replay, strong = seat.get("/replay").json(), load_policy("strong-v1", num_players=3)
    assert bot_moves_match(replay, 2, strong.with_skill(0)) and not bot_moves_match(replay, 2, strong)


@pytest.mark.parametrize("skill", [2, True, [0.5, 0.5, None], [None, 0.5, None], [None, None], "high"])
def test_a_skill_that_cannot_apply_is_refused(client, skill):
    reply = client.post("/v1/games", json={"players": ["human", "greedy", "strong"], "skill": skill})
    assert reply.status_code == 422 and reply.json()["detail"].startswith("skill")


def test_a_game_goes_on_after_a_restart_with_its_bots_memory_and_unfinished_reply(tmp_path):
    settings = {"data": tmp_path / "data", "policy": f"recurrent={RECURRENT}"}
    (seat,) = deal(client_for(**settings), players=["human", "recurrent"])
    before = seat.play(5)
    seat.client = client_for(**settings)
    assert seat.get().json() == before
    while not (shown := seat.move(before["moves"][0]["action"], wait=False).json())["thinking"]:
        before = shown
    seat.client = client_for(**settings)
    assert seat.play(1000)["view"]["phase"] == "over"
    assert bot_moves_match(seat.get("/replay").json(), 1, load_policy(RECURRENT))
    stored = b"".join(path.read_bytes() for path in settings["data"].iterdir())
    assert seat.headers["X-Seat-Token"].encode() not in stored


def test_finished_games_free_their_place_and_are_bounded_too(monkeypatch):
    monkeypatch.setattr(store, "FINISHED_GAMES", 2)
    client, seats = client_for(max_games=1), []
    for _ in range(4):
        seats += deal(client, **ONE_ROUND)
        full = client.post("/v1/games", json=ONE_ROUND)
        assert full.status_code == 429 and int(full.headers["Retry-After"])
        seats[-1].play(5)
    assert [seat.get("/replay").status_code for seat in seats] == [404, 200, 200, 200]


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLES / "hosted-1", tmp_path / "data")


def sample_seats(folder, **settings):
    client = client_for(data=folder, expire_minutes=1e9, **settings)
    games = json.loads((folder / "expected.json").read_text())
    return [(Seat(client, game["created"]), game["shown"]) for game in games]


def test_the_sample_of_stored_games_opens_whole_and_plays_on(sample):
    policies = ["greedy", f"recurrent={RECURRENT}"]
    for seat, expected in sample_seats(
        sample, game=["fridge_feast", "local_foods"], cards="harbour-town", policy=policies
    ):
        shown = seat.get().json()
        assert {key: shown[key] for key in expected} == expected
        assert seat.play(1)["turn"] > shown["turn"]


def test_a_game_whose_bot_is_gone_is_shown_and_not_lost(sample):
    seat, expected = sample_seats(sample)[0]
    refused = seat.move(expected["view"]["legal_actions"][0])
    assert refused.status_code == 409 and "'recurrent'" in refused.json()["detail"]
    assert refused.json()["cause"] == "bot_not_offered" and seat.get().json()["view"] == expected["view"]


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "malformed|damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 2"), "version 2 is newer"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "another program's"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name_and_left_alone(sample, damage, cause):
    path = sample / "games.sqlite"
    damage(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=rf"games\.sqlite: .*({cause})"):
        client_for(data=sample)
    assert path.read_bytes() == before


def test_a_damaged_game_is_refused_and_the_rest_are_served(sample):
    change = """CAST(replace(CAST(game AS TEXT), '"round":1', '"round":2') AS BLOB)"""
    run_sql(sample / "games.sqlite", f"UPDATE games SET game = {change}")
    damaged, whole = (seat.get() for seat, _ in sample_seats(sample))
    assert (damaged.status_code, whole.status_code) == (500, 200) and "damaged" in damaged.json()["detail"]
