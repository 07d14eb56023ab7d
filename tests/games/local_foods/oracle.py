"""A second reading of the rules, in plain Python over positions. It shares no code with the engine."""

import copy
from collections import Counter

from tests.helpers import Dice

STORES = {"market": (6, 5), "grocery": (8, 3), "super_center": (12, 1)}  # slots and points
NO_MEAL = {"items": 0, "points": 0, "recipe": None, "recipe_items": 0, "recipe_points": 0, "lone_food": None}


def action_list(cards):
    foods = [food["name"] for food in cards["foods"]]
    return [
        ("stay", None),
        *(("drive", store) for store in STORES),
        ("cycle", None),
        ("leave", None),
        ("serve", None),
        *(("card", store) for store in STORES),
        *(("house", house["name"]) for house in cards["houses"]),
        *(("recipe", recipe["name"]) for recipe in cards["recipes"]),
        *(("lone", food) for food in foods),
        *(("buy", food) for food in foods),
    ]


def turn_order(position):
    """Today's seats. With rotation, whoever was first goes to the back at each restock."""
    count = len(position["players"])
    order = [(position["first_player"] + turn) % count for turn in range(count)]
    for day in range(1, position["day"] + 1):
        if day % 2 == 0 and position["options"].get("rotate_first_player"):
            order.append(order.pop(0))
    return order


def change(shelf, food, by):
    shelf[food] = shelf.get(food, 0) + by
    if not shelf[food]:
        del shelf[food]


