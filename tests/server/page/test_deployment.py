"""The page under a path prefix, on a server that wants an API key."""

import threading

import pytest
import uvicorn
from fastapi import FastAPI
from playwright.sync_api import expect

from fridgefeast_env.server import create_app
from tests.server.page.browsing import fill_form, press, settle
from tests.server.serving import client_of, free_port

pytestmark = pytest.mark.slow

KEY = "a key for this test"


@pytest.fixture
def prefixed():
    """The address of our app, mounted deep inside another."""
    outer = FastAPI()
    outer.mount("/games/bots", create_app(game="fridge_feast", policy=["greedy"], api_key=KEY))
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(outer, port=port, log_level="critical", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with client_of(port, thread.is_alive):
            yield f"http://127.0.0.1:{port}/games/bots/"
    finally:
        server.should_exit = True
        thread.join()


def test_a_prefix_and_a_key(page, prefixed):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(prefixed.rstrip("/"))
    page.fill("#key input", "a wrong key")
    page.keyboard.press("Enter")
    expect(page.locator("#key")).to_contain_text("refused")
    page.fill("#key input", KEY)
    page.keyboard.press("Enter")
    settle(page)

    fill_form(page, "fridge_feast", ["human", "greedy", "human"])
    page.click("#deal")
    link = page.input_value("#invitations input")
    assert link.startswith(f"{prefixed}#") and "also need this server's API key" in page.inner_text("#invitations")
    page.reload()
    press(page, 16)
    expect(page.locator("#task")).to_have_text("Waiting for Player 3…")
    assert all(address.startswith(prefixed.rstrip("/")) for address in addresses)
