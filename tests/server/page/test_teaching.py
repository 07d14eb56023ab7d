"""The page explains the rules, what has happened, how near the end is, and the result."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.helpers import GAMES
from tests.server.page.browsing import (
    MOVES,
    OWN_TURN_OR_END,
    REVIEW_MS,
    Stage,
    deal,
    fifth_day,
    fill_form,
    numbers,
    own_seat,
    position,
    press,
    server_state,
    settle,
    starving,
    visit,
    with_pantry,
)

pytestmark = pytest.mark.slow


def score_rows(page):
    return [
        [numbers(cell)[0] for cell in row.split("\t")[1:]] for row in page.locator("#final tbody tr").all_inner_texts()
    ]


def test_the_form_deals_what_it_shows(page, server, client):
    visit(page, server)
    listing = client.get("/v1/policies").json()
    fill_form(page, "local_foods", ["strong", "human", "greedy"], days=3, rotate_first_player=True)
    assert page.inner_text("#about-2") == listing["local_foods"]["bots"]["greedy"]["description"]
    assert page.inner_text("#about-1") == "This is you." and "Hard to beat" in page.inner_text("#about-0")
    expect(page.locator("#setup-rules")).to_contain_text("3 days")
    page.select_option("#option-first_player", "1")
    page.reload()
    page.click("#deal")
    expect(page.locator("#clock")).to_contain_text("Day 1 of 3")
    state = server_state(client, own_seat(page)).json()
    assert state["players"] == ["strong", "human", "greedy"] and "Strong" in page.inner_text("#board")
    assert (state["view"]["seat"], state["view"]["first_player"]) == (1, 1)
    assert state["view"]["options"]["rotate_first_player"]


def test_the_form_offers_levels_and_card_sets_that_fit(page, server):
    visit(page, server)
    groups = page.locator("#seat-1 optgroup").evaluate_all(
        "groups => groups.map(g => [...g.children].map(o => o.value))"
    )
    assert groups == [["random", "easy", "strong"], ["strong-v1", "greedy"]] and page.input_value("#seat-1") == "easy"
    for count, cards in [("4", "party"), ("3", "standard")]:
        page.select_option("#count", count)
        assert page.input_value("#cards") == cards
    page.select_option("#cards", "food-truck")
    page.select_option("#count", "4")
    assert page.input_value("#cards") == "food-truck"
    fill_form(page, "local_foods", ["greedy", "greedy"], cards="harbour-town")
    assert page.locator("#seat-1 option[value=strong]").count() == 1
    assert page.locator("#seat-1 option[value=strong-v1]").count() == 0
    fill_form(page, "fridge_feast", ["greedy", "greedy"], cards="food-truck")
    assert "strong" in page.inner_text("#seat-1").lower()
    page.click("#deal")
    assert page.is_visible("#setup") and page.locator("#seat-0:invalid").count() == 1
    page.select_option("#seat-0", "human")
    page.click("#deal")
    expect(page.locator("#task")).to_contain_text("Your turn")
    foods = {"tortilla", "beans", "rice", "pork", "shrimp", "queso", "avocado", "jalapeño", "salsa", "lime"}
    assert set(page.locator(".food .label").all_inner_texts()) <= foods
    page.click("#hint")
    expect(page.locator("#preview")).to_contain_text(re.compile(r"^Hint from Strong: (Take the|Discard)"))


@pytest.mark.parametrize("has_bonuses", [True, False])
def test_a_newcomer_gets_the_rules_in_play_once(visitor, server, has_bonuses):
    page = visitor(is_newcomer=True)
    deal(page, server, "fridge_feast", goal_cards=has_bonuses, creative_chef=has_bonuses, max_rounds=17)
    rules = page.inner_text("#rules")
    source = GAMES["fridge_feast"].module.rules_text(goal_cards=has_bonuses, creative_chef=has_bonuses, max_rounds=17)
    shown = page.locator("#rules :is(h3, p, li)").all_inner_texts()
    assert "17" in rules and len(shown) > 10 and all(line in source.replace("**", "") for line in shown)
    assert ("Creative Chef" in rules) == ("secret goal" in rules) == has_bonuses
    assert page.locator("#chef, #goal").count() == (2 if has_bonuses else 0)
    page.keyboard.press("Escape")
    expect(page.locator("#rules")).to_have_count(0)
    page.reload()
    settle(page)
    assert not page.is_visible("#rules")
    page.keyboard.press("?")
    assert page.inner_text("#rules") == rules


def test_pointing_at_a_card_marks_those_that_it_harms(page, server):
    game = position("fridge_feast", lambda view: view["round"] == 6 and view["phase"] == "act")
    Stage(page, server, game)
    risky = page.locator(f"{MOVES}:has(.badge.bad)").first
    risky.hover()
    harmed = page.locator('[data-mark="spoils"] .label, [data-mark="rots"] .label').all_inner_texts()
    assert harmed and all(food in page.inner_text("#preview") for food in harmed)
    risky.click()
    settle(page)
    assert all(food in page.locator("#log .new").first.inner_text() for food in harmed)


def test_with_no_money_the_page_promises_hunger_and_then_tells_of_it(page, server):
    Stage(page, server, starving(fifth_day()))
    page.focus('[data-action="0"]')
    promises = page.inner_text("#preview") + page.inner_text("#hand") + page.inner_text("#moves")
    assert "fast food" not in promises.lower() and "Buy" not in page.inner_text("#hand")
    assert "go hungry tonight (\N{MINUS SIGN}30 points) and be out" in page.inner_text("#preview")
    press(page, 0)
    assert re.search(
        "Stayed home.*Went hungry.*\N{MINUS SIGN}30.*Went out", page.locator("#log .new").first.inner_text()
    )


def test_the_page_advises_only_purchases_that_can_be_made_and_that_help(page, server):
    def offering(money, **stores):
        start = starving(fifth_day(), money=money, hungry_days=0).to_dict()
        start["stores"] = {"market": {}, "grocery": {}, "super_center": {}} | stores
        Stage(page, server, GAMES["local_foods"].module.from_dict(start))
        return page.inner_text("#outlook")

    advice = offering(7, market={"cheese": 6}, grocery={"bread": 3})
    assert "No shopping can help" in advice and "Buy" not in advice
    assert "Fast food" not in page.inner_text('[data-action="0"]') and numbers(
        page.inner_text('[data-action="0"]')
    ) == [-35]
    assert "buy 8 more, for example at the super center" in offering(60, super_center={"rice": 6, "pasta": 2})
    assert "Sold out" in page.inner_text('[data-action="1"]') and "Sold out" not in page.inner_text('[data-action="3"]')
    assert "Buy 4 more" in offering(60, super_center={"rice": 6})


def test_payday_is_announced_and_paid_only_to_those_still_in(page, server):
    Stage(page, server, position("local_foods", lambda view: view["day"] == 7, days=9, greed=1))
    assert "payday on day 8" in page.inner_text("#clock") and "Tomorrow is payday" in page.inner_text("#log")
    Stage(page, server, position("local_foods", lambda view: view["day"] == 8, days=9, greed=1))
    assert "Payday: you get $120" in page.inner_text("#log") and "payday" not in page.inner_text("#clock")
    game = starving(fifth_day(days=9, greed=1))
    Stage(page, server, game)
    press(page, 0)
    assert "Day 8" in page.inner_text("#log") and "payday" not in page.inner_text("#log").lower()


def test_a_meal_that_loses_points_is_bad_news(page, server):
    Stage(page, server, with_pantry({"super_center": {"frozen pizza": 4}}))
    for target in [".lone"] * 4 + [".serve"]:
        press(page, target)
    assert "(\N{MINUS SIGN}4)" in page.locator("#log .own .bad").first.inner_text()


def test_with_a_rotating_first_player_the_page_knows_who_has_had_a_turn(page, server):
    """Seat 0 is last on day 2, so its next meal is today's, which a game's last day still has."""
    game = GAMES["local_foods"].module.new_game(seed=0, days=2, rotate_first_player=True)
    while game.view(0)["day"] == 1:
        game.step(game.legal_actions()[0])
    Stage(page, server, game)
    assert "You will eat fast food this morning" in page.inner_text("#outlook")
    assert "The next seat now goes first." in page.inner_text("#log")


def most_cooked(view):
    return max(len(player["completed"]) for player in view["players"])


@pytest.mark.parametrize(
    ("game", "is_wanted", "options", "warning"),
    [
        ("fridge_feast", lambda view: most_cooked(view) == 4, {}, "End is near"),
        (
            "fridge_feast",
            lambda view: most_cooked(view) == 5 and view["legal_actions"],
            {"first_player": 1},
            "Last round",
        ),
        ("fridge_feast", lambda view: view["round"] == 3, {"max_rounds": 3}, "Last round"),
        ("local_foods", lambda view: view["day"] == 2, {"days": 2}, "Last day"),
    ],
)
def test_the_end_is_announced(page, server, game, is_wanted, options, warning):
    Stage(page, server, position(game, is_wanted, **options))
    assert warning in page.inner_text("#clock.urgent")


@pytest.mark.parametrize(
    ("game", "is_wanted", "options", "why_over", "why_won"),
    [
        ("fridge_feast", lambda view: view["ranks"][0] > 0, {"num_players": 4}, "fifth recipe", "beat you by"),
        (
            "fridge_feast",
            lambda view: view["ranks"] == [0, 0],
            {"max_rounds": 1},
            "round 1 was set as its last",
            "Each has",
        ),
        (
            "fridge_feast",
            lambda view: view["end_reason"] == "bare_fridge",
            {"greed": 0, "num_players": 4},
            "was empty",
            "point",
        ),
        ("local_foods", lambda view: view["ranks"] == [0, 1], {}, "day 7 was its last", "You beat Greedy by"),
    ],
)
def test_the_result_says_why(page, server, game, is_wanted, options, why_over, why_won):
    ended = position(game, lambda view: view["phase"] == "over" and is_wanted(view), **options)
    Stage(page, server, ended)
    assert why_over in page.inner_text("#why-over") and why_won in page.inner_text("#why-won")
    *parts, totals = score_rows(page)
    assert [sum(column) for column in zip(*parts, strict=True)] == totals == ended.scores()
    if ended.num_players > 2:
        assert numbers(page.inner_text("#final tfoot")) == [rank + 1 for rank in ended.ranks()]
    if "beat" in why_won:
        lead, _, _, *gaps = numbers(page.inner_text("#why-won").partition(" by ")[2])
        assert sum(gaps) == lead > 0


def test_the_result_says_why_the_highest_score_lost(page, server):
    Stage(page, server, starving(fifth_day(), points=900))
    press(page, 0)
    assert page.inner_text("#verdict") == "Greedy won" and "ranks above any score" in page.inner_text("#why-won")
    assert "You went out" in page.inner_text("#result")


@pytest.mark.parametrize(("game", "options"), [("fridge_feast", {"max_rounds": 8}), ("local_foods", {"days": 2})])
def test_a_whole_game_by_keyboard_to_its_replay_and_review(page, server, game, options):
    deal(page, server, game, **options)
    for move in range(200):
        page.wait_for_selector(OWN_TURN_OR_END)
        if page.is_visible("#final"):
            break
        if move == 1:
            before = page.locator(MOVES).all_inner_texts()
            page.reload()
            settle(page)
            assert page.locator(MOVES).all_inner_texts() == before
        page.keyboard.press("h" if move % 4 else "ArrowRight")
        settle(page)
        assert move % 4 == 0 or page.locator('[data-label="Hint"]:focus').count() == 1
        page.keyboard.press("Enter")
        settle(page)
    assert not page.is_visible("#problem")

    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    replay = json.loads(download.value.path().read_text())
    assert score_rows(page)[-1] == replay["scores"]
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#step-count")).to_have_text(f"1 of {len(replay['actions'])}", timeout=REVIEW_MS)
    page.click("#back")
    expect(page.locator("#final")).to_be_visible()
