"""A view as plain text."""

import textwrap

from ....core.contract import Json
from ..cards.card_set import Cards, by_store
from ..rules.state import HUNGRY_DAYS_TO_LOSE, INSTANT_POINTS, STORE_POINTS, STORE_TITLES, STORES
from .narration import food_wanted, house_of

WIDTH = 100
DOING = {
    "house": "picks a house",
    "first_meal": "makes the first meal",
    "travel": "may go shopping",
    "shop": "is shopping",
    "second_meal": "makes the second meal",
}


def headline(cards: Cards, view: Json) -> str:
    line = f"Day {view['day']} of {view['options']['days']}: "
    if view["phase"] == "over":
        return line + f"the game is over ({view['end_reason'].replace('_', ' ')})"
    line += f"player {view['player']} {DOING[view['phase']]}"
    if trip := view["trip"]:
        line += f" at the {STORE_TITLES[STORES.index(trip['store'])]}"
        if trip["bike_room"]:
            line += f", with room for {trip['bike_room']} on the bike"
    if meal := view["meal"]:
        line += f": {meal['items']} items, {meal['points']} points"
        if food := food_wanted(cards, meal):
            line += f"; which {food}?"
    return line


def player_line(cards: Cards, seat: int, player: Json) -> str:
    line = f"Player {seat}: {player['points']} points, ${player['money']}"
    if player["house"]:
        line += f", {player['house']} (fares ${', $'.join(map(str, by_store(house_of(cards, player))))})"
    if player["hungry_days"] == HUNGRY_DAYS_TO_LOSE:
        line += ", out"
    elif player["hungry_days"]:
        line += f", hungry days: {player['hungry_days']}"
    return line


def pantry_line(cards: Cards, player: Json) -> str:
    held = (
        f"{food} x{count} ({cards.food(food).points(store)})"
        for store, name in enumerate(STORES)
        for food, count in player["pantry"][name].items()
    )
    return ", ".join(held) or "an empty pantry"


def store_title(store: int) -> str:
    return f"{STORE_TITLES[store].capitalize()} (points: {STORE_POINTS[store]})"


def shelf_lines(cards: Cards, view: Json, store: int) -> list[str]:
    shelf = view["stores"][STORES[store]].items()
    return [f"{food} ${by_store(cards.food(food))[store].price} x{count}" for food, count in shelf] or ["sold out"]


def block(title: str, contents: str) -> list[str]:
    return [title, *textwrap.wrap(contents, WIDTH, initial_indent="  ", subsequent_indent="  ")]


def draw_text(cards: Cards, view: Json) -> str:
    """The stores, the recipes, and each player's pantry."""
    lines = [headline(cards, view), ""]
    for store in range(len(STORES)):
        lines += block(store_title(store), ", ".join(shelf_lines(cards, view, store)))
    lines += block("Recipes", "; ".join(f"{recipe.name}: {', '.join(recipe.needs)}" for recipe in cards.recipes))
    if view["phase"] == "house":
        fares = (f"{house.name} ${', $'.join(map(str, by_store(house)))}" for house in cards.houses)
        lines += block("Houses, with their fares to each store", "; ".join(fares))
    for seat, player in enumerate(view["players"]):
        lines += ["", *block(player_line(cards, seat, player), pantry_line(cards, player))]
    return "\n".join(lines)


def details(cards: Cards, view: Json) -> list[str]:
    """The rest of what every seat knows."""
    day = view["day"]
    places_moved = day // 2 if view["options"].get("rotate_first_player") else 0
    opener = (view["first_player"] + places_moved) % len(view["players"])
    instant = ", ".join(food.name for food in cards.foods if food.instant) or "none"
    lines = [
        f"Player {opener} goes first today. The stores are next restocked on day {day + 2 - day % 2}.",
        "A pantry lists each food with its number of cards and, in brackets, each card's points.",
        f"Fares are to the {', the '.join(STORE_TITLES)}, in that order.",
        f"Instant meals, which score {INSTANT_POINTS}: {instant}",
    ]
    if view["hungry_morning"]:
        lines.append(f"Player {view['player']} has eaten nothing today.")
    meal = view["meal"]
    if meal and meal["recipe"]:
        so_far = f"Cards so far: {meal['recipe_items']}, worth {meal['recipe_points']}"
        lines.append(f"Player {view['player']} is cooking {meal['recipe']}. {so_far}")
    return lines
