"""The server's row of `fridgefeast speed`: a move beside an empty route, from one client on loopback."""

import atexit
import http.client
import json
import socket
import subprocess
import sys
import time

from ..core.contract import Ruleset
from ..core.game import new_game
from ..extras import require
from .peers import Stepper
from .speed import Contest


def _connect(game: str) -> http.client.HTTPConnection:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    words = [sys.executable, "-m", "fridgefeast_env", "serve", "--game", game, "--port", str(port)]
    server = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(server.terminate)
    connection = http.client.HTTPConnection("127.0.0.1", port)
    while server.poll() is None:
        try:
            connection.connect()
        except ConnectionRefusedError:
            time.sleep(0.2)
        else:
            return connection
    raise ValueError("the server did not start; try `fridgefeast serve`")


def _server(rules: Ruleset) -> Contest:
    require("serve")
    game = new_game(type(rules).create(num_players=rules.seats), 0)
    for _ in range(20):
        game.step(game.legal_actions()[0])
    connection = _connect(rules.name)

    def stepper(method: str, path: str, body: bytes | None = None) -> Stepper:
        def request() -> int:
            connection.request(method, path, body)
            response = connection.getresponse()
            if (text := response.read()) and response.status != 200:
                raise ValueError(f"the server refused {path}: {text!r}")
            return 1

        return request

    move = json.dumps({"policy": "strong", "view": game.view(game.player)}).encode()
    return {"an empty route": stepper("GET", "/v1/health"), "a move by strong": stepper("POST", "/v1/act", move)}


PATHS = {"server": _server}
