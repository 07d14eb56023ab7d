"""A second reading of the rules, in plain Python over positions. It shares no code with the engine."""

import copy
from collections import Counter

from tests.helpers import Dice


class Oracle:
    def __init__(self, position, cards):
        self.p = copy.deepcopy(position)
        self.dice = Dice(self.p.pop("generator"))
        self.ingredients = {card["name"]: card for card in cards["ingredients"]}
        self.recipes = {card["name"]: card for card in cards["recipes"]}
        self.goals = {card["name"]: card for card in cards["goals"]}
        self.seen = set()  # the rare things that have happened

    @property
    def me(self):
        return self.p["players"][self.p["player"]]

    def in_reach(self):
        return [*self.p["public_recipes"], self.me["private_recipe"]]

    def lacking(self, recipe):
        return Counter(self.recipes[recipe]["needs"]) - Counter(self.me["fresh"] + self.me["spoiled"])

    def cookable(self):
        return [17 + slot for slot, name in enumerate(self.in_reach()) if name and not self.lacking(name)]

    def legal(self):
        cells = [4 * r + c for r in range(4) for c in range(4) if self.p["fridge"][r][c]]
        return {"act": [*cells, 16], "cook": [*self.cookable(), 20], "choose": [21, 22], "over": []}[self.p["phase"]]

    def step(self, action):
        p = self.p
        if action <= 16:
            self.exchange() if action == 16 else self.take(*divmod(action, 4))
            if self.cookable():
                p["phase"] = "cook"
                return
        elif action != 20:
            if action < 20:
                p["choice"] = {"recipe": self.in_reach()[action - 17], "sides": []}
            else:
                p["choice"]["sides"].append("fresh" if action == 21 else "spoiled")
            if self.asks():
                p["phase"] = "choose"
                self.seen.add("choice")
                return
            self.cook()
        self.end_turn()

    def draw(self, kind, order):
        deck, discard = self.p[f"{kind}_deck"], self.p[f"{kind}_discard"]
        if not deck:
            self.seen.add(f"{kind} reshuffle" if discard else f"{kind} dry")
            deck += self.dice.shuffled(sorted(discard, key=list(order).index))
            discard.clear()
        return deck.pop(0) if deck else None

    def fill(self, row):
        for column in range(4):
            if row[column] is None and (name := self.draw("ingredient", self.ingredients)):
                row[column] = {"name": name, "spoiled": False}

    def take(self, r, c):
        row = self.p["fridge"][r]
        self.me["spoiled" if row[c]["spoiled"] else "fresh"].append(row[c]["name"])
        row[c] = None
        left = [column for column in range(4) if row[column]]
        if len(left) != 1:
            return
        if row[left[0]]["spoiled"]:
            self.p["ingredient_discard"].append(row[left[0]]["name"])
            row[left[0]] = None
            self.seen.add("rot")
        for card in (line[left[0]] for line in self.p["fridge"]):
            if card and not self.ingredients[card["name"]].get("condiment"):
                card["spoiled"] = True
        self.fill(row)

    def exchange(self):
        if self.me["private_recipe"]:
            self.p["recipe_discard"].append(self.me["private_recipe"])
        self.me["private_recipe"] = self.draw("recipe", self.recipes)

    def asks(self):
        needs, sides = self.recipes[self.p["choice"]["recipe"]]["needs"], self.p["choice"]["sides"]
        while len(sides) < len(needs):
            name, assigned = needs[len(sides)], list(zip(needs, sides, strict=False))
            fresh, spoiled = (self.me[side].count(name) - assigned.count((name, side)) for side in ("fresh", "spoiled"))
            if fresh and spoiled and fresh + spoiled > needs[len(sides) :].count(name):
                return True
            sides.append("fresh" if fresh else "spoiled")
        return False

    def cook(self):
        p, me, name = self.p, self.me, self.p["choice"]["recipe"]
        for need, side in zip(self.recipes[name]["needs"], p["choice"]["sides"], strict=True):
            me[side].remove(need)
            (p["ingredient_discard"] if side == "fresh" else me["spoiled_used"]).append(need)
        p["ingredient_discard"] += me["spoiled"]
        me["spoiled"] = [card for card in me["fresh"] if not self.ingredients[card].get("condiment")]
        me["fresh"] = [card for card in me["fresh"] if self.ingredients[card].get("condiment")]
        me["completed"].append({"name": name, "private": name == me["private_recipe"]})
        if name == me["private_recipe"]:
            me["private_recipe"] = self.draw("recipe", self.recipes)
        else:
            p["public_recipes"][p["public_recipes"].index(name)] = self.draw("recipe", self.recipes)
        p["choice"], p["cooked_this_round"] = None, True

    def end_turn(self):
        p = self.p
        for row in p["fridge"]:
            if sum(map(bool, row)) < 2:
                self.fill(row)
        p["phase"], p["player"] = "act", (p["player"] + 1) % len(p["players"])
        if p["player"] != p["first_player"]:
            return
        if any(len(player["completed"]) >= 5 for player in p["players"]):
            p["end_reason"] = "recipes"
        elif not any(map(any, p["fridge"])) and not p["cooked_this_round"]:
            p["end_reason"] = "bare_fridge"
        elif p["round"] == p["options"]["max_rounds"]:
            p["end_reason"] = "round_limit"
        if p["end_reason"]:
            p["phase"] = "over"
            self.seen.add(p["end_reason"])
        else:
            p["round"], p["cooked_this_round"] = p["round"] + 1, False

    def goal_points(self, player):
        goal = self.goals[player["goal"]]
        done = [card for card in player["completed"] if goal.get("tag") in [None, *self.recipes[card["name"]]["tags"]]]
        private = sum(card["private"] for card in done)
        counts = {"recipes": len(done), "private": private, "public": len(done) - private}
        count = counts.get(goal["count"], len(player["spoiled_used"]))
        return goal["points"] * (goal.get("at_least", 0) <= count <= goal.get("at_most", count))

    def scores(self):
        scores, used = [], [len(player["spoiled_used"]) for player in self.p["players"]]
        for player, spoiled in zip(self.p["players"], used, strict=True):
            score = sum(self.recipes[card["name"]]["points"] for card in player["completed"]) - spoiled
            if self.p["phase"] == "over":
                score += 5 * (self.p["options"]["creative_chef"] and spoiled == max(used) and used.count(spoiled) == 1)
                score += self.goal_points(player) if player["goal"] else 0
            scores.append(score)
        return scores

    def greedy(self):
        if self.p["phase"] == "choose":
            return 21
        if self.p["phase"] == "cook":
            return max(self.cookable(), key=lambda action: self.recipes[self.in_reach()[action - 17]]["points"])
        wants = [(self.recipes[name]["points"], self.lacking(name)) for name in self.in_reach() if name]
        sums = {
            cell: sum(
                (points - card["spoiled"]) / lacks.total() ** 1.5 for points, lacks in wants if card["name"] in lacks
            )
            for cell, card in enumerate(card for row in self.p["fridge"] for card in row)
            if card
        }
        best = max(sums.values(), default=0)
        return min(cell for cell in sums if sums[cell] > best - 1e-9) if best > 0 else 16

    def position(self):
        """With its piles in the card set's order, as the engine writes them."""
        ingredient, recipe = list(self.ingredients).index, list(self.recipes).index
        self.p["ingredient_discard"].sort(key=ingredient)
        self.p["recipe_discard"].sort(key=recipe)
        for player in self.p["players"]:
            for pile in ("fresh", "spoiled", "spoiled_used"):
                player[pile].sort(key=ingredient)
            player["completed"].sort(key=lambda card: recipe(card["name"]))
        return self.p | {"generator": f"{self.dice.state:016x}"}
