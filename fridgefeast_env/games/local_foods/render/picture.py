"""A view as a picture."""

from PIL.Image import Image

from ....core.canvas import Canvas
from ....core.contract import Json
from ..cards.card_set import Cards
from ..rules.state import STORES
from .text import headline, pantry_line, player_line, shelf_lines, store_title


def draw_picture(cards: Cards, view: Json) -> Image:
    """The three stores' shelves, and a panel for each player."""
    canvas = Canvas(800, 304 + 80 * len(view["players"]), [*cards.food_names, *cards.house_names])
    canvas.text((16, 12, 768, 24), headline(cards, view), 18)
    for store, name in enumerate(STORES):
        is_visited = view["trip"] is not None and view["trip"]["store"] == name
        shelf = "\n".join(shelf_lines(cards, view, store))
        canvas.panel((16 + 259 * store, 48, 250, 240), store_title(store), shelf, marked=is_visited)
    for seat, player in enumerate(view["players"]):
        is_moving = seat == view["player"] and view["phase"] != "over"
        box = 16, 298 + 80 * seat, 768, 72
        canvas.panel(box, player_line(cards, seat, player), pantry_line(cards, player), marked=is_moving)
    return canvas.image
