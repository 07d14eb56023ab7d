"""What is in view on a phone, and how users' own cards are shown."""

import tomllib

import pytest
from playwright.sync_api import expect

from tests.server.page.browsing import EXAMPLE_CARDS, MOVES, Stage, fifth_day, phone, position, press, starving, visit

pytestmark = pytest.mark.slow

PHONES = [(320, 568), (390, 664)]
MARKUP = "<img src=x onerror=alert(1)> "


def expect_in_view(page, *selectors):
    width, height = page.viewport_size.values()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for selector in selectors:
        box = page.locator(selector).bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= width, selector
        assert box["y"] >= 0 and box["y"] + box["height"] <= height, selector


@pytest.mark.parametrize("size", PHONES)
def test_a_phone_shows_what_a_move_needs_without_scrolling(visitor, server, size):
    page = visitor(**phone(*size))
    visit(page, server)
    expect_in_view(page, "#deal")
    for cards in (None, EXAMPLE_CARDS["fridge_feast"]):
        Stage(page, server, position("fridge_feast", lambda view: view["phase"] == "cook", cards=cards, num_players=4))
        expect_in_view(page, "#status", "#log", ".fridge", ".recipes", "#hand")

    def is_in_the_largest_store(view):
        return view["trip"] and view["trip"]["store"] == "super_center"

    Stage(page, server, position("local_foods", is_in_the_largest_store))
    assert "Super center" in page.locator("#board .store").first.inner_text()
    expect_in_view(page, "#status", "#log", "#moves")


def test_the_final_table_fits_a_small_phone(visitor, server, name):
    page = visitor(**phone(*PHONES[0]))
    Stage(page, server, position(name, lambda view: view["phase"] == "over", num_players=4))
    expect_in_view(page, "#verdict", "#final")
    assert page.locator("#final :is(th, td)").evaluate_all("cells => cells.every(c => c.scrollWidth <= c.clientWidth)")


def test_on_a_phone_the_news_opens_without_moving_the_board(visitor, server):
    page = visitor(**phone(*PHONES[0]))
    Stage(page, server, position("fridge_feast", lambda view: view["round"] == 9, num_players=4))
    fridge = page.locator(".fridge").bounding_box()
    expect(page.locator("#log li").last).to_be_in_viewport()
    page.tap("#news.clipped #more-news")
    expect(page.locator("#log .new").first).to_be_in_viewport(ratio=1)
    assert page.locator(".fridge").bounding_box() == fridge


def test_on_a_phone_your_own_penalties_stay_in_view(visitor, server):
    page = visitor(**phone(*PHONES[1]))
    Stage(page, server, starving(fifth_day(num_players=4), money=7, hungry_days=0))
    press(page, 0)
    penalties = page.locator("#log .own.new .bad")
    expect(penalties).to_have_count(2)
    assert page.is_visible("#news.clipped")
    for penalty in penalties.all():
        expect(penalty).to_be_in_viewport(ratio=0.9)


def test_every_food_of_a_shipped_set_has_a_drawing(page, server, client):
    visit(page, server)
    foods = set()
    for game, about in client.get("/v1/policies").json().items():
        for cards in about["cards"]:
            found = client.get(f"/v1/layout/{game}", params={"cards": cards}).json()["cards"]
            foods |= {food["name"].lower() for food in found.get("ingredients") or found["foods"]}
    drawn = page.evaluate("async () => Object.keys((await import('./page/drawings.js')).DRAWINGS)")
    assert "sausage" in foods and foods - set(drawn) == set()


def test_foods_with_no_drawing_differ_in_more_than_their_letters(page, server):
    visit(page, server)
    script = """async (foods) => {
      const { picture } = await import("./page/cards.js");
      return foods.map(({ name }) => picture(name, foods).querySelector("path").outerHTML);
    }"""
    assert len(set(page.evaluate(script, [{"name": f"food {number}"} for number in range(32)]))) == 32


def test_condiments_are_marked(page, server):
    game = position("fridge_feast", lambda view: "salsa" in str(view["fridge"]), cards=EXAMPLE_CARDS["fridge_feast"])
    Stage(page, server, game)
    in_fridge = [card["name"] for row in game.view(0)["fridge"] for card in row if card]
    marked = page.locator(".food:has(.keeps) .label").all_inner_texts()
    assert marked == [name for name in in_fridge if name in ("salsa", "lime")]


def renamed(part):
    """A card set, or part of one, in which every name is markup and as long as a name may be."""
    if isinstance(part, list):
        return [renamed(item) for item in part]
    if isinstance(part, dict):
        return {key: renamed(value) if key not in ("count", "origin", "game") else value for key, value in part.items()}
    return (MARKUP + part).ljust(80, "w") if isinstance(part, str) else part


def test_card_names_stay_text_and_break_no_layout(visitor, server, name):
    cards = renamed(tomllib.loads(EXAMPLE_CARDS[name].read_text(encoding="utf-8")))
    page = visitor(**phone(*PHONES[0]))
    phases = {"fridge_feast": ["choose", "over"], "local_foods": ["house", "shop", "second_meal"]}[name]
    for phase in phases:
        Stage(page, server, position(name, lambda view, phase=phase: view["phase"] == phase, cards=cards))
        if phase != "over":
            page.locator(MOVES).last.focus()
            assert MARKUP in page.inner_text("#preview")
        assert MARKUP in page.inner_text("#board") and page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONES[0][0]
