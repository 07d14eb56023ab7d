"""A scenario for each rule and ruling, and what the standard cards were designed to do."""

import itertools
import random
import tomllib
from collections import Counter

import numpy as np
import pytest

from fridgefeast_env import evaluate, load_policy, local_foods_v0
from fridgefeast_env.arena import balance
from fridgefeast_env.engine.outcome import MARGIN
from tests.games.local_foods.oracle import STORES, action_list
from tests.helpers import ROOT

CARDS = tomllib.loads((ROOT / "fridgefeast_env/games/local_foods/cards/standard.toml").read_text())
ACTIONS = [kind if what is None else f"{kind} {what}" for kind, what in action_list(CARDS)]
SHELVES = {
    "market": {"bread": 6, "milk": 6, "cheese": 1},
    "grocery": {"butter": 6, "onion": 6},
    "super_center": {"rice": 6},
}


def player(market="", grocery="", super_center="", house="Farmhouse", money=50, **keys):
    pantry = {
        store: dict(Counter(foods.split()))
        for store, foods in zip(STORES, (market, grocery, super_center), strict=True)
    }
    return {"house": house, "money": money, "points": 0, "pantry": pantry} | keys


def after(*moves, me=None, other=None, options=None, **keys):
    players = [me or player(), (other or player()) | {"house": "Loft"}]
    position = {"game": "local_foods", "day": 3, "first_player": 0, "player": 0, "phase": "travel", "stores": SHELVES}
    game = local_foods_v0.from_dict(position | {"players": players} | keys, **(options or {}))
    for move in moves:
        game.step(ACTIONS.index(move))
    return game


def legal(game):
    return [ACTIONS[action] for action in game.legal_actions()]


def seat(game, number=0):
    return game.to_dict()["players"][number]


class TestSetup:
    def test_money_slots_and_dice(self):
        deals = [local_foods_v0.new_game(seed=seed).to_dict() for seed in range(100)]
        assert {player["money"] for deal in deals for player in deal["players"]} == {120}
        for store, (slots, _) in STORES.items():
            shelves = [deal["stores"][store] for deal in deals]
            assert {len(shelf) for shelf in shelves} == {slots}
            assert {count for shelf in shelves for count in shelf.values()} == {1, 2, 3, 4, 5, 6}
            assert set().union(*shelves) == {food["name"] for food in CARDS["foods"] if store in food}

    def test_who_starts_may_be_rolled_for(self):
        assert {local_foods_v0.new_game(seed, first_player="random").player for seed in range(20)} == {0, 1}

    def test_the_first_day_opens_with_a_free_house_and_no_meal(self):
        game = local_foods_v0.new_game(seed=0)
        assert len(legal(game)) == 6
        game.step(ACTIONS.index("house Loft"))
        assert (game.to_dict()["phase"], game.scores()) == ("travel", [0, 0])
        game.step(ACTIONS.index("stay"))
        assert len(legal(game)) == 5 and "house Loft" not in legal(game)

    @pytest.mark.parametrize("options", [{"days": 29}, {"days": 0}, {"num_players": 5}])
    def test_the_limits(self, options):
        with pytest.raises(ValueError, match=next(iter(options))):
            local_foods_v0.new_game(**options)


