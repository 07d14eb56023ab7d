"""No game is lost, each says how it stands, and each screen has an address."""

import re

import pytest
from playwright.sync_api import expect

from tests.server.page.browsing import deal, fill_form, finish, own_seat, press, server_state, settle, visit

pytestmark = pytest.mark.slow

GAME_ROUTES = re.compile("/v1/games/")


def expire(client, seat):
    assert client.delete(f"/v1/games/{seat['id']}", headers={"X-Seat-Token": seat["token"]}).status_code == 204


def test_a_finished_game_outlives_a_new_deal_and_the_servers_copy(page, server, client):
    deal(page, server, "local_foods", days=1)
    finish(page)
    finished = own_seat(page)
    page.click("#new")
    fill_form(page, "fridge_feast", ["human", "easy"])
    page.click("#deal")
    page.click("#new")
    expect(page.locator("#saved .standing")).to_have_text(["Waiting for you", "Finished"])

    page.locator("#saved .open").last.click()
    page.click("#again")
    assert page.is_checked('[value="local_foods"]') and page.input_value("#option-days") == "1"

    expire(client, finished)
    page.locator("#saved li", has_text="Local Foods").locator(".open").click()
    expect(page.locator("#review")).to_be_visible()
    assert not page.is_visible("#problem") and not page.is_visible("#back")


def test_a_game_that_is_gone_says_so_once(page, server, client):
    deal(page, server, "fridge_feast")
    expire(client, own_seat(page))
    expect(page.locator("#problem")).to_contain_text("not on the server")
    page.reload()
    expect(page.locator("#saved .standing")).to_contain_text("Gone")
    assert page.is_disabled("#saved .open") and not page.is_visible("#problem")


def test_a_game_whose_bot_has_gone_says_so(page, server, client):
    deal(page, server, "fridge_feast")
    listing = client.get("/v1/policies").json()
    listing["fridge_feast"]["cards"]["standard"]["policies"]["2"].remove("greedy")
    page.route("**/v1/policies", lambda route: route.fulfill(json=listing))
    page.click("#new")
    page.reload()
    expect(page.locator("#saved .standing")).to_contain_text("no longer offers Greedy")


def test_a_proxys_404_erases_no_token(page, server):
    deal(page, server, "fridge_feast")
    page.route(GAME_ROUTES, lambda route: route.fulfill(status=404, body="<h1>No upstream</h1>"))
    press(page, 16)
    expect(page.locator("#saved .standing")).to_contain_text("could not be asked")
    page.unroute_all()
    page.click("#saved .open")
    expect(page.locator("#task")).to_contain_text("Your turn")


def test_only_forgetting_ends_a_game_and_it_asks_first(page, server, client):
    deal(page, server, "fridge_feast")
    old = own_seat(page)
    page.click("#new")
    page.route("**/v1/games", lambda route: route.fulfill(status=429, json={"cause": "full"}), times=1)
    page.click("#deal")
    expect(page.locator("#problem")).to_contain_text("no room")
    page.click("#deal")
    expect(page.locator("#task")).to_contain_text("Your turn")
    settle(page)
    assert own_seat(page)["id"] != old["id"]

    page.click("#new")
    page.locator("#saved .forget").last.click()
    page.keyboard.press("Enter")
    expect(page.locator("#confirm")).to_have_count(0)
    assert page.locator("#saved li").count() == 2 and server_state(client, old).status_code == 200
    page.locator("#saved .forget").last.click()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.click("#confirm .yes")
    assert page.locator("#saved li").count() == 1 and server_state(client, old).status_code == 404


def test_back_and_reload_walk_the_screens(page, server):
    deal(page, server, "fridge_feast", max_rounds=1)
    finish(page)
    page.click("#review-game")
    expect(page.locator("#review")).to_be_visible()
    for step, screen in [(page.reload, "#review"), (page.go_back, "#final"), (page.go_back, "#setup")]:
        step()
        expect(page.locator(screen)).to_be_visible()
    assert page.input_value("#option-max_rounds") == "1"


def test_leaving_a_screen_that_is_still_loading_wins(page, server):
    deal(page, server, "fridge_feast")
    page.click("#new")
    held = []
    page.route("**/v1/layout/**", lambda route: held.append(route))
    with page.expect_request("**/v1/layout/**"):
        page.click("#back")
    page.go_back()
    expect(page.locator("#setup")).to_be_visible()
    held[0].continue_()
    settle(page)
    assert page.is_visible("#setup") and page.url == server


def test_a_seat_that_an_earlier_page_stored_still_opens(page, server, client):
    game = client.post("/v1/games", json={"players": ["human", "greedy"]}).json()
    seat = {"id": game["id"], "token": game["tokens"]["0"], "seat": 0, "invitations": {}, "title": "Fridge Feast"}
    seat |= {"players": ["human", "greedy"], "opened": 1_700_000_000_000}
    visit(page, server)
    page.evaluate("seat => localStorage[`fridgefeast.seat:/:${seat.id}:0`] = JSON.stringify(seat)", seat)
    page.reload()
    page.click("#saved .open")
    expect(page.locator("#task")).to_contain_text("Your turn")
