"""What the page says that a move will do, or has done, is what the engine does."""

import json
import re
from collections import Counter

import pytest

from fridgefeast_env.core.game import Game
from tests.helpers import playthrough
from tests.server.page.browsing import EXAMPLE_CARDS, numbers, starving, visit

pytestmark = pytest.mark.slow

PREVIEWS = """async (text) => {
  const { game, cards, views } = JSON.parse(text);
  const { preview } = await import(`./boards/${game}/board.js`);
  return JSON.stringify(views.map((view) => view.legal_actions.map((action) => preview({ view, cards }, action))));
}"""
NEWS = """async ({ game, scene }) => (await import(`./boards/${game}/board.js`)).news(JSON.parse(scene))"""
TAKES = range(16)
COOK_ACTIONS = range(17, 20)
PASS = 20
USE_FRESH = 21
CYCLE = 4
SERVE = 6


def previews(page, games):
    """Each game with each of its legal actions, and the page's preview of it."""
    views = [game.view(game.player) | {"cards": None} for game in games]
    request = {"game": games[0].rules.game, "cards": games[0].rules.cards.model_dump(), "views": views}
    found = json.loads(page.evaluate(PREVIEWS, json.dumps(request)))
    for game, shown in zip(games, found, strict=True):
        for action, preview in zip(game.legal_actions(), shown, strict=True):
            yield game, action, preview


def positions(name, seeds, **options):
    return [game.clone() for seed in seeds for game in playthrough(name, seed, **options) if not game.is_over]


def played(game, action):
    """A copy after the move, and the move's events."""
    after = Game(game.rules, game.record.copy())  # with no past to narrate
    after.step(action)
    return after, after.events(game.player)


def names_in(pattern, text):
    """The cards that a sentence lists, with their counts."""
    found = re.search(pattern, text)
    parts = re.split(", | and ", found[1]) if found else []
    counts = (part.partition(" \N{MULTIPLICATION SIGN}") for part in parts)
    return Counter({name: int(count or 1) for name, _, count in counts})


def cooking_losses(game, after):
    """The cards of the mover's that cooking turned spoiled, and those that it threw away."""
    was = game.view(game.player)["players"][game.player]
    now = after.view(game.player)["players"][game.player]
    used = Counter(now["spoiled_used"]) - Counter(was["spoiled_used"])
    return Counter(now["spoiled"]), Counter(was["spoiled"]) - used


@pytest.mark.parametrize("cards", [None, EXAMPLE_CARDS["fridge_feast"]], ids=["standard", "example"])
def test_fridge_feast_previews(page, server, cards):
    visit(page, server)
    met = Counter()
    for game, action, preview in previews(page, positions("fridge_feast", range(3), cards=cards, num_players=3)):
        text = preview["text"]
        after, events = played(game, action)
        if action in TAKES:
            marks = {str(event["cell"]): "rots" for event in events if event["type"] == "rot"}
            marks |= {str(cell): "spoils" for event in events if event["type"] == "spoil" for cell in event["cells"]}
            assert preview["marks"] == marks
            assert ("rots away" in text, "It spoils" in text) == ("rots" in marks.values(), "spoils" in marks.values())
            cookable = [after.describe(move)[5:] for move in after.legal_actions() if move in COOK_ACTIONS]
            assert re.split(", | or ", "".join(re.findall(r"can then cook (.*?)\.", text))) == (cookable or [""])
            met.update(marks.values())
        elif action in COOK_ACTIONS or action > PASS:
            has_choice = USE_FRESH in after.legal_actions()
            assert has_choice == ("if you go on to pick fresh" in text), text
            while USE_FRESH in after.legal_actions():
                after.step(USE_FRESH)
            if not after.is_over:  # The end adds its bonuses to the score.
                assert numbers(text)[0] == after.scores()[game.player] - game.scores()[game.player]
            spoiled, discarded = cooking_losses(game, after)
            assert names_in(r"Your ([^.]*) will spoil", text) == spoiled
            assert names_in(r"Your spoiled ([^.]*) will be discarded", text) == discarded
            assert ("fifth recipe" in text) == (len(after.view(0)["players"][game.player]["completed"]) == 5)
            met.update(choice=has_choice, spoiled=len(spoiled), discarded=len(discarded), fifth="fifth" in text)
    assert all(met[case] for case in ("rots", "spoils", "choice", "spoiled", "discarded", "fifth")), met


def dish_scores(game):
    """Every total that the meal in hand can have, by the cards picked, once its dish is finished."""
    meal = game.view(game.player)["meal"]
    if not meal["recipe"] and not meal["lone_food"]:
        return {meal["points"]}
    return set().union(*(meal_points_after(game, action) for action in game.legal_actions()))


