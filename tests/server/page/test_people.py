"""People play each other, joining by a link."""

import pytest
from playwright.sync_api import expect

from tests.server.page.browsing import MOVES, deal, own_seat, phone, press, server_state, visit

pytestmark = pytest.mark.slow


def invite(page, server, players):
    deal(page, server, "fridge_feast", players)
    link = page.input_value("#invitations input")
    page.click("#invitations .yes")
    return link


def test_two_people_and_a_bot_see_each_others_moves(visitor, server, client):
    host, guest = visitor(), visitor(**phone(390, 750))
    link = invite(host, server, ["human", "greedy", "human"])
    token = link.partition("#")[2].partition("token=")[2]
    addresses = []
    guest.on("request", lambda request: addresses.append(request.url))
    visit(guest, link)
    assert guest.inner_text("#task") == "Waiting for Player 1…" and not guest.locator(MOVES).count()
    assert token and token not in guest.url and not any(token in address for address in addresses)
    assert not guest.is_visible("#invite")

    press(host, 16)
    expect(guest.locator("#task")).to_contain_text("Your turn")
    expect(host.locator("#task")).to_have_text("Waiting for Player 3…")
    assert guest.locator("#log .name").all_inner_texts() == ["Player 1: ", "Greedy: "]
    secret = server_state(client, own_seat(host)).json()["view"]["players"][0]["private_recipe"]
    assert secret in host.inner_text("#table") and secret not in guest.inner_text("#table")

    guest.reload()
    press(guest, ".fridge .move:enabled")
    expect(host.locator("#log .new").last).to_contain_text("Player 3: Took")
    expect(host.locator("#task")).to_contain_text("Your turn")


def test_a_dealer_who_opens_a_guests_link_is_asked_first(page, server):
    link = invite(page, server, ["human", "human"])
    other_tab = page.context.new_page()
    other_tab.goto(link)
    expect(other_tab.locator("#confirm")).to_contain_text("You have seat 1")
    other_tab.keyboard.press("Enter")
    expect(other_tab.locator("#task")).to_contain_text("Your turn")

    other_tab.goto(link)
    other_tab.click("#confirm .yes")
    expect(other_tab.locator("#task")).to_have_text("Waiting for Player 1…")
    page.reload()
    expect(page.locator("#task")).to_contain_text("Your turn")
    assert (own_seat(page)["seat"], own_seat(other_tab)["seat"]) == (0, 1)
    page.click("#invite")
    assert page.input_value("#invitations input") == link and "API key" not in page.inner_text("#invitations")

    visit(page, server)
    expect(page.locator("#saved li", has_text="seat 1")).to_contain_text("Waiting for you")
    expect(page.locator("#saved li", has_text="seat 2")).to_contain_text("Waiting for Player 1")


def test_a_new_deal_leaves_a_shared_game_to_return_to(page, server, client):
    invite(page, server, ["human", "human"])
    shared = own_seat(page)
    page.click("#new")
    page.select_option("#seat-1", "greedy")
    page.click("#deal")
    expect(page.locator("#table")).to_be_visible()
    page.click("#new")
    page.locator("#saved li", has_text="Player 2").locator(".open").click()
    expect(page.locator("#invite")).to_be_visible()
    assert own_seat(page)["id"] == shared["id"] and server_state(client, shared).status_code == 200


def test_a_damaged_link_says_so(visitor, server):
    host, guest = visitor(), visitor()
    link = invite(host, server, ["human", "human"])
    visit(guest, link[:-3])
    assert "all of it was copied" in guest.inner_text("#problem")
    guest.goto(host.url)  # An address from the bar has no token.
    expect(guest.locator("#problem")).to_contain_text("has no seat")
    guest.goto(link)
    expect(guest.locator("#task")).to_have_text("Waiting for Player 1…")
