"""Opening a replay, and stepping through it."""

import json
import re

import pytest
from playwright.sync_api import expect

from fridgefeast_env.core import replays
from tests.helpers import SAMPLES
from tests.server.page.browsing import (
    EXAMPLE_CARDS,
    MOVES,
    REVIEW_MS,
    deal,
    finish,
    numbers,
    phone,
    position,
    settle,
    upload,
    visit,
)

pytestmark = pytest.mark.slow


def open_review(page, server, replay):
    visit(page, server)
    with page.expect_response("**/v1/review", timeout=REVIEW_MS) as reply:
        upload(page, replay)
    settle(page)
    assert not page.is_visible("#problem"), page.inner_text("#problem")
    return reply.value.json()


def test_a_review_shows_the_chances_and_the_costliest_moves(page, server, name):
    options = {"days": 3} if name == "local_foods" else {}
    game = position(name, lambda view: view["phase"] == "over", greed=0.5, **options)
    review = open_review(page, server, replays.record(game, ["<b>greedy</b>", "human"]))
    assert review["seat"] == 1 and page.locator("#chart .plot polyline").count() == 2
    assert "<b>greedy</b>" in page.inner_text(".legend") and not page.locator(MOVES).count()

    page.keyboard.press("ArrowRight")
    assert page.inner_text("#step-count") == f"2 of {len(game.history.actions)}"
    assert review["steps"][1]["text"] in page.inner_text("#task")

    assert page.locator(".costly-move").count() == len(review["costliest"][1]) > 0
    worst = review["costliest"][1][0]
    button = page.locator(".costly-move").first
    assert worst["text"] in button.inner_text() and worst["best_text"] in button.inner_text()
    button.click()
    assert page.get_attribute('[data-label="Played"]', "data-action") == str(worst["action"])
    assert page.get_attribute('[data-label="Better"]', "data-action") == str(worst["best_action"])
    shown = [numbers(text)[-1] / 100 for text in page.locator(".legend .name").all_inner_texts()]
    assert shown == pytest.approx(review["steps"][worst["step"]]["chances"], abs=0.0051)

    with page.expect_response("**/v1/review", timeout=REVIEW_MS):
        page.select_option("#review-seat", "0")
    settle(page)
    assert page.locator("#board .player .name").first.inner_text().startswith("<b>greedy</b>")
    page.press("#step", "End")
    assert numbers(page.locator("#final tbody tr").last.inner_text()) == game.scores()


def test_a_stored_replay_opens_on_a_phone(visitor, server, name):
    page = visitor(**phone(320, 568))
    replay = json.loads((SAMPLES / f"replay-1-{name}.json").read_text(encoding="utf-8"))
    open_review(page, server, replay)
    page.tap("#step-on")
    assert page.inner_text("#step-count") == f"2 of {len(replay['actions'])}"
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_an_unfinished_replay_with_other_cards_opens(page, server):
    game = position("fridge_feast", lambda view: view["round"] == 3, cards=EXAMPLE_CARDS["fridge_feast"])
    open_review(page, server, replays.record(game, []))
    page.press("#step", "End")
    assert page.inner_text("#task") == "The replay stops here"
    assert game.view(0)["public_recipes"][0] in page.inner_text(".recipes")


def test_a_file_that_is_no_replay_is_refused_with_the_cause(page, server):
    deal(page, server, "fridge_feast", max_rounds=1)
    finish(page)
    page.click("#new")
    for content, cause in [(b"name = 1", "not a replay"), (b" " * (5 << 20), "too large"), ({"format": 1}, "missing")]:
        upload(page, content)
        expect(page.locator("#problem")).to_contain_text(cause)
        settle(page)
        assert page.is_visible("#setup") and page.url == server


def test_a_review_outlives_reload_and_back_and_saves_its_replay(page, server):
    replay = replays.record(position("fridge_feast", lambda view: view["round"] == 3), ["human", "greedy"])
    open_review(page, server, replay)
    page.select_option("#review-seat", "1")
    settle(page)
    page.click("#step-on")
    page.reload()
    expect(page.locator("#step-count")).to_contain_text("2 of")
    assert page.input_value("#review-seat") == "1"
    page.go_back()
    expect(page.locator("#setup")).to_be_visible()
    page.go_forward()
    with page.expect_download() as download:
        page.click("#save-review")
    assert json.loads(download.value.path().read_text()) == replay
    assert re.fullmatch(r"fridge_feast-\d{4}(-\d\d){5}\.json", download.value.suggested_filename)


def test_a_chance_that_rises_after_a_mistake_is_called_luck(page, server):
    def with_two_mistakes(route):
        review = route.fetch().json()
        own = [step for step in review["steps"][:-1] if step["player"] == 0]
        for step in review["steps"]:
            step["chances"][0] = 0.5 if step["step"] <= own[0]["step"] else 0.7
        better = {"best_action": 16, "best_text": "exchange", "cost": 0.1}
        review["costliest"][0] = [step | better for step in own[:2]]
        route.fulfill(json=review)

    page.route("**/v1/review", with_two_mistakes)
    open_review(page, server, replays.record(position("fridge_feast", lambda view: view["round"] == 4), []))
    assert ["luck" in text for text in page.locator(".costly-move").all_inner_texts()] == [True, False]