def has_choice_of_card(game):
    view = game.view(game.player)
    foods = [food for shelf in view["players"][game.player]["pantry"].values() for food in shelf]
    return view["meal"] and len(set(foods)) < len(foods)


def meal_points_after(game, action):
    after, events = played(game, action)
    return {event["points"] for event in events if event["type"] == "meal"} or dish_scores(after)


@pytest.mark.parametrize("cards", [None, EXAMPLE_CARDS["local_foods"]], ids=["standard", "example"])
def test_local_foods_previews(page, server, cards):
    visit(page, server)
    every = positions("local_foods", range(3), cards=cards, days=9, greed=0.9)
    games = every[::7] + [game for game in every if has_choice_of_card(game)][::3]
    trips = [game for game in games if game.view(0)["phase"] == "travel" and game.view(0)["day"] > 3]
    poor = [starving(game, money=money) for game in trips for money in (0, 3, 5, 6)]
    cycled = [played(game, CYCLE)[0] for game in poor]
    games += poor + [game for game in cycled if not game.is_over]
    met = Counter()
    for game, action, preview in previews(page, games):
        text = preview["text"]
        view = game.view(game.player)
        after, events = played(game, action)
        today = {event["type"] for event in events if (event["seat"], event.get("day")) == (game.player, view["day"])}
        if view["phase"] in ("travel", "shop"):
            tonight = text.partition("Too few are left")[0]
            said = {"fast_food": "fast food" in tonight, "hunger": "go hungry" in tonight, "out": "be out" in tonight}
            assert said == {kind: kind in today for kind in said}, text
            assert ("Then you make a meal" in text) == (after.view(0)["phase"] == "second_meal")
            if "which leaves" in text and after.player == game.player and not any(said.values()):
                assert f"leaves ${after.view(0)['players'][game.player]['money']}." in text
            met.update(today)
        elif view["meal"]:
            totals = meal_points_after(game, action)
            if action == SERVE:
                assert {numbers(text)[0]} == totals
            else:
                shown = numbers(text.partition("scores")[2].partition("point")[0])
                assert {view["meal"]["points"] + points for points in shown} == {min(totals), max(totals)}, text
                met.update(range=len(totals) > 1)
    assert all(met[case] for case in ("fast_food", "hunger", "out", "buy", "range")), met


def test_serving_warns_of_the_next_morning(page, server):
    visit(page, server)
    games = positions("local_foods", range(6), days=9, greed=0.8)
    serving = [game for game in games if SERVE in game.legal_actions() and game.view(0)["phase"] == "second_meal"]
    met = set()
    for game, action, preview in previews(page, serving):
        if action == SERVE:
            after, _ = played(game, action)
            while not after.is_over and after.player != game.player:
                after.step(after.legal_actions()[0])
            tomorrow = (game.player, game.view(0)["day"] + 1)
            events = [event for event in after.events(0) if (event["seat"], event.get("day")) == tomorrow]
            morning = events[0]["type"] if events else None
            said = ("fast food" in preview["text"], "hungry" in preview["text"])
            assert said == (morning == "fast_food", morning == "hunger")
            met.add(morning)
    assert met == {None, "fast_food", "hunger"}


@pytest.mark.parametrize("cards", [None, EXAMPLE_CARDS["fridge_feast"]], ids=["standard", "example"])
def test_the_news_says_what_cooking_did_to_each_hand(page, server, cards):
    visit(page, server)
    games, events_so_far = [], []
    for game in playthrough("fridge_feast", 5, cards=cards, num_players=4):
        events_so_far.append(len(game.events(0)))
        games.append(game.clone())
    scene = {"view": games[-1].view(0), "events": games[-1].events(0), "cards": games[0].rules.cards.model_dump()}
    lines = page.evaluate(NEWS, {"game": "fridge_feast", "scene": json.dumps(scene)})
    assert [line["index"] for line in lines] == sorted(line["index"] for line in lines)
    cooks = [index for index, event in enumerate(scene["events"]) if event["type"] == "cook"]
    for index in cooks:
        moves = next(number for number, count in enumerate(events_so_far) if count > index)
        text = " ".join(line["text"] for line in lines if line["index"] == index)
        told = names_in(r"The ([^.]*) in hand spoiled", text), names_in(r"Discarded spoiled ([^.]*)", text)
        assert told == cooking_losses(games[moves - 1], games[moves])
    assert len(cooks) > 5
