"""Completing a view from another rules engine. No step draws at random, so that other languages can do the same."""

from collections import Counter
from collections.abc import Iterable

from ....core.completion import Completion
from ....core.contract import Json
from ....engine.arrays import Record
from ....engine.record import PLAYING
from ....io.checks import Names, fold
from ..cards.card_set import Cards, Recipe
from ..rules.state import PASS, RECIPES_TO_END, SIDE, USE_FRESH, USE_SPOILED
from .schema import LooseView, Options


def complete(cards: Cards, options: Options, view: LooseView) -> Completion:
    """The nearest view that our rules could have shown, with what was assumed to reach it."""
    completion = Completion(view.model_dump(exclude_unset=True))
    if view.seat >= len(view.players):
        return completion
    _fit_round(completion, options)
    _pad_places(completion)
    _fill_untracked(completion, options)
    _fit_ingredient_deck(completion, cards)
    _fit_recipe_deck(completion, cards)
    if view.player == view.seat:
        _answer_idle_step(completion, cards)
    return completion


def remarks(state: Record, seats: int) -> list[str]:
    """A seat cooks once a turn, and our game ends with the round in which one has enough recipes."""
    found = []
    for seat in range(seats if state["ending"] == PLAYING else 0):
        cooked = int(state["completed"][seat]).bit_count()
        has_had_turn = (seat - state["first_player"]) % seats < (state["player"] - state["first_player"]) % seats
        if cooked - has_had_turn >= RECIPES_TO_END:
            found.append(f"players[{seat}].completed: our game would have ended before {cooked} recipes")
    return found


def _fit_round(completion: Completion, options: Options) -> None:
    view, last = completion.view, options.max_rounds
    if view["round"] > last:
        completion.assumed.append(f"round: {view['round']} is past max_rounds, so it is read as round {last}")
        view["round"] = last


def _pad_places(completion: Completion) -> None:
    view = completion.view
    if any(len(row) < SIDE for row in view["fridge"]):
        completion.assumed.append("fridge: a short row has gaps at its right end")
        view["fridge"] = [row + [None] * (SIDE - len(row)) for row in view["fridge"]]
    if len(view["public_recipes"]) < 2:
        completion.assumed.append("public_recipes: a place that is not listed is empty")
        view["public_recipes"] += [None] * (2 - len(view["public_recipes"]))


def _fill_untracked(completion: Completion, options: Options) -> None:
    view = completion.view
    if view.get("cooked_this_round") is None:
        completion.assumed.append("cooked_this_round: not given, so nobody has cooked in this round")
        view["cooked_this_round"] = False
    for key in ("ingredient_discard", "recipe_discard"):
        if view.get(key) is None:
            completion.assumed.append(f"{key}: not given, so it holds only what the deck's size leaves over")
            view[key] = []
    for seat, player in enumerate(view["players"]):
        if player.get("spoiled_used") is None:
            completion.assumed.append(f"players[{seat}].spoiled_used: not given, so it is empty")
            player["spoiled_used"] = []
    own = view["players"][view["seat"]]
    if options.goal_cards and "goal" not in own:
        completion.assumed.append(f"players[{view['seat']}].goal: not given, so the seat has no goal")
        own["goal"] = None


def _fit_ingredient_deck(completion: Completion, cards: Cards) -> None:
    """Cards that the view does not place are in the deck, as far as its size allows, and the rest are discards."""
    view, names = completion.view, cards.ingredient_names
    placed = [card["name"] for row in view["fridge"] for card in row if card]
    placed += [view.get("top_card"), *view["ingredient_discard"]]
    for player in view["players"]:
        placed += [*player["fresh"], *player["spoiled"], *player["spoiled_used"]]
    unplaced = Counter({card.name: card.copies for card in cards.ingredients}) - _count(names, placed)

    def take_most_plentiful() -> str:
        name = max(names, key=unplaced.__getitem__)  # Of several, the first in the card set.
        unplaced[name] -= 1
        return name

    size = view.get("ingredient_deck_size")
    if view.get("top_card") is None and unplaced and size != 0:
        view["top_card"] = take_most_plentiful()
        completion.assumed.append(f"top_card: not given, so it is the likeliest card, {view['top_card']!r}")
    elif "top_card" not in view:
        view["top_card"] = None
        completion.assumed.append("top_card: not given, and the deck is empty")
    if size is None or view["ingredient_discard"]:
        return
    under_top = size if view["top_card"] is None else size - 1
    surplus = unplaced.total() - under_top
    if under_top >= 0 and surplus > 0:
        view["ingredient_discard"] = [take_most_plentiful() for _ in range(surplus)]
        completion.assumed.append(f"ingredient_discard: it holds the {surplus} cards that the deck has no room for")


