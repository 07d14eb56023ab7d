"""The server's row of `fridgefeast speed`: a move beside an empty route, from one client on loopback."""

import http.client
import json
import socket
import subprocess
import sys
import time
import weakref

from ...bots.shipped import shipped_policies
from ...core.contract import Ruleset
from ...core.game import Game, new_game
from ...extras import require
from . import exit_with_parent
from .paths import Contest
from .peers import Stepper

HOST = "127.0.0.1"
OPENING_MOVES = 20


def _connect(game: str) -> http.client.HTTPConnection:
    """A connection to a new server, which stops once the connection is let go of, or this process ends."""
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]
    flags = ["--game", game, "--only-cards", "--data", ":memory:", "--host", HOST, "--port", str(port)]
    words = [sys.executable, "-m", exit_with_parent.__name__, "serve", *flags]
    server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    connection = http.client.HTTPConnection(HOST, port)
    weakref.finalize(connection, _stop, server)
    while server.poll() is None:
        try:
            connection.connect()
        except ConnectionRefusedError:
            time.sleep(0.2)
        else:
            return connection
    raise ValueError("the server did not start; try `fridgefeast serve`")


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.kill()  # It holds nothing that is worth saving.
    server.communicate()


def _game_in_progress(rules: Ruleset) -> Game:
    game = new_game(type(rules).create(num_players=rules.seats), 0)
    for _ in range(OPENING_MOVES):
        later = game.clone()
        later.step(later.legal_actions()[0])
        if not later.is_over:
            game = later
    return game


def _server(rules: Ruleset) -> Contest:
    require("serve")
    game = _game_in_progress(rules)
    policy = "strong" if "strong" in shipped_policies(rules) else "random"
    move = json.dumps({"policy": policy, "view": game.view(game.player)}).encode()
    connection = _connect(rules.game)

    def stepper(method: str, path: str, body: bytes | None = None) -> Stepper:
        def request() -> int:
            connection.request(method, path, body)
            response = connection.getresponse()
            text = response.read()
            if response.status != 200:
                raise ValueError(f"the server refused {path}: {text!r}")
            return 1

        return request

    return {"an empty route": stepper("GET", "/v1/health"), f"a move by {policy}": stepper("POST", "/v1/act", move)}


PATHS = {"server": _server}