class Oracle:
    def __init__(self, position, cards):
        self.p = copy.deepcopy(position)
        self.dice, self.actions = Dice(self.p.pop("generator")), action_list(cards)
        self.foods, self.recipes, self.houses = (
            {c["name"]: c for c in cards[k]} for k in ("foods", "recipes", "houses")
        )
        self.seen = set()

    @property
    def me(self):
        return self.p["players"][self.p["player"]]

    def held(self):
        return sum(map(Counter, self.me["pantry"].values()), Counter())

    def wanted(self):
        meal = self.p["meal"]
        return self.recipes[meal["recipe"]]["needs"][meal["recipe_items"]] if meal["recipe"] else meal["lone_food"]

    def moves(self):
        p, me = self.p, self.me
        if p["phase"] == "house":
            return {("house", name) for name in self.houses if all(name != other["house"] for other in p["players"])}
        if p["phase"] == "travel":
            drives = {("drive", store) for store in STORES if self.houses[me["house"]][store] <= me["money"]}
            return {("stay", None), ("cycle", None)} | drives
        if p["phase"] == "shop":
            store = p["trip"]["store"]
            foods = [food for food in p["stores"][store] if self.foods[food][store]["price"] <= me["money"]]
            return {("leave", None)} | {("buy", food) for food in foods if p["trip"]["bike_room"] != 0}
        if self.wanted():
            return {("card", store) for store in STORES if self.wanted() in me["pantry"][store]}
        held, room = self.held(), 7 - p["meal"]["items"]
        recipes = {name for name, r in self.recipes.items() if len(r["needs"]) <= room and Counter(r["needs"]) <= held}
        serve = {("serve", None)} if room <= 3 else set()
        return serve | {("recipe", name) for name in recipes} | {("lone", food) for food in held}

    def legal(self):
        moves = self.moves()
        return [number for number, move in enumerate(self.actions) if move in moves]

    def step(self, action):
        (kind, what), p, me = self.actions[action], self.p, self.me
        if kind == "house":
            me["house"], p["phase"], p["hungry_morning"] = what, "travel", True
        elif kind in ("stay", "leave"):
            self.begin_meal("second_meal")
        elif kind in ("drive", "cycle", "buy"):
            self.shop(kind, what)
        else:
            self.eat(kind, what)

    def shop(self, kind, what):
        p, me, house = self.p, self.me, self.houses[self.me["house"]]
        if kind == "drive":
            me["money"] -= house[what]
            p["trip"] = {"store": what, "bike_room": None}
        elif kind == "cycle":
            p["trip"] = {"store": min(STORES, key=house.get), "bike_room": 6}
        else:
            store = p["trip"]["store"]
            me["money"] -= self.foods[what][store]["price"]
            change(p["stores"][store], what, -1)
            change(me["pantry"][store], what, 1)
            if p["trip"]["bike_room"]:
                p["trip"]["bike_room"] -= 1
        p["phase"] = "shop"
        if len(self.moves()) == 1:
            self.begin_meal("second_meal")

    def begin_meal(self, phase):
        p, me = self.p, self.me
        p["phase"], p["trip"] = phase, None
        if self.held().total() >= 4:
            p["meal"] = dict(NO_MEAL)
            return
        is_hungry = me["money"] < 5
        me["points"] -= 30 if is_hungry else 5
        me["money"] -= 0 if is_hungry else 5
        self.seen.add("hunger" if is_hungry else "fast food")
        self.end_meal(is_hungry)

    def eat(self, kind, what):
        meal = self.p["meal"]
        if kind == "card":
            self.seen.add("choice")
            self.use(what)
        elif kind != "serve":
            meal["recipe" if kind == "recipe" else "lone_food"] = what
        while self.wanted() and len(self.moves()) == 1:
            self.use(self.moves().pop()[1])
        if kind == "serve" or meal["items"] == 7 or not self.held():
            self.me["points"] += meal["points"]
            self.end_meal(False)

    def use(self, store):
        meal, food = self.p["meal"], self.wanted()
        change(self.me["pantry"][store], food, -1)
        meal["items"] += 1
        meal["recipe_items"] += 1
        meal["recipe_points"] += -1 if self.foods[food].get("instant") else STORES[store][1]
        if not meal["recipe"] or meal["recipe_items"] == len(self.recipes[meal["recipe"]]["needs"]):
            meal.update(
                NO_MEAL, items=meal["items"], points=meal["points"] + meal["recipe_points"] * meal["recipe_items"]
            )

    def end_meal(self, is_hungry):
        p, me = self.p, self.me
        p["meal"] = None
        if p["phase"] == "first_meal":
            p["phase"], p["hungry_morning"] = "travel", is_hungry
            return
        me["hungry_days"] = me["hungry_days"] + 1 if is_hungry and p["hungry_morning"] else 0
        p["hungry_morning"] = False
        while True:
            order = turn_order(p)
            if p["player"] != order[-1]:
                p["player"] = order[order.index(p["player"]) + 1]
            elif self.end_day():
                p["player"] = p["first_player"]
                return
            else:
                p["player"] = turn_order(p)[0]
            if self.me["hungry_days"] < 3:
                break
            self.seen.add("skipped")
        if p["day"] == 1:
            p["phase"] = "house"
        else:
            self.begin_meal("first_meal")

    def end_day(self):
        p = self.p
        still_in = [player for player in p["players"] if player["hungry_days"] < 3]
        if not still_in or p["day"] == p["options"]["days"]:
            p["phase"], p["end_reason"] = "over", "last_day" if still_in else "all_out"
            self.seen.add(p["end_reason"])
            return True
        p["day"] += 1
        for player in still_in:
            player["money"] += 120 * (p["day"] in (8, 15, 22))
        for store, (slots, _) in STORES.items():
            while p["day"] % 2 == 0 and len(p["stores"][store]) < slots:
                others = [name for name, food in self.foods.items() if store in food and name not in p["stores"][store]]
                food = others[self.dice.below(len(others))]
                p["stores"][store][food] = 1 + self.dice.below(6)
        return False

    def ranks(self):
        keys = [(player["hungry_days"] < 3, player["points"]) for player in self.p["players"]]
        return [sum(other > key for other in keys) for key in keys]

    def position(self):
        return self.p | {"generator": f"{self.dice.state:016x}"}