def _fit_recipe_deck(completion: Completion, cards: Cards) -> None:
    """Recipes that the view does not place are the other seats' own, then the deck, and the rest are discards."""
    view = completion.view
    placed = [*view["public_recipes"], *view["recipe_discard"]]
    for player in view["players"]:
        placed += [player.get("private_recipe"), *(recipe["name"] for recipe in player["completed"])]
    seen = _count(cards.recipe_names, placed)
    unplaced = [name for name in cards.recipe_names if name not in seen]
    for seat, player in enumerate(view["players"]):
        if seat == view["seat"] or player.get("private_recipe") or not player.get("has_private_recipe", True):
            continue
        if unplaced:
            unplaced.pop()
        elif "has_private_recipe" not in player:
            completion.assumed.append(f"players[{seat}].has_private_recipe: false, since no recipe is left")
            player["has_private_recipe"] = False
    size = view.get("recipe_deck_size")
    if size is not None and size < len(unplaced) and not view["recipe_discard"]:
        view["recipe_discard"] = unplaced[size:]
        surplus = len(unplaced) - size
        completion.assumed.append(f"recipe_discard: it holds the {surplus} recipes that the deck has no room for")


def _answer_idle_step(completion: Completion, cards: Cards) -> None:
    """Our rules skip a step in which there is nothing to choose. Another engine may ask about it."""
    view = completion.view
    own = view["players"][view["seat"]]
    hand = _count(cards.ingredient_names, own["fresh"] + own["spoiled"])
    in_reach = _count(cards.recipe_names, [*view["public_recipes"], own.get("private_recipe")])
    cookable = [recipe for recipe in cards.recipes if recipe.name in in_reach and Counter(recipe.needs) <= hand]
    choice = view.get("choice")
    if view["phase"] == "cook" and not cookable and choice is None:
        completion.assumed.append("phase: no recipe can be cooked, so the only move is to pass")
        completion.only_action = PASS
    elif view["phase"] == "choose" and choice is not None:
        for recipe in cookable:
            if fold(recipe.name) == fold(choice["recipe"]):
                completion.only_action = _only_side(cards, recipe, own, choice.get("sides", []))
        if completion.only_action is not None:
            completion.assumed.append("choice: the cards in hand leave no choice of side")
    if completion.only_action is not None:
        view |= {"phase": "act", "choice": None}


def _only_side(cards: Cards, recipe: Recipe, own: Json, sides: list[str]) -> int | None:
    """The action for the next need, if `sides` could be played and leave no choice for it or any later need."""
    left = {side: _count(cards.ingredient_names, own[side]) for side in ("fresh", "spoiled")}
    for card in cards.ingredients:
        if card.condiment:
            left["fresh"][card.name] += left["spoiled"].pop(card.name, 0)
    for name, side in zip(recipe.needs, sides, strict=False):
        left[side][name] -= 1
        if left[side][name] < 0:
            return None
    needs = recipe.needs[len(sides) :]
    for name in needs:
        fresh, spoiled = left["fresh"][name], left["spoiled"][name]
        if fresh and spoiled and fresh + spoiled > needs.count(name):
            return None
    if not needs:
        return None
    return USE_FRESH if left["fresh"][needs[0]] else USE_SPOILED


def _count(names: Names, pile: Iterable[str | None]) -> Counter[str]:
    """A pile's cards, under the card set's spelling of their names."""
    return Counter(names.match(name) for name in pile if name is not None)
