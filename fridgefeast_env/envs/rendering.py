"""Showing a game as text or as a picture."""

import warnings

import numpy as np
from numpy.typing import NDArray

from ..core.abilities import HasPictures, HasWords, require_ability
from ..core.contract import Ruleset
from ..core.game import Game
from ..io.checks import Names

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 2
EVENTS_SHOWN = 6

Frame = str | NDArray[np.uint8] | None

_RENDER_MODES = Names(RENDER_MODES, "render_mode")


class LacksRenderMode(ValueError, TypeError):
    """SB3's `make_vec_env` asks every env for `"rgb_array"`, and does without it only after a `TypeError`."""


def render_modes(rules: Ruleset) -> list[str]:
    """The modes that this game can be shown in."""
    modes = []
    if isinstance(rules, HasWords):
        modes += ["human", "ansi"]
    if isinstance(rules, HasPictures):
        modes.append("rgb_array")
    return modes


def render_mode_of(rules: Ruleset, render_mode: str | None) -> str | None:
    if render_mode is None:
        return None
    mode = _RENDER_MODES.match(render_mode)
    try:
        require_ability(rules, HasPictures if mode == "rgb_array" else HasWords)
    except ValueError as error:
        raise LacksRenderMode(f"render_mode={mode!r}: {error}") from None
    return mode


def render(game: Game, seat: int, mode: str | None) -> Frame:
    """Show the game as one seat sees it."""
    if mode is None:
        warnings.warn("render() does nothing, because the env was made without a render_mode", stacklevel=3)
        return None
    if mode == "rgb_array":
        return np.array(require_ability(game.rules, HasPictures).draw_picture(game.view(seat)))
    if mode == "ansi":
        return as_text(game, seat)
    print(as_text(game, seat))
    return None


def as_text(game: Game, seat: int) -> str:
    """The position, and below it the latest events."""
    lines = [require_ability(game.rules, HasWords).draw_text(game.view(seat))]
    events = game.history.events(seat, -EVENTS_SHOWN)
    if events:
        lines += ["", "Latest"]
        lines += [f"  {event['text']}" for event in events]
    return "\n".join(lines) + "\n"
