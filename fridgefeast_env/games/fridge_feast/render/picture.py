"""A seat's view as a picture."""

from PIL.Image import Image

from ....core.canvas import TABLE, Canvas
from ....core.contract import Json
from ..cards.card_set import Cards
from ..rules.state import SIDE
from .narration import cells_of
from .text import deck_line, goal_line, hand_line, headline, recipe_lines, score_line

SPOILED = "#cfc48f"


def draw_picture(cards: Cards, view: Json) -> Image:
    """The fridge, the recipes in the seat's reach, and a panel for each player."""
    names = [*cards.ingredient_names, *cards.recipe_names, *(goal.name + (goal.tag or "") for goal in cards.goals)]
    canvas = Canvas(800, 416 + 96 * ((len(view["players"]) + 1) // 2), names)
    canvas.text((16, 12, 768, 24), headline(view), 20)
    for cell, card in enumerate(cells_of(view)):
        box = 16 + 108 * (cell % SIDE), 48 + 82 * (cell // SIDE), 100, 74
        if card is None:
            canvas.card(box, TABLE)
        elif card["spoiled"]:
            canvas.panel(box, card["name"], "SPOILED", SPOILED)
        else:
            canvas.panel(box, card["name"], "")
    canvas.text((16, 382, 768, 20), deck_line(view))
    for slot, (title, needs, status) in enumerate(recipe_lines(cards, view)):
        canvas.panel((464, 48 + 109 * slot, 320, 102), title, f"{needs}\n{status}")
    for seat, player in enumerate(view["players"]):
        body = f"Holds {hand_line(player)}" + (f"\n{goal_line(cards, player)}" if player.get("goal") else "")
        box = 16 + 388 * (seat % 2), 410 + 96 * (seat // 2), 380, 88
        canvas.panel(box, score_line(view, seat), body, marked=seat == view["player"] and view["phase"] != "over")
    return canvas.image
