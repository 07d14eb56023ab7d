"""Where hosted games are kept, for how long, and what comes of an old or damaged file."""

import json
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import platformdirs
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.server import create_app
from fridgefeast_env.server.hosted import database, store
from fridgefeast_env.server.settings import DEFAULT_LIFETIME
from tests.helpers import SAMPLES
from tests.server.serving import Seat, bot_moves_match, deal, refusal

RECURRENT = SAMPLES / "policy-2-memory.onnx"
ONE_ROUND = {"players": ["human", "greedy"], "options": {"max_rounds": 1}}
ACT = {"policy": "greedy", "view": fridge_feast_v0.new_game(seed=0).view(0)}
DAY = 24


def client_for(**settings):
    return TestClient(create_app(**{"game": "fridge_feast", "policy": "greedy", "only_cards": True} | settings))


@pytest.fixture
def wait(monkeypatch):
    """Move the clock on by some hours."""

    def wait(hours):
        later = time.time() + hours * 3600
        monkeypatch.setattr(time, "time", lambda: later)

    return wait


@pytest.fixture
def user_folder(monkeypatch, tmp_path):
    """Stands in for the user's data folder, with no other folder set."""
    monkeypatch.delenv("FRIDGEFEAST_DATA")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, appauthor: tmp_path / "share" / name)
    return tmp_path / "share"


def test_by_default_a_game_is_kept_in_the_users_folder_for_thirty_days(user_folder, wait):
    client = client_for()
    assert client.post("/v1/act", json=ACT).is_success and not user_folder.exists()
    (seat,) = deal(client, **ONE_ROUND)
    before = seat.get().json()
    wait(29 * DAY)
    seat.client = client_for()
    assert deal(seat.client, **ONE_ROUND) and seat.get().json() == before
    assert (user_folder / "fridgefeast/games.sqlite").stat().st_mode & 0o077 == 0
    wait(2 * DAY)
    assert refusal(seat.get()) == (404, "no_such_game")


def test_a_server_can_keep_nothing(user_folder, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (seat,) = deal(client_for(data=":memory:"), **ONE_ROUND)
    assert seat.get().is_success and not list(tmp_path.iterdir())


def test_with_no_folder_to_write_to_it_still_gives_moves_and_says_why_it_hosts_nothing(user_folder):
    user_folder.touch()
    with pytest.warns(UserWarning, match="no game can be hosted"):
        client = client_for()
    assert client.post("/v1/act", json=ACT).is_success
    assert refusal(client.post("/v1/games", json=ONE_ROUND)) == (503, "storage_failed")
    with pytest.raises(ValueError, match="is a file"):
        client_for(data=user_folder)


def test_when_it_is_full_the_game_that_has_been_idle_longest_makes_room(wait):
    client = client_for(max_games=2)
    first, second = deal(client, players=["human", "greedy"]) + deal(client, **ONE_ROUND)
    wait(1)
    first.play(1)
    assert refusal(client.post("/v1/games", json=ONE_ROUND)) == (429, "full")
    wait(5)
    (third,) = deal(client, **ONE_ROUND)
    assert [seat.get().status_code for seat in (first, second, third)] == [200, 404, 200]


@pytest.mark.parametrize("later", [{}, {"expire_minutes": 1}, {"max_games": 1}])
def test_a_game_keeps_the_lifetime_that_it_was_stored_with(tmp_path, wait, later):
    (seat,) = deal(client_for(data=tmp_path, expire_minutes=60 * 60 * DAY), players=["human", "greedy"])
    seat.client = client_for(data=tmp_path, **later)
    for _ in range(2):
        wait(59 * DAY)
        seat.client.post("/v1/games", json=ONE_ROUND)
        assert seat.play(1)["moves"]
    wait(61 * DAY)
    assert seat.get().status_code == 404


def test_a_lower_limit_costs_one_old_game_for_each_new_one(tmp_path, wait, monkeypatch):
    client = client_for(data=tmp_path)
    seats = [deal(client, **ONE_ROUND)[0] for _ in range(6)]
    for seat in seats[3:]:
        seat.play(5)
    wait(DAY)
    monkeypatch.setattr(store, "FINISHED_GAMES", 1)
    deal(client_for(data=tmp_path, max_games=1), **ONE_ROUND)
    assert [seat.get().status_code for seat in seats] == [404, 200, 200, 404, 200, 200]


def test_workers_may_open_a_new_folder_together(tmp_path):
    together = threading.Barrier(8)

    def start(path):
        together.wait()
        with closing(database.connect(path, DEFAULT_LIFETIME)) as connection:
            return connection.execute("SELECT COUNT(*) FROM games").fetchone()

    with ThreadPoolExecutor(8) as pool:
        for number in range(6):
            assert list(pool.map(start, [tmp_path / str(number) / "games.sqlite"] * 8)) == [(0,)] * 8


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


@pytest.fixture(params=["hosted-1", "hosted-2"])
def sample(tmp_path, request):
    return shutil.copytree(SAMPLES / request.param, tmp_path / "data")


def sample_seats(folder, **settings):
    client = client_for(data=folder, **settings)
    games = json.loads((folder / "expected.json").read_text())
    return [(Seat(client, game["created"]), game["shown"]) for game in games]


def test_the_sample_of_stored_games_opens_whole_and_plays_on(sample):
    policies = ["greedy", f"recurrent={RECURRENT}"]
    for seat, expected in sample_seats(sample, game=["fridge_feast", "local_foods"], only_cards=False, policy=policies):
        deal(seat.client, **ONE_ROUND)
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
        (lambda path: run_sql(path, "PRAGMA user_version = 3"), "version 3 is newer"),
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


def test_a_wrong_count_of_moves_in_format_1_does_no_harm(tmp_path):
    folder = shutil.copytree(SAMPLES / "hosted-1", tmp_path / "data")
    run_sql(folder / "games.sqlite", "UPDATE games SET moves = moves + 4")
    seat, expected = sample_seats(folder, policy=f"recurrent={RECURRENT}")[0]
    assert seat.play(3)["turn"] > expected["turn"]


@pytest.mark.parametrize(
    "change",
    [
        """game = CAST(replace(CAST(game AS TEXT), '"round":1', '"round":2') AS BLOB)""",
        "checksum = checksum + 1",
        "checksum = NULL",
    ],
)
def test_a_damaged_game_is_refused_and_the_rest_are_served(sample, change):
    run_sql(sample / "games.sqlite", f"UPDATE games SET {change} WHERE CAST(game AS TEXT) LIKE '%recurrent%'")
    damaged, whole = (seat.get() for seat, _ in sample_seats(sample))
    assert refusal(damaged) == (500, "damaged_game") and whole.is_success
