"""Showing a game as text or as a picture."""

import warnings

import numpy as np
from numpy.typing import NDArray

from ..core.abilities import HasPictures, HasWords, able
from ..core.game import Game
from ..documents.checks import Names

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 2
EVENTS_SHOWN = 6

Frame = str | NDArray[np.uint8] | None

_RENDER_MODES = Names(RENDER_MODES, "render_mode")


def render_mode_of(render_mode: str | None) -> str | None:
    return None if render_mode is None else _RENDER_MODES.match(render_mode)


def render(game: Game, seat: int, mode: str | None) -> Frame:
    """Show the game as one seat sees it."""
    if mode is None:
        warnings.warn("render() does nothing, because the env was made without a render_mode", stacklevel=3)
        return None
    if mode == "rgb_array":
        return np.array(able(game.rules, HasPictures).draw_picture(game.view(seat)))
    if mode == "ansi":
        return as_text(game, seat)
    print(as_text(game, seat))
    return None


def as_text(game: Game, seat: int) -> str:
    """The position, and below it the latest events."""
    lines = [able(game.rules, HasWords).draw_text(game.view(seat))]
    events = game.history.events(seat, -EVENTS_SHOWN)
    if events:
        lines += ["", "Latest"]
        lines += [f"  {event['text']}" for event in events]
    return "\n".join(lines) + "\n"