class TestShopping:
    def test_driving_costs_the_houses_fare(self):
        assert seat(after("drive grocery"))["money"] == 46

    def test_a_fare_cannot_be_paid_with_money_the_player_lacks(self):
        assert legal(after(me=player(money=2))) == ["stay", "drive market", "drive super_center", "cycle"]

    def test_nor_can_an_item(self):
        assert legal(after("cycle", me=player(money=3))) == ["leave", "buy bread", "buy milk"]

    def test_an_item_moves_from_the_shelf_to_the_pantry(self):
        game = after("cycle", "buy cheese", "buy bread")
        assert (seat(game)["money"], seat(game)["pantry"]["market"]) == (43, {"bread": 1, "cheese": 1})
        assert game.to_dict()["stores"]["market"] == {"bread": 5, "milk": 6}

    def test_cycling_is_free_goes_to_the_closest_store_and_carries_six(self):
        game = after("cycle", *["buy bread"] * 6)
        assert (seat(game)["money"], game.to_dict()["phase"]) == (50 - 18, "second_meal")

    def test_a_car_carries_more(self):
        assert "buy milk" in legal(after("drive market", *["buy bread"] * 6, "buy milk"))

    def test_one_store_a_turn_and_a_trip_may_buy_nothing(self):
        assert after("drive grocery", "leave").player == 1

    def test_empty_slots_are_restocked_on_even_days_only(self):
        assert after("stay", "stay", day=2).to_dict()["stores"] == SHELVES
        stores = after("stay", "stay", day=3).to_dict()["stores"]
        assert [len(shelf) for shelf in stores.values()] == [6, 8, 12]
        assert stores["market"].items() >= SHELVES["market"].items()

    def test_the_food_that_sold_out_may_come_back(self):
        moves = "cycle", "buy cheese", "leave", "stay"
        assert {"cheese" in after(*moves, generator=f"{n:x}").to_dict()["stores"]["market"] for n in range(20)} == {
            True,
            False,
        }

    @pytest.mark.parametrize(("day", "paid"), [(6, 0), (7, 120), (8, 0), (14, 120), (21, 120)])
    def test_each_week_brings_another_120(self, day, paid):
        game = after("stay", "stay", me=player(money=10), day=day, options={"days": 28})
        assert seat(game)["money"] == paid  # Two meals of fast food have taken the first $10.


class TestMeals:
    def test_the_rulebooks_grilled_cheese(self):
        game = after("stay", "recipe Grilled Cheese", "lone milk", me=player("bread milk", "butter", "cheese"))
        assert game.scores()[0] == (5 + 3 + 1) * 3 + 5 == 32

    def test_a_turn_is_a_meal_a_trip_and_a_meal(self):
        game = after(*["lone bread"] * 4, "serve", me=player("bread " * 8), phase="first_meal")
        assert (game.scores()[0], game.to_dict()["phase"]) == (20, "travel")
        game.step(ACTIONS.index("stay"))
        assert game.to_dict()["phase"] == "second_meal"

    def test_a_meal_has_four_to_seven_items_which_may_be_all_alike(self):
        me = player("bread " * 9)
        assert legal(after("stay", *["lone bread"] * 3, me=me)) == ["lone bread"]
        assert legal(after("stay", *["lone bread"] * 4, me=me)) == ["serve", "lone bread"]
        game = after("stay", *["lone bread"] * 7, me=me)
        assert (game.player, game.scores()[0]) == (1, 35)

    def test_the_store_sets_the_points_and_an_instant_meal_costs_one(self):
        me = player("bread", "banana", "rice")
        me["pantry"]["super_center"]["TV dinner"] = 1
        assert (
            after("stay", "lone bread", "lone banana", "lone rice", "lone TV dinner", me=me).scores()[0]
            == 5 + 3 + 1 - 1
        )

    def test_several_recipes_and_the_same_one_again_while_they_fit(self):
        game = after("stay", *["recipe Garden Salad"] * 3, me=player("lettuce tomato " * 4))
        assert "recipe Garden Salad" not in legal(game) and game.to_dict()["meal"]["points"] == 60

    @pytest.mark.parametrize(("store", "score"), [("market", 27 + 1), ("super_center", 15 + 5)])
    def test_the_player_picks_which_stores_card_goes_where(self, store, score):
        moves = "stay", "recipe Grilled Cheese", f"card {store}", "lone bread"
        assert after(*moves, me=player("bread", "butter", "cheese bread")).scores()[0] == score

    @pytest.mark.parametrize(("money", "points", "left"), [(5, -5, 0), (4, -30, 4)])
    def test_fast_food_or_hunger_and_the_items_are_kept(self, money, points, left):
        now = seat(after("stay", me=player("bread bread bread", money=money)))
        assert (now["points"], now["money"], now["pantry"]["market"]) == (points, left, {"bread": 3})


