"""A seat's view as plain text."""

from collections import Counter
from collections.abc import Iterable

from ....core.contract import Json
from ..cards.card_set import Cards
from ..rules.state import RECIPES_TO_END, SIDE
from .narration import cells_of, lacking, recipe_named, recipes_in_reach


def headline(view: Json) -> str:
    if view["phase"] == "over":
        return f"Round {view['round']}: the game is over ({view['end_reason'].replace('_', ' ')})"
    return f"Round {view['round']}: player {view['player']} to {view['phase']}"


def goal_line(cards: Cards, player: Json) -> str:
    goal = cards.goals[cards.goal_names.number(player["goal"])]
    if goal.count == "spoiled":
        count = len(player["spoiled_used"])
    else:
        count = sum(
            recipe_named(cards, done["name"]).has_tag(goal.tag)
            and goal.count in ("recipes", "private" if done["private"] else "public")
            for done in player["completed"]
        )
    return f"{goal.name} ({goal.points}): {goal.in_words()}; {count} so far"


def deck_line(view: Json) -> str:
    return (
        f"Deck: {view['ingredient_deck_size']} cards, with {view['top_card'] or 'nothing'} on top. "
        f"Discards: {len(view['ingredient_discard'])}. Recipe deck: {view['recipe_deck_size']}."
    )


def recipe_lines(cards: Cards, view: Json) -> list[tuple[str, str, str]]:
    """The title, the needs and the state of each recipe in the seat's reach."""
    seat = view["seat"]
    lines = []
    for kind, name in zip(("Public", "Public", "Private"), recipes_in_reach(view, seat), strict=True):
        if name is None:
            lines.append((f"{kind}: none", "", ""))
            continue
        recipe = recipe_named(cards, name)
        lacks = lacking(recipe, view["players"][seat])
        status = f"player {seat} " + (f"lacks {', '.join(lacks)}" if lacks else "has it all")
        lines.append((f"{kind}: {name} ({recipe.points})", ", ".join(recipe.needs), status))
    return lines


def score_line(view: Json, seat: int) -> str:
    player = view["players"][seat]
    counts = f"{len(player['completed'])} cooked, {len(player['spoiled_used'])} spoiled used"
    return f"Player {seat}: {view['scores'][seat]} points, {counts}"


def hand_line(player: Json) -> str:
    return ", ".join(player["fresh"] + [f"spoiled {name}" for name in player["spoiled"]]) or "nothing"


def cell_label(cell: int, card: Json | None) -> str:
    if card is None:
        return ""
    mark = "*" if card["spoiled"] else ""
    return f"{cell:2} {card['name']}{mark}"


def draw_text(cards: Cards, view: Json) -> str:
    """The fridge, the recipes in the seat's reach, and each player's cards."""
    labels = [cell_label(cell, card) for cell, card in enumerate(cells_of(view))]
    width = max(map(len, cards.ingredient_names)) + 4
    lines = [headline(view), "", "Fridge (* is spoiled)"]
    for start in range(0, len(labels), SIDE):
        lines.append("  | " + " | ".join(label.ljust(width) for label in labels[start : start + SIDE]) + " |")
    lines += [f"  {deck_line(view)}", "", "Recipes"]
    lines += ["  " + " - ".join(filter(None, parts)) for parts in recipe_lines(cards, view)]
    for seat, player in enumerate(view["players"]):
        lines += ["", score_line(view, seat), f"  holds   {hand_line(player)}"]
        lines.append(f"  cooked  {', '.join(done['name'] for done in player['completed']) or 'nothing'}")
        if player.get("goal"):
            lines.append(f"  goal    {goal_line(cards, player)}")
    return "\n".join(lines)


def details(cards: Cards, view: Json) -> list[str]:
    """The rest of what the seat knows."""
    players = view["players"]
    in_sight = [
        *recipes_in_reach(view, view["seat"]),
        *(done["name"] for each in players for done in each["completed"]),
    ]
    tags = [f"{name} ({', '.join(recipe_named(cards, name).tags) or 'none'})" for name in in_sight if name]
    lines = [
        _round_line(view),
        f"Condiments, which never spoil: {_counted(card.name for card in cards.ingredients if card.condiment)}",
        f"Tags: {'; '.join(tags) or 'none'}",
        f"In the ingredient deck: {_counted(_in_deck(cards, view))}",
        f"Discarded ingredients: {_counted(view['ingredient_discard'])}",
        f"Discarded recipes: {_counted(view['recipe_discard'])}",
        *(_player_details(seat, player) for seat, player in enumerate(players)),
    ]
    if choice := view["choice"]:
        needs = recipe_named(cards, choice["recipe"]).needs
        used = (f"{side} {need}" for side, need in zip(choice["sides"], needs, strict=False))
        lines.append(f"You are cooking {choice['recipe']}. Used so far: {', '.join(used) or 'none'}")
    return lines


def _round_line(view: Json) -> str:
    is_ending = any(len(player["completed"]) >= RECIPES_TO_END for player in view["players"])
    limit = f"The game lasts {view['options']['max_rounds']} rounds at most."
    cooks = "Someone" if view["cooked_this_round"] else "Nobody"
    line = f"{limit} Player {view['first_player']} opens each round. {cooks} has cooked in this one."
    return line + (" It is the last." if is_ending else "")


def _player_details(seat: int, player: Json) -> str:
    recipe = "a private recipe" if player["has_private_recipe"] else "no private recipe"
    holds = f"{recipe} and {'a goal' if player['has_goal'] else 'no goal'}"
    privately = _counted(done["name"] for done in player["completed"] if done["private"])
    return f"Player {seat} has {holds}. Cooked privately: {privately}. Spoiled used: {_counted(player['spoiled_used'])}"


def _in_deck(cards: Cards, view: Json) -> Iterable[str]:
    """The deck holds every card that is nowhere else."""
    left = Counter({card.name: card.copies for card in cards.ingredients})
    left.subtract(card["name"] for card in cells_of(view) if card)
    left.subtract(view["ingredient_discard"])
    for player in view["players"]:
        left.subtract(player["fresh"] + player["spoiled"] + player["spoiled_used"])
    return left.elements()


def _counted(names: Iterable[str]) -> str:
    return ", ".join(name if count == 1 else f"{name} x{count}" for name, count in Counter(names).items()) or "none"
