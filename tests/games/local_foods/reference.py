"""The observation in plain Python, from a view and the cards. It shares no code with the tuned writer."""

from collections import Counter
from typing import NamedTuple

from tests.games.local_foods.oracle import turn_order
from tests.games.turn import at_least, leads, one_hot, seats_from, turn_parts

STORE_POINTS = {"market": 5, "grocery": 3, "super_center": 1}
STORES = list(STORE_POINTS)


class Portion(NamedTuple):
    """What the observer has towards one recipe."""

    needs: list[str]
    held: int  # how many times over
    score: int  # of the best of those, or 0
    points: int  # of the cards held for the next
    lacking: list[str]  # for the next, with repeats

    def finished_with(self, points):
        return (self.points + sum(points)) * len(self.needs)


class Reference:
    def __init__(self, view, cards):
        self.view = view
        self.days = view["options"]["days"]
        self.foods = {food.name: food for food in cards.foods}
        self.recipes = {recipe.name: list(recipe.needs) for recipe in cards.recipes}
        self.houses = {house.name: house for house in cards.houses}
        self.players = [view["players"][seat] for seat in seats_from(view)]
        self.own = self.players[0]
        self.portions = [self.portion(needs) for needs in self.recipes.values()]

    def parts(self):
        """Each part's whole numbers, by name."""
        return self.move() | self.seats() | self.cooking() | self.buying()

    def move(self):
        view = self.view
        trip = view["trip"] or {}
        meal = view["meal"] or {}
        wanted = self.recipes[meal["recipe"]][meal["recipe_items"]] if meal.get("recipe") else meal.get("lone_food")
        return {
            "phase": one_hot(view["phase"], ["house", "first_meal", "travel", "shop", "second_meal"]),
            **turn_parts(view, ["forfeit", "last_day", "all_out"]),
            "first_player": one_hot(turn_order(view)[0], seats_from(view)),
            "day": [view["day"]],
            "hungry_morning": [view["hungry_morning"]],
            "store": one_hot(trip.get("store"), STORES),
            "bike_room": at_least(trip.get("bike_room") or 0, 6),
            "meal_items": at_least(meal.get("items", 0), 7),
            "meal_points": [meal.get("points", 0)],
            "dish_recipe": one_hot(meal.get("recipe"), self.recipes),
            "dish_food": one_hot(wanted, self.foods),
            "dish": [meal.get("recipe_items", 0), meal.get("recipe_points", 0)],
        }

    def shelves(self, shelves):
        return [[shelves[store].get(food, 0) for food in self.foods] for store in STORES]

    def meals_left(self, seat):
        """Walk through the meals to come, in order, until a payday or the end."""
        view = self.view
        if view["end_reason"] or view["players"][seat]["hungry_days"] == 3:
            return 0
        order = turn_order(view)
        now = view["day"], order.index(view["player"]), 0 if view["phase"] == "first_meal" else 1
        days = [day for day in range(1, self.days + 1) if (day - 1) // 7 == (view["day"] - 1) // 7]
        meals = [(day, order.index(seat), meal) for day in days for meal in (0, 1) if (day, meal) != (1, 0)]
        return sum(meal >= now for meal in meals)

    def seats(self):
        view = self.view
        players = self.players
        scores = [player["points"] for player in players]
        items = [sum(sum(shelf.values()) for shelf in player["pantry"].values()) for player in players]
        house = self.houses.get(self.own["house"])
        fares = [getattr(house, store) if house else 0 for store in STORES]
        return {
            "house": [one_hot(player["house"], self.houses) for player in players],
            "stock": self.shelves(view["stores"]),
            "pantry": [self.shelves(player["pantry"]) for player in players],
            "money": [player["money"] for player in players],
            "score": scores,
            "hungry_days": [player["hungry_days"] for player in players],
            "lead": leads(scores),
            "items": items,
            "meals_left": [self.meals_left(seat) for seat in seats_from(view)],
            "own_items": at_least(items[0], 12),
            "days_left": at_least(self.days - view["day"], 7),
            "restock_next": [(view["day"] + 1) % 2 == 0],
            "fares": fares,
            "closest": one_hot(min(fares) if house else None, fares),
        }

    def points(self, food, store):
        return -1 if self.foods[food].instant else STORE_POINTS[store]

    def cards(self, food):
        """The points of each card that the observer holds of a food, best first."""
        pantry = self.own["pantry"]
        return [self.points(food, store) for store in STORES for _ in range(pantry[store].get(food, 0))]

    def portion(self, needs):
        copies = Counter(needs)
        held = min(len(self.cards(food)) // count for food, count in copies.items())
        best = sum(sum(self.cards(food)[:count]) for food, count in copies.items())
        spare = {food: self.cards(food)[held * count :][:count] for food, count in copies.items()}
        lacking = [food for food, count in copies.items() for _ in range(count - len(spare[food]))]
        return Portion(needs, held, best * len(needs) if held else 0, sum(map(sum, spare.values())), lacking)

    def can_finish(self, store, portion):
        return all(food in self.view["stores"][store] for food in portion.lacking)

    def store_best(self, store):
        portions = [portion for portion in self.portions if self.can_finish(store, portion)]
        return max((p.finished_with([STORE_POINTS[store]] * len(p.lacking)) for p in portions), default=0)

    def eat_recipe(self, food):
        using = [portion for portion in self.portions if food in portion.needs]
        cooked = max((portion.score for portion in using), default=0)
        kept = max((p.finished_with([]) // len(p.lacking) for p in using if food not in p.lacking), default=0)
        return cooked, kept

    def cooking(self):
        portions = self.portions
        return {
            "portions": [portion.held for portion in portions],
            "lacking": [len(portion.lacking) for portion in portions],
            "best_recipe": [max(portion.score for portion in portions)],
            "store_best": [self.store_best(store) for store in STORES],
            "cook_points": [portion.score for portion in portions],
            "cook_sizes": by_row((len(portion.needs), portion.held) for portion in portions),
            "eat_cards": by_row((len(self.cards(food)), max(self.cards(food), default=0)) for food in self.foods),
            "eat_recipe": by_row(map(self.eat_recipe, self.foods)),
        }

    def buy_card(self, store, food):
        price = getattr(self.foods[food], store).price
        return price, self.points(food, store), self.view["stores"][store][food], len(self.cards(food))

    def buy_recipe(self, store, food):
        """The other lacking cards count as this store's if it has them all, and else as the super center's."""
        among_all, finished_here, last_card = [0], [0], [0]
        for portion in self.portions:
            if food in portion.lacking:
                is_here = self.can_finish(store, portion)
                others = [STORE_POINTS[store if is_here else "super_center"]] * (len(portion.lacking) - 1)
                worth = portion.finished_with([STORE_POINTS[store], *others]) // len(portion.lacking)
                among_all.append(worth)
                if is_here:
                    finished_here.append(worth)
                if not others:
                    last_card.append(worth)
        return max(among_all), max(finished_here), max(last_card)

    def buying(self):
        view = self.view
        store = view["trip"]["store"] if view["trip"] and view["player"] == view["seat"] else None
        shown = view["stores"][store] if store else {}
        return {
            "buy_card": by_row(self.buy_card(store, food) if food in shown else [0] * 4 for food in self.foods),
            "buy_recipe": by_row(self.buy_recipe(store, food) if food in shown else [0] * 3 for food in self.foods),
        }


def by_row(columns):
    return list(zip(*columns, strict=True))
