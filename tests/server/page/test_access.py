"""Every screen meets WCAG 2.2 AA as far as axe can tell, and can be read and tapped on a phone."""

import pytest
from playwright.sync_api import expect

from fridgefeast_env.core import replays
from tests.helpers import ROOT
from tests.server.page.browsing import DESKTOP, EXAMPLE_CARDS, Stage, deal, phone, position, settle, upload

pytestmark = pytest.mark.slow

AXE = ROOT / "examples/javascript/node_modules/axe-core/axe.min.js"
VIOLATIONS = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
}"""
HARD_TO_READ = """() => [...document.querySelectorAll("body :not(.unseen, option, #log, svg *)")]
  .filter((node) => node.checkVisibility() && [...node.childNodes].some((child) => child.data?.trim()))
  .filter((node) => {
    const { fontSize, overflow } = getComputedStyle(node);
    const isCut = node.scrollWidth > node.clientWidth || node.scrollHeight > node.clientHeight + 2;
    return parseFloat(fontSize) < 11 || (overflow === "hidden" && isCut);
  })
  .map((node) => node.outerHTML)"""
PHASES = {"fridge_feast": ["cook", "choose", "over"], "local_foods": ["house", "travel", "shop", "second_meal", "over"]}


def check(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    assert page.evaluate(VIOLATIONS) + page.evaluate(HARD_TO_READ) == []


@pytest.fixture(params=[DESKTOP, phone(390, 664)], ids=["desktop", "phone"])
def device(request):
    return request.param


def test_the_form_the_dialogs_and_the_review(visitor, server, device):
    page = visitor(is_newcomer=True, **device)
    deal(page, server, "fridge_feast", ["human", "human"])
    for dialog in ("#rules", "#invitations"):
        expect(page.locator(dialog)).to_be_visible()
        check(page)
        page.click(f"{dialog} .yes")
    page.click("#new")
    expect(page.locator(".standing.yours")).to_be_visible()
    check(page)
    upload(page, replays.record(position("fridge_feast", lambda view: view["round"] == 6, greed=0), []))
    page.locator(".costly-move").first.click()
    settle(page)
    check(page)


def test_the_boards(visitor, server, device, name):
    page = visitor(**device)
    for phase in PHASES[name]:
        Stage(page, server, position(name, lambda view, phase=phase: view["phase"] == phase, num_players=3))
        check(page)


def test_on_a_phone_no_shipped_name_is_cut_off_and_pass_is_large(visitor, server):
    page = visitor(**phone(390, 664))
    for cards in (None, ROOT / "configs/cards/party.toml", EXAMPLE_CARDS["fridge_feast"]):
        game = position("fridge_feast", lambda view: view["phase"] == "cook", cards=cards)
        Stage(page, server, game)
        assert page.locator(".pass").bounding_box()["height"] >= 44
        for selector, entries in [(".title", "recipes"), (".need .label, .food .label, .tile .label", "ingredients")]:
            longest = max((entry.name for entry in getattr(game.rules.cards, entries)), key=len)
            page.locator(selector).evaluate_all("(nodes, name) => nodes.forEach(n => n.textContent = name)", longest)
        assert page.evaluate(HARD_TO_READ) == []


def test_on_a_phone_the_rules_show_that_they_go_on(visitor, server):
    """The sign is the only part of the rules' box that is the box itself."""
    page = visitor(is_newcomer=True, **phone(390, 664))
    deal(page, server, "fridge_feast")
    has_sign = """rules => {
      const { x, bottom } = rules.getBoundingClientRect();
      return document.elementFromPoint(x + 99, bottom - 9) === rules && getComputedStyle(rules, "::after").content;
    }"""
    rules = page.locator("#rules .rules")
    assert "Scroll for more" in rules.evaluate(has_sign)
    rules.evaluate("rules => rules.scrollTo(0, rules.scrollHeight)")
    assert not rules.evaluate(has_sign)
