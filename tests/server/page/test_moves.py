"""A move is played once, on the position that the player saw, and no game is lost by accident."""

import re

import pytest
from playwright.sync_api import expect

from tests.server.page.browsing import (
    MOVES,
    Stage,
    deal,
    own_seat,
    phone,
    position,
    press,
    server_state,
    settle,
    visit,
    with_pantry,
)

pytestmark = pytest.mark.slow

EXCHANGE = '#board [data-action="16"]'
PLACES = "moves => moves.map(move => [move.dataset.action, move.getBoundingClientRect().toJSON()])"
MOVE_ROUTE = re.compile("/moves$")
WAIT_ROUTE = re.compile(r"\?after=")


def own_moves(client, seat):
    events = server_state(client, seat).json()["events"]
    return [event["type"] for event in events if event["seat"] == 0 and event["type"] in ("take", "exchange")]


def expect_own_turn(page):
    expect(page.locator("#task")).to_contain_text("Your turn")


def shopping(is_wanted=lambda view: True):
    return position("local_foods", lambda view: view["phase"] == "shop" and is_wanted(view), greed=1)


def test_a_slow_double_click_plays_once(page, server):
    """The second click comes when the next position is already on the table, with a legal move under it."""
    stage = Stage(page, server, position("fridge_feast", lambda view: True))
    page.hover(EXCHANGE)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
    assert stage.game.view(0)["round"] == 2
    assert "double click" in page.inner_text("#preview")


def test_two_clicks_before_the_reply_send_one_move(page, server, client):
    deal(page, server, "fridge_feast")
    sent = []
    page.on("request", lambda request: MOVE_ROUTE.search(request.url) and sent.append(request.post_data_json))
    page.locator(EXCHANGE).evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("#log")).to_contain_text("Greedy")
    assert sent == [{"action": 16, "turn": 0, "wait": False}]
    assert own_moves(client, own_seat(page)) == ["exchange"]


def test_a_key_that_is_held_down_plays_once(page, server):
    stage = Stage(page, server, position("fridge_feast", lambda view: True))
    page.focus(EXCHANGE)
    for _ in range(3):
        page.keyboard.down("Enter")
        settle(page)
    assert stage.game.view(0)["round"] == 2


def test_after_a_lost_reply_the_page_fetches_the_game(page, server, client):
    deal(page, server, "fridge_feast")

    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route(MOVE_ROUTE, lose_reply)
    press(page, 16)
    expect(page.locator("#problem")).to_contain_text("was lost")
    expect(page.locator("#clock")).to_contain_text("Round 2")
    assert own_moves(client, own_seat(page)) == ["exchange"]


def test_a_move_that_never_arrived_is_said_not_to_be_played(page, server, client):
    deal(page, server, "fridge_feast")
    page.route(MOVE_ROUTE, lambda route: route.abort(), times=1)
    press(page, 16)
    expect(page.locator("#problem")).to_contain_text("did not reach the server, so it was not played")
    expect(page.locator("#problem")).to_be_in_viewport()
    press(page, 16)
    assert own_moves(client, own_seat(page)) == ["exchange"]
    assert not page.is_visible("#problem")


def test_a_stale_tab_plays_nothing_and_catches_up(page, server, client):
    deal(page, server, "fridge_feast")
    stale = page.context.new_page()
    stale.route(WAIT_ROUTE, lambda route: None)
    visit(stale, page.url)
    press(page, 16)
    expect(page.locator("#clock")).to_contain_text("Round 2")
    press(stale, 16)
    expect(stale.locator("#problem")).to_contain_text("already moved on")
    expect(stale.locator("#clock")).to_contain_text("Round 2")
    assert own_moves(client, own_seat(page)) == ["exchange"]


def test_a_reload_while_the_bots_think_shows_their_moves(page, server):
    deal(page, server, "fridge_feast", ["human", "greedy", "random"])
    page.route(WAIT_ROUTE, lambda route: None)  # Bots move only when the game is fetched.
    press(page, 16)
    assert page.inner_text("#task") == "Greedy is thinking…" and not page.locator(MOVES).count()
    page.reload()
    expect_own_turn(page)
    assert page.locator("#log .name").all_inner_texts() == ["You: ", "Greedy: ", "Random: "]


def test_the_page_recovers_from_an_outage_by_itself(page, server):
    deal(page, server, "fridge_feast")
    page.route(re.compile("/v1/games/[^/]*$"), lambda route: route.abort())
    press(page, 16)
    expect(page.locator("#problem")).to_contain_text("Trying again")
    page.unroute_all()
    expect(page.locator("#clock")).to_contain_text("Round 2")
    expect(page.locator("#problem")).to_be_hidden()


