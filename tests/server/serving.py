"""A real server on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

from tests.helpers import COMMAND


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_server(*flags):
    port = free_port()
    process = subprocess.Popen([*COMMAND, "serve", "--port", str(port), *map(str, flags)], stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client:
            for _ in range(1500):
                assert process.poll() is None
                try:
                    client.get("/v1/health")
                    break
                except httpx.TransportError:
                    time.sleep(0.2)
            yield client
    finally:
        process.terminate()
        process.wait(60)
