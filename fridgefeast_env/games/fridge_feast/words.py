"""Moves and events in words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...core.contract import Json
from .cards import Cards
from .state import CELLS, COOK_FIRST, EXCHANGE, PASS, SIDE, USE_FRESH

ACTION_NAMES = [
    *(f"take the card in row {cell // SIDE + 1}, column {cell % SIDE + 1}" for cell in range(CELLS)),
    "exchange the private recipe",
    "cook the first public recipe",
    "cook the second public recipe",
    "cook the private recipe",
    "pass",
    "use the fresh card",
    "use the spoiled card",
]


def card_words(card: Json) -> str:
    return ("spoiled " if card["spoiled"] else "") + card["name"]


def cells_of(table: Mapping[str, Any]) -> list[Any]:
    return [card for row in table["fridge"] for card in row]


def recipes_in_reach(table: Mapping[str, Any], seat: int) -> list[Any]:
    return [*table["public_recipes"], table["players"][seat]["private_recipe"]]


def lacking(cards: Cards, player: Json, recipe: str) -> list[str]:
    needs = Counter(cards.recipes[cards.recipe_names.number(recipe)].needs)
    return list((needs - Counter(player["fresh"] + player["spoiled"])).elements())


def describe(cards: Cards, view: Mapping[str, Any], action: int) -> str:
    if action < EXCHANGE:
        row, column = divmod(action, SIDE)
        return f"take {card_words(view['fridge'][row][column])} (row {row + 1}, column {column + 1})"
    if COOK_FIRST <= action < PASS:
        return f"cook {recipes_in_reach(view, view['player'])[action - COOK_FIRST]}"
    if action >= USE_FRESH:
        recipe = cards.recipes[cards.recipe_names.number(view["choice"]["recipe"])]
        return f"use the {'fresh' if action == USE_FRESH else 'spoiled'} {recipe.needs[len(view['choice']['sides'])]}"
    return ACTION_NAMES[action]


def narrate(before: Json, action: int, after: Json, seat: int) -> list[Json]:
    mover, old, new = before["player"], cells_of(before), cells_of(after)
    events: list[Json] = []

    def tell(kind: str, text: str, **facts: Any) -> None:
        events.append({"type": kind, "seat": mover, "round": before["round"], **facts, "text": text})

    was, now = before["players"][mover], after["players"][mover]
    if action < EXCHANGE:
        card, old[action] = old[action], None
        tell("take", f"Player {mover} takes {card_words(card)}.", cell=action, **card)
        left = [cell for cell in range(CELLS) if cell // SIDE == action // SIDE and old[cell]]
        if len(left) == 1 and old[left[0]]["spoiled"]:
            name, old[left[0]] = old[left[0]]["name"], None
            tell("rot", f"The spoiled {name} rots.", cell=left[0], name=name)
        flipped = [cell for cell in range(CELLS) if old[cell] and old[cell] != new[cell]]
        if flipped:
            names = [old[cell]["name"] for cell in flipped]
            tell("spoil", f"Spoiled in the fridge: {', '.join(names)}.", cells=flipped, names=names)
    elif action == EXCHANGE:
        recipe = was["private_recipe"]
        tell("exchange", f"Player {mover} exchanges {recipe or 'an empty hand'} for another recipe.", discarded=recipe)
    elif action == PASS and seat == mover:
        tell("pass", f"Player {mover} does not cook.")

    cooked = next((recipe for recipe in now["completed"] if recipe not in was["completed"]), None)
    if cooked:
        spoiled = list((Counter(now["spoiled_used"]) - Counter(was["spoiled_used"])).elements())
        text = f"Player {mover} cooks {cooked['name']}" + (f" with spoiled {', '.join(spoiled)}." if spoiled else ".")
        tell("cook", text, **cooked, spoiled_used=spoiled)
    if cooked and not cooked["private"]:
        place = before["public_recipes"].index(cooked["name"])
        name = after["public_recipes"][place]
        tell("public_recipe", f"{name} is laid out." if name else "Its place stays empty.", place=place, name=name)
    elif seat == mover and (cooked or action == EXCHANGE):
        tell("draw", f"Player {mover} draws {now['private_recipe'] or 'nothing'}.", name=now["private_recipe"])

    filled = [cell for cell in range(CELLS) if new[cell] and not old[cell]]
    for row in sorted({cell // SIDE for cell in filled}, key=lambda row: (row != action // SIDE, row)):
        cells = [cell for cell in filled if cell // SIDE == row]
        names = [new[cell]["name"] for cell in cells]
        tell("refill", f"Row {row + 1} is refilled with {', '.join(names)}.", cells=cells, names=names)
    return events
