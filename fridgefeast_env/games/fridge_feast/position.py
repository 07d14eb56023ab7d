"""A state to and from its position: the same thing in card names."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...checks import Names, within
from ..compiled import Array, State, Tables, kernel
from ..contract import Json
from ..record import FORFEIT, NONE, PLAYING
from .cards import Cards
from .piles import put_in_fridge, put_on_deck
from .rebuild import resume_choice
from .rules import cookable_slots, is_last_round
from .schema import Options, Position
from .scoring import add_final_points
from .state import BARE_FRIDGE, CELLS, CHOOSE, COOK, PHASES, RECIPES_DONE, ROUND_LIMIT, SIDE

SIDES = ("fresh", "spoiled")


def write_position(cards: Cards, seats: int, state: State) -> Json:
    ingredients, recipes = cards.ingredient_names, cards.recipe_names

    def pile(counts: Array) -> list[str]:
        return [name for name, count in zip(ingredients, counts.tolist(), strict=False) for _ in range(count)]

    def members(bits: int) -> list[int]:
        return [number for number in range(len(recipes)) if bits >> number & 1]

    spoiled, privately = int(state["spoiled_cells"]), int(state["completed_privately"])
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


def ingredients_in_sight(cards: Cards, table: Any) -> Counter[str]:
    """Every ingredient card of a position or a view that is not in the deck."""
    piles = {"fridge": [card.name for row in table.fridge for card in row if card]}
    piles["ingredient_discard"] = table.ingredient_discard
    for seat, player in enumerate(table.players):
        piles |= {f"players[{seat}].{key}": getattr(player, key) for key in ("fresh", "spoiled", "spoiled_used")}
    return _count(cards.ingredient_names, piles)


def recipes_in_sight(cards: Cards, table: Any) -> Counter[str]:
    piles = {"public_recipes": table.public_recipes, "recipe_discard": table.recipe_discard}
    for seat, player in enumerate(table.players):
        piles[f"players[{seat}].private_recipe"] = [player.private_recipe]
        piles[f"players[{seat}].completed"] = [recipe.name for recipe in player.completed]
    return _count(cards.recipe_names, piles)


def _count(names: Names, piles: dict[str, Any]) -> Counter[str]:
    found = []
    for place, pile in piles.items():
        if pile:
            with within(place):
                found += [names[names.number(name)] for name in pile if name is not None]
    return Counter(found)


def _check_counts(what: str, found: Counter[str], copies: Iterable[tuple[str, int]]) -> None:
    for name, count in copies:
        if found[name] != count:
            fault = "missing" if found[name] < count else "doubled"
            raise ValueError(f"the {what} {name!r} is {fault}: found {found[name]}, and the cards have {count}")


def read_position(cards: Cards, options: Options, tables: Array, position: Position, state: State) -> None:
    ingredients, recipes = cards.ingredient_names, cards.recipe_names
    found = ingredients_in_sight(cards, position) + _count(ingredients, {"ingredient_deck": position.ingredient_deck})
    _check_counts("ingredient", found, ((card.name, card.copies) for card in cards.ingredients))
    found = recipes_in_sight(cards, position) + _count(recipes, {"recipe_deck": position.recipe_deck})
    _check_counts("recipe", found, ((name, 1) for name in recipes))
    if position.round > options.max_rounds:
        raise ValueError(f"round {position.round} is past max_rounds, which is {options.max_rounds}")

    state["round"], state["cooked_this_round"], state["cooking"] = position.round, position.cooked_this_round, NONE
    state["fridge"], state["private"], state["goal"] = NONE, NONE, NONE
    _read_table(cards, position, state)
    _read_players(cards, options, position, state)
    if position.phase == "over":
        _finish(state, tables)
    else:
        _read_phase(cards, tables, position, state)


def _read_table(cards: Cards, position: Position, state: State) -> None:
    ingredients, recipes = cards.ingredient_names, cards.recipe_names
    cells = [card for row in position.fridge for card in row]
    fridge = [ingredients.number_or_none(card and card.name) for card in cells]
    deck = [ingredients.number(name) for name in reversed(position.ingredient_deck)]
    _lay_out(state, np.array(fridge, np.int64), np.array(deck, np.int64))
    spoiled = (cell for cell, card in enumerate(cells) if card and card.spoiled)
    state["spoiled_cells"] = sum(1 << cell for cell in spoiled if not cards.ingredients[fridge[cell]].condiment)
    for name in position.ingredient_discard:
        state["discard"][ingredients.number(name)] += 1
    state["discard_size"], state["recipe_deck_size"] = len(position.ingredient_discard), len(position.recipe_deck)
    state["recipe_deck"][: len(position.recipe_deck)] = [recipes.number(name) for name in position.recipe_deck[::-1]]
    state["recipe_discard"] = sum(1 << recipes.number(name) for name in position.recipe_discard)
    state["public"] = [recipes.number_or_none(name) for name in position.public_recipes]


def _read_players(cards: Cards, options: Options, position: Position, state: State) -> None:
    ingredients, recipes = cards.ingredient_names, cards.recipe_names
    for seat, player in enumerate(position.players):
        for key in ("fresh", "spoiled", "spoiled_used"):
            for number in map(ingredients.number, getattr(player, key)):
                is_condiment = cards.ingredients[number].condiment
                if is_condiment and key == "spoiled_used":
                    raise ValueError(f"players[{seat}].{key}: {ingredients[number]!r} is a condiment, and never spoils")
                state["fresh" if is_condiment else key][seat, number] += 1
        state["hand_size"][seat] = len(player.fresh) + len(player.spoiled)
        state["spoiled_used_size"][seat] = len(player.spoiled_used)
        state["score"][seat] = -len(player.spoiled_used)
        for recipe in player.completed:
            number = recipes.number(recipe.name)
            state["completed"][seat] |= 1 << number
            state["completed_privately"] |= recipe.private << number
            state["score"][seat] += cards.recipes[number].points
        state["private"][seat] = recipes.number_or_none(player.private_recipe)
        if player.goal is not None and options.goal_cards:
            with within(f"players[{seat}].goal"):
                goal = cards.goal_names.number(player.goal)
            if goal in state["goal"]:
                raise ValueError(f"the goal {cards.goal_names[goal]!r} is doubled")
            state["goal"][seat] = goal


def _read_phase(cards: Cards, tables: Array, position: Position, state: State) -> None:
    state["phase"] = PHASES.index(position.phase)
    if state["phase"] == COOK and not _cookable_slots(state, tables):
        raise ValueError(f"the phase is 'cook', but player {position.player} can cook no recipe")
    if (state["phase"] == CHOOSE) != (position.choice is not None):
        raise ValueError("the phase 'choose' and the key 'choice' go together")
    if position.choice is not None:
        with within("choice"):
            recipe = cards.recipe_names.number(position.choice.recipe)
            in_reach = [*state["public"], state["private"][position.player]]
            if recipe not in in_reach or not _cookable_slots(state, tables) >> in_reach.index(recipe) & 1:
                raise ValueError(f"player {position.player} cannot cook {cards.recipe_names[recipe]!r}")
            state["cooking"], sides = in_reach.index(recipe), position.choice.sides
            spoiled = sum((side == "spoiled") << need for need, side in enumerate(sides))
            if not _resume_choice(state, tables, len(sides), spoiled):
                raise ValueError(f"the sides {sides} do not lead to a choice between fresh and spoiled")


@kernel
def _lay_out(state: State, fridge: Array, deck: Array) -> None:
    for cell, ingredient in enumerate(fridge):
        if ingredient != NONE:
            put_in_fridge(state, cell, ingredient)
    for ingredient in deck:
        put_on_deck(state, ingredient, 1)


@kernel
def _cookable_slots(state: State, tables: Tables) -> int:
    return cookable_slots(state, tables[0])


@kernel
def _resume_choice(state: State, tables: Tables, settled: int, spoiled: int) -> bool:
    return resume_choice(state, tables[0], settled, spoiled)


@kernel
def _finish(state: State, tables: Tables) -> None:
    """Score a finished game. A position need not say how it ended."""
    if state.ending == PLAYING:
        is_bare = state.filled == 0 and not state.cooked_this_round
        state.ending = RECIPES_DONE if is_last_round(state, tables[0]) else BARE_FRIDGE if is_bare else ROUND_LIMIT
    if state.ending != FORFEIT:
        add_final_points(state, tables[0])
