"""`/docs` in real Chromium, and the curl example."""

import os
import shutil
import subprocess

import pytest

from tests.helpers import ROOT
from tests.server.serving import running_server

pytestmark = pytest.mark.slow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def server():
    with running_server("--policy", "strong") as client:
        yield str(client.base_url).rstrip("/")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page, problems = (
            playwright.chromium.launch(executable_path=chromium, args=[*QUIET, ONLY_LOOPBACK]).new_page(),
            [],
        )
        page.set_default_timeout(90_000)
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1", "data:", "blob:")) or problems.append(request.url)
            ),
        )
        yield page
    assert not problems


def test_the_api_docs_work_offline_and_as_shown(page, server):
    page.goto(f"{server}/docs")
    page.click('[data-path="/v1/act"]')
    page.click(".try-out__btn")
    with page.expect_response("**/v1/act") as caught:
        page.click(".execute")
    assert caught.value.status == 200 and caught.value.json()["moves"]


def test_the_curl_example(server):
    result = subprocess.run(
        ["sh", ROOT / "examples/curl.sh", server], capture_output=True, text=True, env=os.environ | {"no_proxy": "*"}
    )
    assert result.stdout.startswith("Player 0 "), result.stderr
