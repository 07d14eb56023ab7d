"""Taking the secrets out of a position, and putting some back into a view."""

from collections import Counter

from ..contract import Json
from .cards import Cards
from .position import ingredients_in_sight, recipes_in_sight
from .schema import Options, Table, View


def hide(position: Json, seat: int) -> Json:
    view = {key: position[key] for key in Table.model_fields}
    if position["player"] != seat and position["phase"] != "over":
        view |= {"phase": "act", "choice": None}  # That a recipe could be cooked is a secret.
    is_scored = position["end_reason"] not in (None, "forfeit")
    players = []
    for other, player in enumerate(position["players"]):
        shown = {"has_private_recipe": player["private_recipe"] is not None, "has_goal": player["goal"] is not None}
        secrets = () if other == seat else ("private_recipe",) if is_scored else ("private_recipe", "goal")
        players.append({key: value for key, value in player.items() if key not in secrets} | shown)
    return view | {
        "top_card": next(iter(position["ingredient_deck"]), None),
        "ingredient_deck_size": len(position["ingredient_deck"]),
        "recipe_deck_size": len(position["recipe_deck"]),
        "players": players,
    }


def unhide(cards: Cards, options: Options, view: View) -> Json:
    if view.player != view.seat and view.phase in ("cook", "choose"):
        raise ValueError(f"only the seat to move sees the phase {view.phase!r}")
    unseen = Counter({card.name: card.copies for card in cards.ingredients}) - ingredients_in_sight(cards, view)
    top = [] if view.top_card is None else [cards.ingredient_names.match(view.top_card)]
    deck = top + list((unseen - Counter(top)).elements())
    if deck and not top:
        raise ValueError(f"top_card is null, but {len(deck)} cards are missing, such as {deck[0]!r}")

    recipes = list(Counter(cards.recipe_names) - recipes_in_sight(cards, view))
    goals_shown = [cards.goal_names.match(player.goal) for player in view.players if player.goal]
    goals = [name for name in cards.goal_names if name not in goals_shown]
    is_scored = view.phase == "over" and view.end_reason != "forfeit"
    players = []
    for seat, player in enumerate(view.players):
        recipe, goal = player.private_recipe, player.goal
        if seat == view.seat and "private_recipe" not in player.model_fields_set:
            raise ValueError(f"players[{seat}].private_recipe: the seat's own entry needs this key")
        if seat == view.seat and options.goal_cards and "goal" not in player.model_fields_set:
            raise ValueError(f"players[{seat}].goal: the seat's own entry needs this key")
        if seat != view.seat and recipe is None and player.has_private_recipe:
            if not recipes:
                raise ValueError(f"players[{seat}]: no recipe is left to hold; set has_private_recipe to false")
            recipe = recipes.pop()
        if seat != view.seat and goal is None and player.has_goal and options.goal_cards:
            if is_scored:
                raise ValueError(f"players[{seat}].goal: goals are shown once the game is over")
            goal = goals.pop()
        players.append(player.model_copy(update={"private_recipe": recipe, "goal": goal}))

    for key, cards_left in (("ingredient_deck_size", deck), ("recipe_deck_size", recipes)):
        if getattr(view, key) not in (None, len(cards_left)):
            raise ValueError(f"{key} is {getattr(view, key)}, but the other cards leave {len(cards_left)}")
    table = {key: getattr(view, key) for key in Table.model_fields}
    return table | {"ingredient_deck": deck, "recipe_deck": recipes, "players": players}
