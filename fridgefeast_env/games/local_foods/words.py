"""Moves and events in words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...core.contract import Json
from .cards import Cards, by_store
from .state import (
    CYCLE,
    DRIVE,
    FAST_FOOD_POINTS,
    HUNGER_POINTS,
    HUNGRY_DAYS_TO_LOSE,
    STAY_HOME,
    STORE_TITLES,
    STORES,
    WEEK,
    WEEKLY_MONEY,
)


def actions(cards: Cards) -> list[tuple[str, str]]:
    """Each action's kind, and its words."""
    return [
        ("stay", "stay home"),
        *(("drive", f"drive to the {store}") for store in STORE_TITLES),
        ("cycle", "cycle to the closest store"),
        ("leave", "finish shopping"),
        ("serve", "serve the meal"),
        *(("card", f"use the {store}'s card") for store in STORE_TITLES),
        *(("house", f"move into the {name}") for name in cards.house_names),
        *(("recipe", f"cook {name}") for name in cards.recipe_names),
        *(("lone", f"eat {name} alone") for name in cards.food_names),
        *(("buy", f"buy {name}") for name in cards.food_names),
    ]


def subject(cards: Cards, action: int) -> int:
    """The action's place among those of its kind: its store, house, recipe or food."""
    kinds = [kind for kind, _ in actions(cards)]
    return action - kinds.index(kinds[action])


def house_of(cards: Cards, player: Json) -> Any:
    return cards.houses[cards.house_names.number(player["house"])]


def food_wanted(cards: Cards, meal: Json) -> str | None:
    recipe = meal["recipe"] and cards.recipes[cards.recipe_names.number(meal["recipe"])]
    return recipe.needs[meal["recipe_items"]] if recipe else meal["lone_food"]


def describe(cards: Cards, view: Mapping[str, Any], action: int) -> str:
    (kind, text), player, number = actions(cards)[action], view["players"][view["player"]], subject(cards, action)
    if kind == "drive":
        return f"{text} (${by_store(house_of(cards, player))[number]})"
    if kind == "cycle":
        return f"cycle to the {STORE_TITLES[house_of(cards, player).closest]}"
    if kind == "card":
        return f"use {food_wanted(cards, view['meal'])} from the {STORE_TITLES[number]}"
    if kind == "buy":
        return f"{text} (${getattr(cards.foods[number], view['trip']['store']).price})"
    return text


def _cards_of(player: Json) -> Counter[tuple[str, str]]:
    return Counter({(food, store): count for store, shelf in player["pantry"].items() for food, count in shelf.items()})


def narrate(cards: Cards, before: Json, action: int, after: Json) -> list[Json]:
    mover, kind, number = before["player"], actions(cards)[action][0], subject(cards, action)
    was, now, events = before["players"][mover], after["players"][mover], []

    def tell(kind: str, text: str, seat: int | None = mover, day: int = before["day"], **facts: Any) -> None:
        events.append({"type": kind, "seat": seat, "day": day, **facts, "text": text})

    def tell_missed(seat: int, day: int, points: int) -> None:
        if points == HUNGER_POINTS:
            tell("hunger", f"Player {seat} goes hungry ({points}).", seat, day, points=points)
        else:
            tell("fast_food", f"Player {seat} eats fast food ({points}).", seat, day, points=points)

    if kind == "house":
        tell("house", f"Player {mover} moves into the {now['house']}.", name=now["house"])
    elif action == STAY_HOME:
        tell("stay", f"Player {mover} stays home.")
    elif DRIVE <= action <= CYCLE:
        store = house_of(cards, was).closest if action == CYCLE else number
        tell(kind, f"Player {mover} {kind}s to the {STORE_TITLES[store]}.", store=STORES[store])
    elif kind == "buy":
        tell("buy", f"Player {mover} buys {cards.food_names[number]}.", food=cards.food_names[number])
    elif kind == "recipe":
        tell("recipe", f"Player {mover} cooks {cards.recipe_names[number]}.", name=cards.recipe_names[number])
    for food, store in (_cards_of(was) - _cards_of(now)).elements():
        tell("use", f"Player {mover} uses {food} from the {STORE_TITLES[STORES.index(store)]}.", food=food, store=store)

    # A move may end its turn with a missed meal, and open the next turn with another.
    is_new_turn = after["phase"] == "over" or (after["player"], after["day"]) != (mover, before["day"])
    missed = (HUNGER_POINTS if after["hungry_morning"] else FAST_FOOD_POINTS) * (
        is_new_turn and after["phase"] == "travel"
    )
    gain = now["points"] - was["points"] - missed * (after["player"] == mover)
    if before["meal"] and (is_new_turn or not after["meal"]):
        tell("meal", f"Player {mover} serves a meal for {gain} points.", points=gain)
    elif is_new_turn:
        tell_missed(mover, before["day"], gain)
    if now["hungry_days"] == HUNGRY_DAYS_TO_LOSE:
        tell("out", f"Player {mover} has gone hungry for three days, and is out.")
    if (day := after["day"]) != before["day"]:
        news = " Empty slots are restocked." * (day % 2 == 0) + f" Everyone gets ${WEEKLY_MONEY}." * (day % WEEK == 1)
        tell("day", f"Day {day} begins.{news}", None, day)
    if missed:
        tell_missed(after["player"], day, missed)
    return events
