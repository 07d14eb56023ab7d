"""A bot at a URL, against servers that these tests start on loopback."""

import contextlib
import json
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gymnasium
import pytest
import uvicorn

from fridgefeast_env import evaluate, tournament
from fridgefeast_env.server import create_app
from fridgefeast_training import train
from tests.helpers import ROOT, first_legal


class Last:
    def act(self, seen):
        return int(seen["action_mask"].nonzero()[0][-1])


def last(body):
    return 200, json.dumps({"action": body["view"]["legal_actions"][-1]})


@contextlib.contextmanager
def serving(answer, hangs_up=False):
    """Yields the URL, and a list that gets each request's client address and body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.client_address, body))
            status, text = answer(body)
            self.send_response(status)
            self.send_header("Content-Length", str(len(text)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())
            self.close_connection = hangs_up

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/move", requests
        finally:
            server.shutdown()


@pytest.mark.parametrize("hangs_up", [False, True])
def test_it_plays_like_the_same_bot_in_python_on_one_connection(name, hangs_up):
    with serving(last, hangs_up) as (url, requests):
        result = evaluate(f"{url}?policy=strong&skill=0.5", "greedy", 2, 0, game=name)
    assert result == evaluate(Last(), "greedy", 2, 0, game=name)
    assert hangs_up or len({client for client, _ in requests}) == 1
    assert all(body == {"policy": "strong", "skill": 0.5, "view": body["view"]} for _, body in requests)


def test_it_is_an_envs_opponent():
    with serving(last) as (url, requests):
        env = gymnasium.make("FridgeFeast-v0", opponents=url)
        _, info = env.reset(seed=0)
        for _ in range(6):
            *_, info = env.step(first_legal(info["action_mask"]))
    assert requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, "oh no"), "answered 500: oh no"),
        ((307, ""), "answered 307"),
        ((200, "five"), "must answer like"),
        ((200, '{"action": 9999}'), "illegal action 9999"),
        ((200, " " * 100_000), "more than 65,536 bytes"),
    ],
)
def test_a_bad_reply_forfeits_with_its_cause(reply, cause):
    with serving(lambda _: reply) as (url, requests), pytest.warns(UserWarning, match=cause):
        assert evaluate(url, "greedy", 2, 0).forfeits == 2
    assert len(requests) == 2


@pytest.mark.slow
def test_it_obeys_the_time_limit():
    with serving(lambda body: time.sleep(2) or last(body)) as (url, _), pytest.warns(UserWarning, match="than 0.2 s"):
        assert tournament([url, "greedy"], 2, 0, move_seconds=0.2).matrix[0, 1] == 0


def test_an_address_that_does_not_answer_stops_the_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/move"
        code, text, errors = cli("arena", url, "greedy")
    assert (code, text) == (1, "") and f"{url} does not answer" in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("setting", ["opponents", "start_from"])
def test_a_runs_settings_cannot_name_a_url(tmp_path, setting):
    with serving(last) as (url, requests), pytest.raises(ValueError, match="a URL is a bot only"):
        train(out=tmp_path / "run", steps=1, **{setting: [url] if setting == "opponents" else url})
    assert not requests


def test_our_own_server_is_such_a_bot():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(), log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            result = evaluate(f"http://127.0.0.1:{listener.getsockname()[1]}/v1/act?policy=greedy", "random", 4, 0)
        finally:
            server.should_exit = True
            thread.join()
    assert (result.win_share, result.forfeits) == (1, 0)


@pytest.mark.slow
def test_the_node_example_plays_in_the_arena(cli, name):
    with subprocess.Popen(["node", ROOT / "examples/url_bot.mjs", "0"], stdout=subprocess.PIPE, text=True) as node:
        try:
            url = node.stdout.readline().strip()
            results = json.loads(cli("arena", url, "greedy", "--game", name, "--games", 4, "--seed", 0, "--json")[1])
        finally:
            node.kill()
    assert results["pairings"][0]["margin"] == evaluate(Last(), "greedy", 4, 0, game=name).margin
