"""Driving the page: a browser tab, and a seeded game that stands in for a hosted one."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest

from tests.helpers import GAMES, ROOT, playthrough

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE_MS = 90_000
EXAMPLE_CARDS = {
    "fridge_feast": ROOT / "configs/cards/food-truck.toml",
    "local_foods": ROOT / "configs/cards/harbour-town.toml",
}
MOVES = "#board .move:enabled"
OWN_TURN_OR_END = '#status:not([data-mood="waiting"]):visible'
DESKTOP = {"viewport": {"width": 1280, "height": 720}}


def phone(width, height):
    return {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, ONLY_LOOPBACK])


def new_visitor(browser, faults, is_newcomer=False, **device):
    """A tab in a browser with empty storage. Script errors, CSP violations and outside requests go to `faults`."""

    def check_address(request):
        if not request.url.startswith(("http://127.0.0.1", "data:", "blob:")):
            faults.append(request.url)

    def check_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    context = browser.new_context(reduced_motion="reduce", **(device or DESKTOP))
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("request", check_address)
    context.on("console", check_message)
    if not is_newcomer:
        for name in GAMES:
            context.add_init_script(f"if (location.host) localStorage['fridgefeast.taught:{name}'] = true")
    return context.new_page()


def settle(page):
    """Wait until nothing that the user asked for is still running."""
    page.wait_for_selector('body[data-busy="false"] #board:not([aria-busy="true"])', state="attached")


def visit(page, address):
    page.goto(address)
    settle(page)


def fill_form(page, game, players, cards="standard", **options):
    page.check(f'[name="game"][value="{game}"]')
    if page.is_visible("#cards"):
        page.select_option("#cards", cards)
    page.select_option("#count", str(len(players)))
    for seat, name in enumerate(players):
        page.select_option(f"#seat-{seat}", name)
    for name, value in options.items():
        if isinstance(value, bool):
            page.set_checked(f"#option-{name}", value)
        else:
            page.fill(f"#option-{name}", str(value))


def deal(page, server, game, players=("human", "greedy"), **choices):
    visit(page, server)
    fill_form(page, game, players, **choices)
    page.press("#deal", "Enter")
    page.wait_for_selector("#table")
    settle(page)


def press(page, target):
    """Play a move by keyboard: an action, or the first that a selector finds."""
    page.locator(f'{MOVES}[data-action="{target}"]' if isinstance(target, int) else target).first.press("Enter")
    settle(page)


def numbers(text):
    return [int(number.replace("\N{MINUS SIGN}", "-")) for number in re.findall("[\N{MINUS SIGN}+]?\\d+", text)]


def position(name, is_wanted, **options):
    """The first position of some seeded games in which seat 0 is to move, or the game is over, and that is wanted."""
    games = (game for seed in range(100) for game in playthrough(name, seed, **options))
    return next(game for game in games if (game.is_over or game.player == 0) and is_wanted(game.view(0))).clone()


def starving(game, **changes):
    """A game of Local Foods, after its first meal, in which the mover has no food and is in a third hungry day."""
    start = game.to_dict() | {"hungry_morning": True}
    start["players"][game.player] |= {"money": 0, "pantry": {}, "hungry_days": 2} | changes
    return GAMES["local_foods"].module.from_dict(start)


def own_seat(page):
    """The id and the token of the seat in the tab's address."""
    return page.evaluate("async () => (await import('./page/seats.js')).seatInAddress()")


def server_state(client, seat):
    return client.get(f"/v1/games/{seat['id']}", headers={"Authorization": f"Bearer {seat['token']}"})


class Stage:
    """Shows the page a game of the test's own, by answering for the server's routes of one hosted game.

    Only seat 0 is asked to move. The other seats play their first legal action, unless `rival` picks another.
    """

    def __init__(self, page, server, game, rival=lambda game: game.legal_actions()[0]):
        self._turn = 0
        self.game = game
        self.rival = rival
        page.unroute_all(behavior="ignoreErrors")
        page.route(re.compile("/v1/games/staged"), self._answer)
        page.route(
            re.compile("/v1/layout/"), lambda route: route.fulfill(json={"cards": game.rules.cards.model_dump()})
        )
        page.goto("about:blank")
        visit(page, f"{server}#game=staged&token=none")
        assert not page.is_visible("#problem"), page.inner_text("#problem")

    def _answer(self, route):
        if "after=" in route.request.url:
            return  # Nothing happens by itself, so a wait for news never ends.
        if route.request.method == "POST":
            self._turn += 1
            self._play(route.request.post_data_json["action"])
        view = self.game.view(0)
        reply = {
            "players": ["human"] + ["greedy"] * (self.game.num_players - 1),
            "view": view,
            "events": self.game.events(0),
            "moves": [{"action": action, "text": self.game.describe(action)} for action in view["legal_actions"]],
            "turn": self._turn,
            "thinking": False,
            "cards": "standard",
        }
        route.fulfill(json=reply)

    def _play(self, action):
        self.game.step(action)
        while not self.game.is_over and self.game.player != 0:
            self.game.step(self.rival(self.game))
