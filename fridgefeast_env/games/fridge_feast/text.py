"""A seat's view as plain text."""

from collections.abc import Mapping
from typing import Any

from ...core.contract import Json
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


def deck_line(view: Mapping[str, Any]) -> str:
    return (
        f"Deck: {view['ingredient_deck_size']} cards, with {view['top_card'] or 'nothing'} on top. "
        f"Discards: {len(view['ingredient_discard'])}. Recipe deck: {view['recipe_deck_size']}."
    )


def recipe_lines(cards: Cards, view: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """The title, the needs and the state of each recipe in the seat's reach."""
    lines, seat = [], view["seat"]
    for kind, name in zip(("Public", "Public", "Private"), recipes_in_reach(view, seat), strict=True):
        if name is None:
            lines.append((f"{kind}: none", "", ""))
            continue
        recipe, lacks = cards.recipes[cards.recipe_names.number(name)], lacking(cards, view["players"][seat], name)
        status = f"player {seat} " + (f"lacks {', '.join(lacks)}" if lacks else "has it all")
        lines.append((f"{kind}: {name} ({recipe.points})", ", ".join(recipe.needs), status))
    return lines


def score_line(view: Mapping[str, Any], seat: int) -> str:
    player = view["players"][seat]
    counts = f"{len(player['completed'])} cooked, {len(player['spoiled_used'])} spoiled used"
    return f"Player {seat}: {view['scores'][seat]} points, {counts}"


def hand_line(player: Json) -> str:
    return ", ".join(player["fresh"] + [f"spoiled {name}" for name in player["spoiled"]]) or "nothing"


def draw_text(cards: Cards, view: Mapping[str, Any]) -> str:
    cells = enumerate(cells_of(view))
    labels = ["" if card is None else f"{cell:2} {card['name']}{'*' * card['spoiled']}" for cell, card in cells]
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
