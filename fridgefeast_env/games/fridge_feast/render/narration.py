"""Moves and events in words."""

from collections import Counter
from collections.abc import Iterator

from ....core.contract import Json
from ..cards.card_set import Cards, Recipe
from ..rules.state import CELLS, COOK_FIRST, EXCHANGE, PASS, PRIVATE, SIDE, USE_FRESH

Cells = list[Json | None]  # the fridge's cards, row by row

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
    return f"spoiled {card['name']}" if card["spoiled"] else card["name"]


def cells_of(table: Json) -> Cells:
    return [card for row in table["fridge"] for card in row]


def recipe_named(cards: Cards, name: str) -> Recipe:
    return cards.recipes[cards.recipe_names.number(name)]


def recipes_in_reach(table: Json, seat: int) -> list[str | None]:
    return [*table["public_recipes"], table["players"][seat]["private_recipe"]]


def lacking(recipe: Recipe, player: Json) -> list[str]:
    return list((Counter(recipe.needs) - Counter(player["fresh"] + player["spoiled"])).elements())


def describe(cards: Cards, position: Json, action: int) -> str:
    """A legal move in words, with the cards that it is about."""
    if action < EXCHANGE:
        row, column = divmod(action, SIDE)
        return f"take {card_words(position['fridge'][row][column])} (row {row + 1}, column {column + 1})"
    if COOK_FIRST <= action < PASS:
        return f"cook {recipes_in_reach(position, position['player'])[action - COOK_FIRST]}"
    if action >= USE_FRESH:
        choice = position["choice"]
        need = recipe_named(cards, choice["recipe"]).needs[len(choice["sides"])]
        side = "fresh" if action == USE_FRESH else "spoiled"
        return f"use the {side} {need}"
    return ACTION_NAMES[action]


def describe_seen(cards: Cards, view: Json, action: int) -> str:
    """The same from any seat's view, which may not show the mover's private recipe."""
    if COOK_FIRST <= action < COOK_FIRST + PRIVATE:
        return f"cook {view['public_recipes'][action - COOK_FIRST]}"
    is_secret = action == COOK_FIRST + PRIVATE and view["seat"] != view["player"]
    return ACTION_NAMES[action] if is_secret else describe(cards, view, action)


def narrate(before: Json, action: int, after: Json, seat: int) -> list[Json]:
    """The events that a seat sees of one move, given the positions on either side of it."""
    mover = before["player"]
    cells = cells_of(before)
    events: list[Json] = []
    if action < EXCHANGE:
        events += _taking(before, action, cells, cells_of(after))
    elif action == EXCHANGE:
        recipe = before["players"][mover]["private_recipe"]
        text = f"Player {mover} exchanges {recipe or 'an empty hand'} for another recipe."
        events.append(_event(before, "exchange", text, discarded=recipe))
    elif action == PASS and seat == mover:
        events.append(_event(before, "pass", f"Player {mover} does not cook."))
    events += _cooking_and_drawing(before, action, after, seat)
    events += _refills(before, action, cells, cells_of(after))
    return events


def _event(before: Json, kind: str, text: str, **facts: object) -> Json:
    return {"type": kind, "seat": before["player"], "round": before["round"], **facts, "text": text}


def _taking(before: Json, taken: int, cells: Cells, cells_after: Cells) -> list[Json]:
    """The take, and what rots and spoils for it. The cards that leave the fridge are taken out of `cells`."""
    row, column = divmod(taken, SIDE)
    card = before["fridge"][row][column]
    cells[taken] = None
    events = [_event(before, "take", f"Player {before['player']} takes {card_words(card)}.", cell=taken, **card)]

    left_in_row = [(cell, card) for cell, card in enumerate(cells) if card and cell // SIDE == row]
    if len(left_in_row) == 1:
        cell, lone = left_in_row[0]
        if lone["spoiled"]:
            cells[cell] = None
            events.append(_event(before, "rot", f"The spoiled {lone['name']} rots.", cell=cell, name=lone["name"]))

    flipped = {cell: card["name"] for cell, card in enumerate(cells) if card and card != cells_after[cell]}
    if flipped:
        names = list(flipped.values())
        text = f"Spoiled in the fridge: {', '.join(names)}."
        events.append(_event(before, "spoil", text, cells=list(flipped), names=names))
    return events


def _cooking_and_drawing(before: Json, action: int, after: Json, seat: int) -> Iterator[Json]:
    mover = before["player"]
    was = before["players"][mover]
    now = after["players"][mover]
    cooked = next((recipe for recipe in now["completed"] if recipe not in was["completed"]), None)
    if cooked:
        spoiled = list((Counter(now["spoiled_used"]) - Counter(was["spoiled_used"])).elements())
        with_spoiled = f" with spoiled {', '.join(spoiled)}" if spoiled else ""
        text = f"Player {mover} cooks {cooked['name']}{with_spoiled}."
        yield _event(before, "cook", text, **cooked, spoiled_used=spoiled)
    if cooked and not cooked["private"]:
        place = before["public_recipes"].index(cooked["name"])
        name = after["public_recipes"][place]
        text = f"{name} is laid out." if name else "Its place stays empty."
        yield _event(before, "public_recipe", text, place=place, name=name)
    elif seat == mover and (cooked or action == EXCHANGE):
        name = now["private_recipe"]
        yield _event(before, "draw", f"Player {mover} draws {name or 'nothing'}.", name=name)


def _refills(before: Json, action: int, cells: Cells, cells_after: Cells) -> Iterator[Json]:
    """The row that was taken from is refilled first, and then any other from the top down."""
    filled = {cell: card["name"] for cell, card in enumerate(cells_after) if card and not cells[cell]}
    for row in sorted({cell // SIDE for cell in filled}, key=lambda row: (row != action // SIDE, row)):
        in_row = [cell for cell in filled if cell // SIDE == row]
        names = [filled[cell] for cell in in_row]
        yield _event(before, "refill", f"Row {row + 1} is refilled with {', '.join(names)}.", cells=in_row, names=names)