class TestTheEnd:
    def test_three_hungry_days_put_a_player_out_of_turns(self):
        game = after("stay", "stay", me=player(money=0, hungry_days=2), hungry_morning=True)
        assert (game.player, game.to_dict()["day"], seat(game)["points"]) == (1, 4, -30)
        assert "out" in [event["type"] for event in game.events(1)]

    def test_one_meal_in_a_day_resets_the_count(self):
        assert seat(after("stay", me=player(money=0, hungry_days=2)))["hungry_days"] == 0
        assert seat(after("stay", me=player(money=5, hungry_days=2), hungry_morning=True))["hungry_days"] == 0

    def test_the_first_day_has_one_meal_to_miss(self):
        assert seat(after("stay", me=player(money=0), day=1, first_player=1))["hungry_days"] == 1

    def test_the_morning_is_hungry_only_once_the_house_is_picked(self):
        game = local_foods_v0.new_game(seed=0)
        for _ in range(2):
            assert (game.to_dict()["phase"], game.to_dict()["hungry_morning"]) == ("house", False)
            assert not local_foods_v0.from_dict(game.to_dict() | {"hungry_morning": True}).to_dict()["hungry_morning"]
            game.step(game.legal_actions()[0])
            assert game.to_dict()["hungry_morning"]
            game.step(ACTIONS.index("stay"))

    def test_a_player_who_is_out_gets_no_payday(self):
        game = after("stay", other=player(money=2, hungry_days=3), day=7, options={"days": 14})
        assert (game.to_dict()["day"], seat(game, 1)["money"]) == (8, 2)
        assert seat(game)["money"] > 120

    def test_those_who_are_out_rank_last_and_by_points(self):
        game = after("stay", other=player(hungry_days=3, points=500), day=7)
        assert (game.ranks(), game.paid(MARGIN)) == ([0, 1], [1, -1])  # one point below the lowest score
        game = after("stay", me=player(money=0, hungry_days=2), other=player(hungry_days=3), hungry_morning=True)
        assert (game.end_reason, game.ranks()) == ("all_out", [1, 0])

    def test_the_last_day_ends_it_uneaten_food_scores_nothing_and_ties_share(self):
        game = after("stay", "stay", me=player("bread", points=-5), day=7)
        assert (game.end_reason, game.scores(), game.ranks()) == ("last_day", [-10, -10], [0, 0])

    def test_a_seat_that_is_out_stays_among_the_agents(self):
        env, waited = local_foods_v0.env(days=28), False
        env.reset(seed=0)
        greedy = load_policy("greedy", "local_foods", days=28)
        while not env.game.is_over:
            seen = env.last()[0]
            splurge = (
                ACTIONS.index("drive market") if "drive market" in legal(env.game) else env.game.legal_actions()[-1]
            )
            env.step(splurge if env.agent_selection == "player_0" else greedy.act(seen))
            waited |= seat(env.game)["hungry_days"] == 3 and not any(env.terminations.values())
        assert waited and env.agents == ["player_0", "player_1"]

    def test_everything_is_public(self):
        game = after("cycle", "buy bread")
        assert game.view(1)["players"] == game.to_dict()["players"] and game.view(1)["trip"]["bike_room"] == 5


def legal_meals(cards):
    """Every (cards left, points) that the rules allow, from a list of (food, store)."""

    def scores(rest):
        if not rest:
            yield 0
            return
        yield from (STORES[rest[0][1]][1] + score for score in scores(rest[1:]))
        for recipe in CARDS["recipes"]:
            for others in itertools.combinations(range(1, len(rest)), len(recipe["needs"]) - 1):
                dish = [rest[0], *(rest[index] for index in others)]
                if sorted(food for food, _ in dish) == sorted(recipe["needs"]):
                    points = sum(STORES[store][1] for _, store in dish) * len(dish)
                    yield from (points + s for s in scores([c for i, c in enumerate(rest) if i and i not in others]))

    eaten = {meal for size in range(4, 8) for meal in itertools.combinations(sorted(cards), size)}
    return {(frozenset((Counter(cards) - Counter(meal)).items()), score) for meal in eaten for score in scores(meal)}


