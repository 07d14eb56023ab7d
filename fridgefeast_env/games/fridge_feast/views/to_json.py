"""A state in card names: the whole position, and what a seat sees of it."""

from ....core.contract import Json
from ....engine.arrays import Counts, Record
from ....engine.record import NONE, PLAYING
from ..cards.card_set import Cards
from ..rules.state import CELLS, PHASES, SIDE
from .schema import Board

SIDES = ("fresh", "spoiled")


def write_position(cards: Cards, seats: int, state: Record) -> Json:
    """The game's own keys of a position. Decks are listed from the top."""
    ingredients = cards.ingredient_names
    recipes = cards.recipe_names

    def pile(counts: Counts) -> list[str]:
        return [ingredients[card] for card in counts.nonzero()[0].tolist() for _ in range(counts.item(card))]

    def members(bits: int) -> list[int]:
        return [number for number in range(bits.bit_length()) if bits >> number & 1]

    spoiled = int(state["spoiled_cells"])
    privately = int(state["completed_privately"])
    cells = [
        None if card == NONE else {"name": ingredients[card], "spoiled": bool(spoiled >> cell & 1)}
        for cell, card in enumerate(state["fridge"].tolist())
    ]
    phase = PHASES[state["phase"]] if state["ending"] == PLAYING else "over"
    choice = None
    if phase == "choose":
        recipe = [*state["public"], state["private"][state["player"]]][state["cooking"]]
        sides = [SIDES[state["needs_spoiled"] >> need & 1] for need in range(state["needs_settled"])]
        choice = {"recipe": recipes[recipe], "sides": sides}
    return {
        "round": int(state["round"]),
        "phase": phase,
        "cooked_this_round": bool(state["cooked_this_round"]),
        "choice": choice,
        "fridge": [cells[start : start + SIDE] for start in range(0, CELLS, SIDE)],
        "ingredient_deck": [ingredients[card] for card in state["deck"][: state["deck_size"]].tolist()][::-1],
        "ingredient_discard": pile(state["discard"]),
        "recipe_deck": [recipes[card] for card in state["recipe_deck"][: state["recipe_deck_size"]].tolist()][::-1],
        "recipe_discard": [recipes[number] for number in members(int(state["recipe_discard"]))],
        "public_recipes": [recipes.or_none(number) for number in state["public"].tolist()],
        "players": [
            {
                "fresh": pile(state["fresh"][seat]),
                "spoiled": pile(state["spoiled"][seat]),
                "private_recipe": recipes.or_none(state["private"][seat]),
                "goal": cards.goal_names.or_none(state["goal"][seat]),
                "completed": [
                    {"name": recipes[number], "private": bool(privately >> number & 1)}
                    for number in members(int(state["completed"][seat]))
                ],
                "spoiled_used": pile(state["spoiled_used"][seat]),
            }
            for seat in range(seats)
        ],
    }


def hide(position: Json, seat: int) -> Json:
    """What a seat sees of those keys."""
    view = {key: position[key] for key in Board.model_fields}
    if position["player"] != seat and position["phase"] != "over":
        view |= {"phase": "act", "choice": None}  # That a recipe could be cooked is a secret.
    is_scored = position["end_reason"] not in (None, "forfeit")
    secret_keys = ("private_recipe",) if is_scored else ("private_recipe", "goal")
    players = []
    for other, player in enumerate(position["players"]):
        shown = {"has_private_recipe": player["private_recipe"] is not None, "has_goal": player["goal"] is not None}
        secrets = () if other == seat else secret_keys
        players.append({key: value for key, value in player.items() if key not in secrets} | shown)
    return view | {
        "top_card": next(iter(position["ingredient_deck"]), None),
        "ingredient_deck_size": len(position["ingredient_deck"]),
        "recipe_deck_size": len(position["recipe_deck"]),
        "players": players,
    }
