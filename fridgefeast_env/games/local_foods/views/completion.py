"""Completing a view from another rules engine. No step draws at random, so that other languages can do the same."""

import math

from ....core.completion import Completion
from ....core.contract import Json
from ....io.checks import fold
from ..cards.card_set import Cards
from ..rules.state import GO_HOME, LARGEST_MEAL, MAX_DAYS, SERVE, SMALLEST_MEAL, STORES, USE_CARD, WEEK
from .schema import LooseView, Meal, Options


def complete(cards: Cards, options: Options, view: LooseView) -> Completion:
    """The nearest view that our rules could have shown, with what was assumed to reach it."""
    completion = Completion(view.model_dump(exclude_unset=True))
    if max(view.seat, view.player, view.first_player) >= len(view.players):
        return completion
    _fit_day(completion, options)
    _fit_houses(completion, cards)
    _fit_trip(completion)
    if view.phase == "second_meal" or (view.phase == "first_meal" and view.day > 1):
        _answer_idle_meal(completion, cards, view.meal or Meal.parse({}))
    return completion


def _fit_day(completion: Completion, options: Options) -> None:
    view, days = completion.view, options.days
    if view["day"] > days and "days" not in view.get("options", {}):
        days = math.ceil(min(view["day"], MAX_DAYS) / WEEK) * WEEK
        completion.assumed.append(f"options.days: not given, so the game lasts {days} days")
        view["options"] = view.get("options", {}) | {"days": days}
    if view["day"] > days:
        completion.assumed.append(f"day: {view['day']} is past the game's last, so it is read as day {days}")
        view["day"] = days


def _fit_houses(completion: Completion, cards: Cards) -> None:
    """In our rules a house is picked on its player's first turn, and is never shared. The mover's is left as it is."""
    view, houses = completion.view, cards.house_names
    players, mover = view["players"], view["player"]

    def place_in_order(seat: int) -> int:
        return (seat - view["first_player"]) % len(players)

    listed = {houses.match(player["house"]) for player in players if player["house"]}
    free = [house for house in houses if house not in listed]
    taken = {houses.number_or_none(players[mover]["house"])}
    for seat, player in enumerate(players):
        if seat == mover or player["house"] is None:
            continue
        if view["day"] == 1 and view["phase"] != "house" and place_in_order(seat) > place_in_order(mover):
            completion.assumed.append(f"players[{seat}].house: not picked yet, since that player has had no turn")
            player["house"] = None
        elif houses.number(player["house"]) in taken and free:
            player["house"] = free.pop(0)
            completion.assumed.append(f"players[{seat}].house: it is shared, so it is read as {player['house']!r}")
        else:
            taken.add(houses.number(player["house"]))


def _fit_trip(completion: Completion) -> None:
    view = completion.view
    trip = view.get("trip")
    if trip and view["phase"] == "second_meal":
        completion.assumed.append("trip: it is over, since the second meal has begun")
        view["trip"] = None
    elif trip and view["phase"] == "shop" and trip.get("bike_room") == 0:
        completion.assumed.append("trip: the bike is full, so the only move is to go home")
        completion.only_action = GO_HOME
        trip["bike_room"] = 1


def _answer_idle_meal(completion: Completion, cards: Cards, meal: Meal) -> None:
    """Our rules skip a step in which there is nothing to choose. Another engine may ask about it."""
    view = completion.view
    pantry = view["players"][view["player"]]["pantry"]
    items = sum(count for shelf in pantry.values() for count in shelf.values())
    if meal.recipe or meal.lone_food:
        stores = _stores_held(pantry, _food_wanted(cards, meal))
        if len(stores) == 1 and meal.items < LARGEST_MEAL and meal.items + items >= SMALLEST_MEAL:
            completion.assumed.append("meal: only one store's card of this food is held, so there is no choice")
            completion.only_action = USE_CARD + stores[0]
    elif meal.items == 0 and items < SMALLEST_MEAL:
        completion.assumed.append("meal: there are too few items for one, so serving stands for fast food or hunger")
        completion.only_action = SERVE
    elif meal.items == LARGEST_MEAL or (meal.items >= SMALLEST_MEAL and items == 0):
        completion.assumed.append("meal: nothing can be added, so the only move is to serve it")
        completion.only_action = SERVE
    if completion.only_action is not None:
        view |= {"phase": "travel", "meal": None}


def _food_wanted(cards: Cards, meal: Meal) -> str | None:
    """The food that the dish in hand needs next; None if the meal names no such food."""
    if meal.recipe is None:
        return meal.lone_food
    needs = cards.recipes[cards.recipe_names.number(meal.recipe)].needs
    return needs[meal.recipe_items] if meal.recipe_items < len(needs) and not meal.lone_food else None


def _stores_held(pantry: Json, food: str | None) -> list[int]:
    return [
        number
        for number, store in enumerate(STORES)
        if food and any(count and fold(name) == fold(food) for name, count in pantry.get(store, {}).items())
    ]
