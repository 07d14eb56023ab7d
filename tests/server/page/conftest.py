import pytest

from tests.server.page.browsing import chromium, new_visitor
from tests.server.serving import running_server


@pytest.fixture(scope="package")
def client():
    bots = ["strong-v1", "strong", "greedy", "easy", "random"]
    with running_server(*(word for bot in bots for word in ("--policy", bot))) as client:
        yield client


@pytest.fixture(scope="package")
def server(client):
    return str(client.base_url.join("/"))


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visitor(browser):
    """Opens tabs that share no storage. A script error or an outside request in any of them fails the test."""
    faults = []
    yield lambda **details: new_visitor(browser, faults, **details)
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visitor):
    return visitor()
