"""The page in real Chromium, and the JavaScript and curl examples."""

import json
import os
import shutil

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


@pytest.mark.parametrize(("players", "width"), [(2, 1200), (3, 360)])
def test_a_whole_game_by_keyboard_that_survives_a_reload(page, server, name, players, width):
    page.set_viewport_size({"width": width, "height": 800})
    deal(page, server, name, players, "strong")
    for move in range(1000):
        if page.is_visible("#final"):
            break
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if move == 6:
            before = table_text(page)
            page.reload()
            settle(page)
            assert table_text(page) == before
        page.keyboard.press("h" if move % 4 else "ArrowRight")
        settle(page)
        assert move % 4 == 0 or page.locator(".hinted:focus").count() == 1
        page.keyboard.press("Enter")
        settle(page)

    assert "Game over" in page.inner_text("#status") and "Player 1 " in page.inner_text("#log")
    rows = [
        [int(cell.split()[-1]) for cell in row.locator("td").all_inner_texts()]
        for row in page.locator("#final tbody tr").all()
    ]
    with page.expect_download() as download:
        page.click("#save")
    scores = json.loads(download.value.path().read_text())["scores"]
    assert [sum(column) for column in zip(*rows[:-1], strict=True)] == rows[-1] == scores


def test_the_warning_says_what_a_pick_then_does(page, server):
    deal(page, server, "fridge_feast", 2, "greedy")
    checked = 0
    while checked < 3 and not page.is_visible("#final"):
        risky = page.locator(f"{MOVES}:has(.harmful)")
        if not risky.count():
            page.locator(MOVES).first.click()
            settle(page)
            continue
        risky.first.hover()
        warning = page.inner_text(".warning")
        harmed = page.locator('[data-harm="spoils"], [data-harm="rots"]').locator("span >> nth=0").all_inner_texts()
        risky.first.click()
        settle(page)
        log = " ".join(page.locator("#log .new:not(.theirs)").all_inner_texts())
        assert harmed and all(food in warning and food in log for food in harmed)
        assert ("rots" in warning, "spoils" in warning) == ("rots" in log, "Spoiled" in log)
        checked += 1
    assert checked


def test_card_names_stay_text(page, tmp_path):
    cards = (ROOT / "configs/cards/food-truck.toml").read_text(encoding="utf-8")
    for food in ("tortilla", "beans", "queso", "rice", "pork"):
        cards = cards.replace(f'"{food}"', f'"<img src=x>{food}"')
    (tmp_path / "odd.toml").write_text(cards, encoding="utf-8")
    with running_server("--cards", tmp_path / "odd.toml") as client:
        deal(page, str(client.base_url), "fridge_feast", 2, "greedy")
        assert "<img src=x>" in page.inner_text("#board") and page.locator("img").count() == 0
