"""A seat's view as plain text."""

from collections.abc import Mapping
from typing import Any

from ..contract import Json
from .cards import Cards
from .state import SIDE
from .words import cells_of, lacking, recipes_in_reach


def headline(view: Mapping[str, Any]) -> str:
    if view["phase"] == "over":
        return f"Round {view['round']}: the game is over ({view['end_reason'].replace('_', ' ')})"
    return f"Round {view['round']}: player {view['player']} to {view['phase']}"


def goal_line(cards: Cards, player: Json) -> str:
    goal = cards.goals[cards.goal_names.number(player["goal"])]
    if goal.count == "spoiled":
        count = len(player["spoiled_used"])
    else:
        count = sum(
            cards.recipes[cards.recipe_names.number(done["name"])].has_tag(goal.tag)
            and goal.count in ("recipes", "private" if done["private"] else "public")
            for done in player["completed"]
        )
    return f"{goal.name} ({goal.points}): {goal.in_words()}; {count} so far"


def draw_text(cards: Cards, view: Mapping[str, Any]) -> str:
    seat = view["seat"]
    labels = [
        "" if card is None else f"{cell:2} {card['name']}{'*' * card['spoiled']}"
        for cell, card in enumerate(cells_of(view))
    ]
    width = max(map(len, cards.ingredient_names)) + 4
    lines = [headline(view), "", "Fridge (* is spoiled)"]
    for start in range(0, len(labels), SIDE):
        lines.append("  | " + " | ".join(label.ljust(width) for label in labels[start : start + SIDE]) + " |")
    lines.append(
        f"  Deck: {view['ingredient_deck_size']} cards, with {view['top_card'] or 'nothing'} on top. "
        f"Discards: {len(view['ingredient_discard'])}. Recipe deck: {view['recipe_deck_size']}."
    )
    lines += ["", f"Recipes in player {seat}'s reach"]
    for kind, name in zip(("public", "public", "private"), recipes_in_reach(view, seat), strict=True):
        if name is None:
            lines.append(f"  {kind:7} (none)")
            continue
        recipe, lacks = cards.recipes[cards.recipe_names.number(name)], lacking(cards, view["players"][seat], name)
        status = f"lacks {', '.join(lacks)}" if lacks else "ready"
        lines.append(f"  {kind:7} {name} ({recipe.points}): {', '.join(recipe.needs)} - {status}")
    for other, player in enumerate(view["players"]):
        hand = player["fresh"] + [f"{name}*" for name in player["spoiled"]]
        lines += [
            "",
            f"Player {other}: {view['scores'][other]} points, {len(player['spoiled_used'])} spoiled cards used",
        ]
        lines.append(f"  holds   {', '.join(hand) or 'nothing'}")
        lines.append(f"  cooked  {', '.join(done['name'] for done in player['completed']) or 'nothing'}")
        if player.get("goal"):
            lines.append(f"  goal    {goal_line(cards, player)}")
    return "\n".join(lines)
