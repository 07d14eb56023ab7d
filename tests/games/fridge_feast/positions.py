"""Hand-written positions. Whatever a test leaves out goes to the decks."""

import tomllib
from collections import Counter

from fridgefeast_env import fridge_feast_v0
from tests.helpers import ROOT

CARDS = tomllib.loads((ROOT / "fridgefeast_env/games/fridge_feast/cards/standard.toml").read_text())
EXCHANGE, FIRST, SECOND, PRIVATE, PASS, FRESH, SPOILED = range(16, 23)
FRIDGE = "onion pepper rice milk / onion pepper rice milk / onion pepper rice milk / bacon bacon chicken chicken"


def player(fresh="", spoiled="", recipe=None, goal=None, public=(), private=(), used=""):
    completed = [{"name": name, "private": name in private} for name in [*public, *private]]
    piles = {"fresh": fresh.split(), "spoiled": spoiled.split(), "spoiled_used": used.split()}
    return piles | {"private_recipe": recipe, "goal": goal, "completed": completed}


def position(fridge=FRIDGE, players=(), public=("BLT", "Risotto"), deck="", recipes=(), rest="deck", **keys):
    """In `fridge`, `.` is a gap and `*` marks a spoiled card. `rest` is the deck, the discards or the last hand."""
    rows = [
        [None if word == "." else {"name": word.rstrip("*"), "spoiled": "*" in word} for word in row.split()]
        for row in fridge.split("/")
    ]
    players = [*players, *(player() for _ in range(2 - len(players)))]
    spare = Counter({card["name"]: card["copies"] for card in CARDS["ingredients"]})
    spare.subtract(deck.split() + [card["name"] for row in rows for card in row if card])
    spare.subtract(card for seat in players for key in ("fresh", "spoiled", "spoiled_used") for card in seat[key])
    spare = list(spare.elements())
    if rest == "hand":
        players[-1]["fresh"] += spare
    taken = {*public, *recipes, *(seat["private_recipe"] for seat in players)}
    taken |= {card["name"] for seat in players for card in seat["completed"]}
    unused = [card["name"] for card in CARDS["recipes"] if card["name"] not in taken]
    return {
        "game": "fridge_feast",
        "round": 1,
        "first_player": 0,
        "player": 0,
        "phase": "act",
        "cooked_this_round": False,
        "fridge": rows,
        "ingredient_deck": deck.split() + spare * (rest == "deck"),
        "ingredient_discard": spare * (rest == "discard"),
        "recipe_deck": [*recipes, *unused * (rest == "deck")],
        "recipe_discard": unused * (rest != "deck"),
        "public_recipes": list(public),
        "players": players,
    } | keys


def after(*actions, options=None, **details):
    game = fridge_feast_v0.from_dict(position(**details), **(options or {}))
    for action in actions:
        game.step(action)
    return game


def rows(game):
    def word(card):
        return "." if card is None else card["name"] + "*" * card["spoiled"]

    return [" ".join(map(word, row)) for row in game.to_dict()["fridge"]]


def seat(game, number=0):
    return game.to_dict()["players"][number]
