"""Moves and events in words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....core.contract import Json
from ..cards.card_set import Cards, House, by_store
from ..rules.state import FAST_FOOD_POINTS, HUNGER_POINTS, HUNGRY_DAYS_TO_LOSE, STORE_TITLES, STORES, WEEK, WEEKLY_MONEY


class Action(NamedTuple):
    kind: str
    text: str


def actions(cards: Cards) -> list[Action]:
    """Each action's kind, and its words."""
    return [
        Action("stay", "stay home"),
        *(Action("drive", f"drive to the {store}") for store in STORE_TITLES),
        Action("cycle", "cycle to the closest store"),
        Action("leave", "finish shopping"),
        Action("serve", "serve the meal"),
        *(Action("card", f"use the {store}'s card") for store in STORE_TITLES),
        *(Action("house", f"move into the {name}") for name in cards.house_names),
        *(Action("recipe", f"cook {name}") for name in cards.recipe_names),
        *(Action("lone", f"eat {name} alone") for name in cards.food_names),
        *(Action("buy", f"buy {name}") for name in cards.food_names),
    ]


def subject(cards: Cards, action: int) -> int:
    """The action's place among those of its kind: its store, house, recipe or food."""
    kinds = [each.kind for each in actions(cards)]
    return action - kinds.index(kinds[action])


def house_of(cards: Cards, player: Json) -> House:
    return cards.houses[cards.house_names.number(player["house"])]


def food_wanted(cards: Cards, meal: Json) -> str | None:
    """The food whose card is to be picked, or None between dishes."""
    if not meal["recipe"]:
        return meal["lone_food"]
    return cards.recipes[cards.recipe_names.number(meal["recipe"])].needs[meal["recipe_items"]]


def describe(cards: Cards, position: Json, action: int) -> str:
    """A legal move in words, with its price."""
    kind, text = actions(cards)[action]
    number = subject(cards, action)
    player = position["players"][position["player"]]
    if kind == "drive":
        return f"{text} (${by_store(house_of(cards, player))[number]})"
    if kind == "cycle":
        return f"cycle to the {STORE_TITLES[house_of(cards, player).closest]}"
    if kind == "card":
        return f"use {food_wanted(cards, position['meal'])} from the {STORE_TITLES[number]}"
    if kind == "buy":
        return f"{text} (${getattr(cards.foods[number], position['trip']['store']).price})"
    return text


def narrate(cards: Cards, before: Json, action: int, after: Json, rotates: bool) -> list[Json]:
    """The events of one move, given the positions on either side of it. Every seat sees the same."""
    return [*_move(cards, before, action), *_cards_used(before, after), *_consequences(before, after, rotates)]


def _event(position: Json, kind: str, text: str, **facts: object) -> Json:
    """An event of the position's mover, on its day."""
    return {"type": kind, "seat": position["player"], "day": position["day"], **facts, "text": text}


def _move(cards: Cards, before: Json, action: int) -> Iterator[Json]:
    mover = before["player"]
    kind = actions(cards)[action].kind
    number = subject(cards, action)
    if kind == "house":
        name = cards.house_names[number]
        yield _event(before, kind, f"Player {mover} moves into the {name}.", name=name)
    elif kind == "stay":
        yield _event(before, kind, f"Player {mover} stays home.")
    elif kind in ("drive", "cycle"):
        store = house_of(cards, before["players"][mover]).closest if kind == "cycle" else number
        yield _event(before, kind, f"Player {mover} {kind}s to the {STORE_TITLES[store]}.", store=STORES[store])
    elif kind == "buy":
        food = cards.food_names[number]
        yield _event(before, kind, f"Player {mover} buys {food}.", food=food)
    elif kind == "recipe":
        name = cards.recipe_names[number]
        yield _event(before, kind, f"Player {mover} cooks {name}.", name=name)


def _pantry(player: Json) -> Counter[tuple[str, str]]:
    return Counter({(food, store): count for store, shelf in player["pantry"].items() for food, count in shelf.items()})


def _cards_used(before: Json, after: Json) -> Iterator[Json]:
    mover = before["player"]
    for food, store in (_pantry(before["players"][mover]) - _pantry(after["players"][mover])).elements():
        text = f"Player {mover} uses {food} from the {STORE_TITLES[STORES.index(store)]}."
        yield _event(before, "use", text, food=food, store=store)


def _consequences(before: Json, after: Json, rotates: bool) -> Iterator[Json]:
    """What follows without a choice. A move may end its turn with a missed meal, and open the next with another."""
    mover = before["player"]
    is_new_day = after["day"] != before["day"]
    is_new_turn = is_new_day or after["phase"] == "over" or after["player"] != mover
    missed_morning = 0  # the points that the next turn has lost already
    if is_new_turn and after["phase"] == "travel":
        missed_morning = HUNGER_POINTS if after["hungry_morning"] else FAST_FOOD_POINTS

    gain = after["players"][mover]["points"] - before["players"][mover]["points"]
    if after["player"] == mover:
        gain -= missed_morning
    if before["meal"] and (is_new_turn or not after["meal"]):
        yield _event(before, "meal", f"Player {mover} serves a meal for {gain} points.", points=gain)
    elif is_new_turn:
        yield _missed_meal(before, gain)
    if after["players"][mover]["hungry_days"] == HUNGRY_DAYS_TO_LOSE:
        yield _event(before, "out", f"Player {mover} has gone hungry for three days, and is out.")
    if is_new_day:
        yield _new_day(after, rotates)
    if missed_morning:
        yield _missed_meal(after, missed_morning)


def _missed_meal(position: Json, points: int) -> Json:
    mover = position["player"]
    if points == HUNGER_POINTS:
        return _event(position, "hunger", f"Player {mover} goes hungry ({points}).", points=points)
    return _event(position, "fast_food", f"Player {mover} eats fast food ({points}).", points=points)


def _new_day(position: Json, rotates: bool) -> Json:
    day = position["day"]
    text = f"Day {day} begins."
    if day % 2 == 0:
        text += " Empty slots are restocked."
        if rotates:
            text += f" Player {position['player']} now goes first."
    if day % WEEK == 1:
        text += f" Everyone gets ${WEEKLY_MONEY}."
    return {"type": "day", "seat": None, "day": day, "text": text}