@pytest.mark.parametrize("seed", range(12))
def test_the_steps_reach_exactly_the_legal_meals_and_no_dead_end(seed):
    chance = random.Random(seed)
    foods = [need for recipe in chance.sample(CARDS["recipes"], 3) for need in recipe["needs"]]
    sellers = {food["name"]: [store for store in STORES if store in food] for food in CARDS["foods"]}
    cards = [(food, chance.choice(sellers[food])) for food in (foods[:5] + chance.choices(foods, k=3))[: 5 + seed % 4]]
    me = player(*(" ".join(food for food, seller in cards if seller == store) for store in STORES))
    waiting, visited, reached = [after(me=me, phase="first_meal")], set(), set()
    while waiting:
        game = waiting.pop()
        position = game.to_dict()
        if position["phase"] == "travel":
            left = {
                (food, store): n
                for store, shelf in position["players"][0]["pantry"].items()
                for food, n in shelf.items()
            }
            reached.add((frozenset(left.items()), game.scores()[0]))
        elif str(position) not in visited:
            visited.add(str(position))
            assert game.legal_actions()
            for action in game.legal_actions():
                waiting.append(game.clone())
                waiting[-1].step(action)
    assert reached == legal_meals(cards)


class OneStore:
    """A bot that lives beside one store and shops nowhere else."""

    batched = True

    def __init__(self, bot, store):
        self.bot, self.reset = bot, bot.reset
        elsewhere = [f"drive {other}" for other in STORES if other != store]
        elsewhere += [f"house {house['name']}" for house in CARDS["houses"] if min(STORES, key=house.get) != store]
        self.allowed = np.array([action not in elsewhere for action in ACTIONS])

    def act(self, seen):
        return self.bot.act(seen | {"action_mask": seen["action_mask"] * self.allowed})


class TestTheStandardCards:
    def test_120_dollars_feed_a_player_from_the_super_center_but_not_the_market(self):
        prices = {store: [food[store]["price"] for food in CARDS["foods"] if store in food] for store in STORES}
        items, fares = 13 * 4, 7 * max(house["super_center"] for house in CARDS["houses"])
        assert items * min(prices["market"]) > 120 >= items * np.mean(prices["super_center"]) + fares
        assert np.mean(prices["market"]) > np.mean(prices["grocery"]) > np.mean(prices["super_center"])

    @pytest.mark.parametrize("bot", ["greedy", "strong"])
    @pytest.mark.parametrize("store", STORES)
    def test_one_store_loses_to_mixing_them(self, bot, store):
        loyal = OneStore(load_policy(bot, "local_foods"), store)
        assert evaluate(loyal, bot, 200, seed=0, game="local_foods").interval[1] < 0.4

    @pytest.mark.parametrize("name", ["greedy", "strong"])
    def test_no_house_wins_far_more_than_its_share(self, name):
        bot = load_policy(name, "local_foods")
        houses = balance.measure(bot.rules, bot, 750, 0, random_openings=True)["tables"][
            "Win share of each house's owner"
        ]
        assert len(houses) == 6 and all(row["low"] < 0.6 and row["high"] > 0.35 for row in houses.values())

    def test_both_ways_to_travel_and_all_recipes_are_used(self):
        bot = load_policy("strong", "local_foods")
        tables = balance.measure(bot.rules, bot, 400, 0)["tables"]
        assert all(tables["Share of turns in which a player"][way]["low"] > 0.1 for way in ("drives", "cycles"))
        assert sum(row["low"] > 0.02 for row in tables["Share of games in which each recipe is cooked"].values()) >= 15