def test_an_error_about_the_connection_goes_when_it_is_back(page, server):
    visit(page, server)
    page.route("**/v1/**", lambda route: route.abort())
    page.click("#deal")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.unroute_all()
    expect(page.locator("#problem")).to_be_hidden()
    assert page.is_visible("#setup")


def test_a_refused_move_says_its_real_cause(page, server):
    deal(page, server, "fridge_feast")
    page.route(MOVE_ROUTE, lambda route: route.fulfill(status=409, json={"cause": "bot_not_offered", "detail": ""}))
    press(page, 16)
    expect(page.locator("#problem")).to_contain_text("no longer offers its bot")


def test_a_hint_shows_that_it_is_coming_and_blocks_nothing(page, server):
    deal(page, server, "fridge_feast")
    page.route("**/v1/act", lambda route: None)
    page.click("#hint")
    expect(page.locator("#preview")).to_have_text("Strong is thinking of a hint…")
    page.click("#new")
    settle(page)
    assert page.is_visible("#setup") and not page.is_visible("#problem")


def test_each_quick_tap_on_a_food_counts_while_it_is_on_offer(visitor, server):
    def five_left(view):
        return next((food for food, stock in view["stores"][view["trip"]["store"]].items() if stock == 5), None)

    game = shopping(lambda view: five_left(view) and view["trip"]["bike_room"] is None and view["day"] == 1)
    food = five_left(game.view(0))
    page = visitor(**phone(390, 750))
    Stage(page, server, game)
    box = page.locator(".ware", has_text=food).bounding_box()
    for _ in range(4):
        page.touchscreen.tap(box["x"] + 30, box["y"] + 20)
    settle(page)
    assert game.view(0)["stores"][game.view(0)["trip"]["store"]][food] == 1
    moves = len(game.history.actions)
    page.locator(".ware", has_text=food).evaluate("button => [1, 2, 3].forEach(() => button.click())")
    settle(page)
    assert len(game.history.actions) == moves + 1 and not page.is_visible("#problem")


def test_a_food_can_be_taken_back_until_the_meal_is_served(page, server):
    game = with_pantry({"market": {"milk": 7}, "super_center": {"frozen pizza": 1}})
    Stage(page, server, game)
    moves, points = len(game.history.actions), game.scores()[0]
    for _ in range(6):
        page.click(".lone:has-text('milk')")
    page.click(".lone:has-text('pizza')")
    assert page.inner_text(".serve").startswith("Serve: +29") and len(game.history.actions) == moves
    page.click(".undo")
    page.click(".lone:has-text('milk')")
    press(page, ".serve")
    assert "Ate milk \N{MULTIPLICATION SIGN}7 (+35)" in page.inner_text("#log") and not page.is_visible("#problem")
    assert game.score_parts()[0]["meals"] == 35 and game.score_parts()[0]["earlier"] == points


def test_nothing_moves_when_a_food_sells_out(visitor, server):
    def last_one(view):
        shelf = list(view["stores"][view["trip"]["store"]].items())
        return next((food for food, stock in shelf[:-1] if stock == 1), None)

    game = shopping(lambda view: last_one(view) and view["trip"]["bike_room"] is None)
    page = visitor(**phone(320, 568))
    stage = Stage(page, server, game)
    ware = page.locator(".ware", has_text=last_one(game.view(0)))
    ware.focus()
    page.evaluate("scrollBy(0, 40)")
    before = page.locator("#board .move").evaluate_all(PLACES)
    moves = len(game.history.actions)
    for _ in range(2):
        page.keyboard.press("Enter")
        settle(page)
    assert page.locator("#board .move").evaluate_all(PLACES) == before
    assert "Sold out" in ware.inner_text() and len(stage.game.history.actions) == moves + 1
    page.keyboard.press("ArrowRight")
    assert page.locator(f"{MOVES}:focus").count() == 1


def test_the_focus_stays_on_a_move_that_can_be_repeated(page, server):
    game = shopping(lambda view: next(iter(view["stores"][view["trip"]["store"]].values())) > 2)
    Stage(page, server, game)
    press(page, ".ware")
    page.keyboard.press("Enter")
    settle(page)
    assert "\N{MULTIPLICATION SIGN}2" in page.inner_text("#log .new")


def test_a_first_tap_on_a_costly_move_only_shows_its_cost(visitor, server):
    page = visitor(**phone(390, 750))
    game = shopping(lambda view: not any(view["players"][0]["pantry"].values()))
    stage = Stage(page, server, game)
    page.tap(".leave")
    assert "fast food" in page.inner_text("#preview") and stage.game.view(0)["phase"] == "shop"
    page.tap(".leave")
    expect(page.locator("#log .new").first).to_contain_text("eat fast food")
