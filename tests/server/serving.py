"""A real server on loopback, and a client for one seat."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from fridgefeast_env.core import replays, seeds
from tests.helpers import ROOT


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def client_of(port, is_alive):
    """A client, once the server answers."""
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client:
        for _ in range(12_000):  # A slow machine with nothing compiled takes many minutes.
            assert is_alive()
            try:
                client.get("/v1/health")
                break
            except httpx.TransportError:
                time.sleep(0.1)
        yield client


@contextmanager
def server_process(*flags, **details):
    """`fridgefeast serve`, with one deal for every hosted game, and a client of it."""
    port = free_port()
    words = [sys.executable, "-m", "tests.server.seeded_command", "serve", "--port", str(port), *map(str, flags)]
    env = details.pop("env", os.environ) | {"PYTHONPATH": str(ROOT)}
    process = subprocess.Popen(words, env=env, **{"stderr": subprocess.DEVNULL} | details)
    try:
        with client_of(port, lambda: process.poll() is None) as client:
            yield process, client
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def running_server(*flags):
    with server_process(*flags) as (_, client):
        yield client


class Seat:
    def __init__(self, client, created, seat=0):
        self.client = client
        self.path = f"/v1/games/{created['id']}"
        self.headers = {"X-Seat-Token": created["tokens"][str(seat)]}

    def get(self, more="", **query):
        return self.client.get(self.path + more, headers=self.headers, params=query)

    def move(self, action, **keys):
        return self.client.post(f"{self.path}/moves", json={"action": action, **keys}, headers=self.headers)

    def play(self, moves):
        """Play the first legal move this many times, or until it is another's turn, and give the last reply."""
        shown = self.get().json()
        for _ in range(moves):
            if shown["moves"]:
                shown = self.move(shown["moves"][0]["action"], turn=shown["turn"]).json()
        return shown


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


def refusal(reply):
    return reply.status_code, reply.json()["cause"]


def deal(client, **body):
    """A new game's human seats."""
    reply = client.post("/v1/games", json=body)
    assert reply.status_code == 201, reply.text
    return [Seat(client, reply.json(), seat) for seat in reply.json()["tokens"]]
