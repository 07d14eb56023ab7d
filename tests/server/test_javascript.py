"""The page in real Chromium, and the JavaScript and curl examples."""

import os
import shutil
import subprocess

import pytest

from tests.helpers import ROOT
from tests.server.serving import running_server

pytestmark = pytest.mark.slow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
MOVES = "#board [data-action]:enabled"


@pytest.fixture(scope="module")
def server():
    with running_server() as client:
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


def settle(page):
    page.wait_for_selector('body[aria-busy="false"]')
    assert not page.is_visible("#problem"), page.inner_text("#problem")


def table_text(page):
    """Without the warning, which follows the focus."""
    return [line for line in page.inner_text("#board").splitlines() if line and "Taking the" not in line]


def deal(page, server, game, players, bot):
    page.goto(server)
    settle(page)
    page.select_option("#game", game)
    page.select_option("#count", str(players))
    for seat in range(1, players):
        page.select_option(f"#bot-{seat}", bot)
    page.press("#deal", "Enter")
    settle(page)


def test_the_javascript_example_matches_the_samples(cli, tmp_path, seats):
    folder = ROOT / "examples/javascript"
    if not (folder / "node_modules").exists():
        pytest.skip("run `npm install` in examples/javascript")
    cli("layout", "--players", seats, "--policy", "strong", "--samples", 400, "--out", tmp_path)
    for layout, count in ((tmp_path / "layout.json", 400), (ROOT / f"docs/layouts/fridge_feast-{seats}p.json", 4)):
        result = subprocess.run(
            ["node", folder / "check.js", layout, tmp_path / "policy.onnx"], capture_output=True, text=True
        )
        assert result.stdout == f"{count} samples match\n", result.stderr
