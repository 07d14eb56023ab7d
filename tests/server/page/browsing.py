"""Driving the page: a browser tab, and a seeded game that stands in for a hosted one."""

import itertools
import json
import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import parse_qsl

import pytest

from fridgefeast_env.core import replays
from tests.helpers import GAMES, ROOT, playthrough

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE_MS = 9_000
REVIEW_MS = 60_000
EXAMPLE_CARDS = {
    "fridge_feast": ROOT / "configs/cards/food-truck.toml",
    "local_foods": ROOT / "configs/cards/harbour-town.toml",
}
MOVES = "#board .move:enabled"
OWN_TURN_OR_END = '#status:not([data-mood="waiting"]):visible'
NO_PAUSES = "{ const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, Math.min(ms, 50)); }"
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
    context.add_init_script(NO_PAUSES)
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
    page.select_option("#count", str(len(players)))
    if page.is_visible("#cards"):
        page.select_option("#cards", cards)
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


def fifth_day(**options):
    return position("local_foods", lambda view: view["phase"] == "travel" and view["day"] == 5, **options)


def with_pantry(pantry):
    """A game of Local Foods in which seat 0, with these cards and $50, is to make its evening meal."""
    game = starving(fifth_day(), pantry=pantry, money=50, hungry_days=0)
    game.step(0)
    return game


def finish(page):
    """Play the first move on offer, or serve the meal, until the game is over."""
    while page.wait_for_selector(OWN_TURN_OR_END).get_attribute("data-mood") != "over":
        press(page, f"{MOVES}.legal")


def upload(page, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    page.set_input_files("#replay-file", {"name": "game.json", "mimeType": "application/json", "buffer": data})


def own_seat(page):
    """The id and the token of the seat in the tab's address."""
    fields = dict(parse_qsl(page.url.partition("#")[2]))
    script = "async (seat) => (await import('./page/seats.js')).storedSeat(seat)"
    return page.evaluate(script, {"id": fields["game"], "seat": fields["seat"]})


def server_state(client, seat):
    return client.get(f"/v1/games/{seat['id']}", headers={"X-Seat-Token": seat["token"]})


class Stage:
    """Shows the page a game of the test's own, by answering for the server's routes of one hosted game.

    Only seat 0 is asked to move. The other seats play their first legal action, unless `rival` picks another.
    """

    _numbers = itertools.count()

    def __init__(self, page, server, game, rival=lambda game: game.legal_actions()[0]):
        self._turn = 0
        self.game = game
        self.rival = rival
        self.players = ["human"] + ["greedy"] * (game.num_players - 1)
        page.unroute_all(behavior="ignoreErrors")
        page.route(re.compile("/v1/games/staged"), self._answer)
        page.route(
            re.compile("/v1/layout/"), lambda route: route.fulfill(json={"cards": game.rules.cards.model_dump()})
        )
        page.goto(f"{server}#game=staged{next(self._numbers)}&token=none")  # This loads the page only if it must.
        page.wait_for_function("() => !location.hash.includes('token')")
        settle(page)
        assert not page.is_visible("#problem"), page.inner_text("#problem")

    def _answer(self, route):
        if "after=" in route.request.url:
            return None  # Nothing happens by itself, so a wait for news never ends.
        if route.request.url.endswith("/replay"):
            return route.fulfill(json=replays.record(self.game, self.players))
        if route.request.method == "POST":
            self._turn += 1
            self._play(route.request.post_data_json["action"])
        view = self.game.view(0)
        reply = {
            "players": self.players,
            "view": view,
            "events": self.game.events(0),
            "moves": [{"action": action, "text": self.game.describe(action)} for action in view["legal_actions"]],
            "turn": self._turn,
            "thinking": False,
            "cards": "standard",
            "score_parts": self.game.score_parts() if self.game.is_over else None,
        }
        return route.fulfill(json=reply)

    def _play(self, action):
        self.game.step(action)
        while not self.game.is_over and self.game.player != 0:
            self.game.step(self.rival(self.game))
