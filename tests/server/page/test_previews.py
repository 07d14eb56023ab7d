"""What the page says that a move will do, or has done, is what the engine does."""

import json
import re
from collections import Counter

import pytest

from fridgefeast_env.core.game import Game
from tests.helpers import playthrough
from tests.server.page.browsing import EXAMPLE_CARDS, numbers, position, starving, visit, with_pantry

pytestmark = pytest.mark.slow

PREVIEWS = """async (text) => {
  const { game, cards, views } = JSON.parse(text);
  const { preview } = await import(`./boards/${game}/board.js`);
  return JSON.stringify(views.map((view) => view.legal_actions.map((action) => preview({ view, cards }, action))));
}"""
DRAFTS = """async (text) => {
  const { cards, scenes } = JSON.parse(text);
  const { draft } = await import("./boards/local_foods/board.js");
  return JSON.stringify(scenes.map(([view, action]) => draft({ view, cards, events: [] }, action)));
}"""
NEWS = """async ({ game, scene }) => (await import(`./boards/${game}/board.js`)).news(JSON.parse(scene))"""
TAKES = range(16)
COOK_ACTIONS = range(17, 20)
PASS = 20
USE_FRESH = 21
STAY = 0
CYCLE = 4
LEAVE = 5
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
            words = {"fast_food": "fast food tonight", "hunger": "hungry tonight", "out": "be out"}
            said = {kind: phrase in text for kind, phrase in words.items()}
            goes_on = after.view(0)["phase"] == "shop"
            assert goes_on or said == {kind: kind in today for kind in said}, text
            assert goes_on != (action in (STAY, LEAVE) or "ends your shopping" in text or "buy nothing there" in text)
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


def least_loss(game, action):
    """By the engine: whether a move must put the mover out, and the least that it loses by tomorrow morning."""
    seat, day = game.player, game.view(0)["day"]
    after, _ = played(game, action)
    view = after.view(seat)
    if view["phase"] == "shop":
        prices = [getattr(food, view["trip"]["store"]) for food in game.rules.cards.foods]
        first = game.rules.num_actions - len(prices)
        cheapest = min(view["legal_actions"][1:], key=lambda buy: prices[buy - first].price)
        return min(least_loss(after, LEAVE), least_loss(after, cheapest))
    while not after.is_over and (after.player != seat or after.view(0)["day"] == day):
        legal = after.legal_actions()
        is_own_meal = after.player == seat and SERVE not in legal
        after.step(legal[-1] if is_own_meal else legal[0])  # The last is a lone food, so the meal is of four.
    events = [event for event in after.events(seat) if event["seat"] == seat]
    loss = -sum(event["points"] for event in events if event["type"] in ("fast_food", "hunger"))
    return any(event["type"] == "out" for event in events), loss


def test_each_trip_and_purchase_states_the_least_that_it_must_lose(page, server):
    visit(page, server)
    trips = [
        position("local_foods", lambda view, day=day: (view["phase"], view["day"]) == ("travel", day), days=9)
        for day in (4, 7, 9)
    ]
    purses = [(7, 0, 0), (7, 0, 2), (12, 2, 0), (4, 5, 0), (16, 3, 0)]
    games = [
        starving(game, money=money, pantry={"market": {"milk": items}}, hungry_days=hungry_days)
        for game in trips
        for money, items, hungry_days in purses
    ]
    games += [after for game in games if (after := played(game, CYCLE)[0]).view(0)["phase"] == "shop"]
    losses = {id(game): {action: least_loss(game, action) for action in game.legal_actions()} for game in games}
    met = set()
    for game, action, preview in previews(page, games):
        loss = losses[id(game)][action]
        said = sum(map(int, re.findall("\\(\N{MINUS SIGN}(\\d+) points", preview["text"])))
        assert ("be out" in preview["text"], said) == loss, preview["text"]
        assert preview["isCostly"] == (loss > min(losses[id(game)].values())), preview["text"]
        met.add((game.view(0)["phase"], loss[1], preview["isCostly"]))
    assert {("travel", 35, True), ("travel", 30, False), ("shop", 60, True), ("shop", 0, False)} <= met, met


def test_a_drafted_meal_is_the_engines(page, server):
    visit(page, server)
    meals = [game for game in positions("local_foods", range(2), days=4, greed=0.8) if game.view(0)["meal"]]
    meals.append(
        with_pantry({"market": {"bread": 1, "eggs": 1, "milk": 1}, "grocery": {"bread": 1}})
    )  # a choice of cards
    steps = [(game, action) for game in meals for action in game.legal_actions() if action != SERVE]
    scenes = [[game.view(game.player), action] for game, action in steps]
    request = json.dumps({"cards": meals[0].rules.cards.model_dump(), "scenes": scenes})
    met = set()
    for (game, action), draft in zip(steps, json.loads(page.evaluate(DRAFTS, request)), strict=True):
        after, events = played(game, action)
        served = [event["points"] for event in events if event["type"] == "meal"]
        assert draft["isWhole"] == bool(served)
        drafted, told = (
            sorted(json.dumps([event.get(key) for key in ("type", "seat", "name", "food", "store")]) for event in some)
            for some in (draft["events"], events[: len(draft["events"]) if served else None])
        )
        assert drafted == told  # The engine tells of a dish's cards in the card set's order.
        if served:
            assert [draft["view"]["meal"]["points"]] == served and draft["view"]["legal_actions"] == [SERVE]
        else:
            assert draft["view"] == after.view(game.player)
        met.add((draft["isWhole"], draft["view"]["meal"]["recipe"] is None))
    assert len(met) == 3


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
