"""Real connections that hang up, stall or come in crowds, and a server that is stopped or killed."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import uvicorn

from fridgefeast_env import fridge_feast_v0
from fridgefeast_env.bots.search import SearchBot
from fridgefeast_env.io.stop_signals import handlers_kept
from fridgefeast_env.server import create_app, routing
from fridgefeast_env.server.searches import Searches
from fridgefeast_env.server.settings import SEARCHES_AT_ONCE
from tests.server.serving import client_of, deal, free_port, server_process

PLACES = 6
SEARCH = {"policy": "master", "view": fridge_feast_v0.new_game(seed=0).view(0)}
SMALL = ["--game", "fridge_feast", "--policy", "greedy", "--only-cards"]


@pytest.fixture(scope="module")
def client():
    """Of a server on a thread of this process, whose searches the tests can hold up."""
    app = create_app(game="fridge_feast", policy=["master", "greedy"], only_cards=True, max_searches=PLACES)
    server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_config=None, loop="asyncio", ws="none"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with client_of(server.config.port, thread.is_alive) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def searches(monkeypatch):
    """Every search waits for `released`, and is counted in `begun`. `queued` has the requests that hold a place."""

    class Held:
        released = threading.Event()
        begun = []  # noqa: RUF012
        queued = []  # noqa: RUF012

    async def run(self, request, work, run=Searches.run):
        Held.queued.append(work)
        try:
            return await run(self, request, work)
        finally:
            Held.queued.remove(work)

    def choose(self, observations, masks, *more):
        Held.begun.append(self)
        assert Held.released.wait(600)
        return masks.argmax(axis=1)

    monkeypatch.setattr(SearchBot, "choose", choose)
    monkeypatch.setattr(Searches, "run", run)
    yield Held
    Held.released.set()


def send(client, path, body, headers=None, missing=0):
    """A connection on which a request was sent, short of its last `missing` bytes."""
    data = json.dumps(body).encode()
    lines = [f"POST {path} HTTP/1.1", "Host: test", f"Content-Length: {len(data) + missing}"]
    lines += [f"{key}: {value}" for key, value in (headers or {}).items()]
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    connection.sendall("\r\n".join([*lines, "", ""]).encode() + data)
    return connection


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never happened")


def test_a_full_queue_says_so_and_abandoned_searches_are_never_begun(client, searches):
    (seat,) = deal(client, players=["human", "master"])
    with ExitStack() as connections:
        for _ in range(PLACES):
            connections.enter_context(send(client, "/v1/act", SEARCH))
        eventually(lambda: len(searches.begun) == SEARCHES_AT_ONCE and len(searches.queued) == PLACES)
        for refused in (client.post("/v1/act", json=SEARCH), seat.move(0)):
            assert refused.status_code == 503 and int(refused.headers["Retry-After"])
        assert seat.get().json()["turn"] == 0
        assert client.post("/v1/act", json=SEARCH | {"policy": "greedy"}).is_success
        assert deal(client, players=["greedy", "human"])[0].play(1)["moves"]
    eventually(lambda: not searches.queued)
    client.get("/v1/health")
    searches.released.set()
    assert client.post("/v1/act", json=SEARCH).is_success and len(searches.begun) == SEARCHES_AT_ONCE + 1


def test_a_game_goes_on_after_a_hang_up_while_the_bots_think(client, searches):
    first, second = deal(client, players=["human", "master", "human"])
    with send(client, f"{first.path}/moves", {"action": 0}, first.headers):
        eventually(lambda: searches.begun)
        board = first.get(after=-1).json()
        assert (board["turn"], board["thinking"], board["moves"], board["view"]["player"]) == (1, True, [], 1)
    searches.released.set()
    assert second.get().json()["moves"] and first.move(0, turn=0).status_code == 409


def test_a_stalled_body_holds_up_nothing_and_is_given_up(client, monkeypatch):
    with send(client, "/v1/act", SEARCH, missing=1):
        assert client.post("/v1/act", json=SEARCH | {"policy": "greedy"}).is_success
    monkeypatch.setattr(routing, "BODY_SECONDS", 0.05)
    with send(client, "/v1/act", SEARCH, missing=1) as stalled:
        assert b" 408 " in stalled.recv(100)


def test_an_app_that_was_stopped_with_ctrl_c_can_be_served_again_on_the_same_loop():
    app = create_app(game="fridge_feast", policy="master-v1", only_cards=True)

    async def serve_one_search():
        server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_config=None, ws="none"))

        def search():
            with client_of(server.config.port, lambda: True) as client:
                return client.post("/v1/act", json=SEARCH | {"policy": "master-v1", "simulations": 5}).status_code

        serving = asyncio.create_task(server.serve())
        status = await asyncio.to_thread(search)
        signal.raise_signal(signal.SIGINT)
        await serving
        return status

    async def notebook():
        return [await serve_one_search(), await serve_one_search()]

    with handlers_kept():
        signal.signal(signal.SIGINT, lambda *_: None)
        assert asyncio.run(notebook()) == [200, 200]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_ends_waiting_requests_in_good_order_and_leaves_no_file(tmp_path, workers):
    details = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "cwd": tmp_path, "stdout": subprocess.PIPE}
    flags = [*SMALL, "--workers", workers, "--access-log"]
    with server_process(*flags, **details) as (process, client), ThreadPoolExecutor(9) as pool:
        first, second = deal(client, players=["human", "human"])
        boards = [pool.submit(second.get, after=0, timeout=60) for _ in range(8)]
        first.play(1)
        assert [board.result().json()["turn"] for board in boards] == [1] * 8
        with send(client, "/v1/act", SEARCH, missing=1) as stalled:
            waiting = pool.submit(second.get, after=1, timeout=60)
            assert second.get(after=1, timeout=2).is_success
            process.send_signal(signal.SIGTERM)
            assert waiting.result().json()["turn"] == 1 and b" 408 " in stalled.recv(100)
        assert b'"POST /v1/games HTTP/1.1" 201' in process.communicate(timeout=60)[0]
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_games_outlast_a_kill(tmp_path):
    with server_process(*SMALL, "--data", tmp_path) as (process, client):
        (seat,) = deal(client, players=["human", "greedy"])
        cut_off = seat.move(0, wait=False).json()
        process.kill()
    with server_process(*SMALL, "--data", tmp_path) as (_, seat.client):
        shown = seat.get().json()
    assert cut_off["thinking"] and shown["moves"] and shown["events"][: len(cut_off["events"])] == cut_off["events"]
    assert [path.name for path in tmp_path.iterdir()] == ["games.sqlite"]
