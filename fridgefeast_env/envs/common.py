"""What all the envs do alike: their modes, spaces, deals, illegal actions and rendering."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from ..core import seeds, states
from ..core.abilities import HasPictures, HasWords, able
from ..core.actions import action_array, illegal_rows, refusal
from ..core.contract import Ruleset
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..documents.checks import Names
from ..engine.chance import EVALUATION_BIT
from ..engine.compiled import Array
from ..engine.loops import FORFEIT_ACTION
from ..engine.outcome import REWARDS

MAX_GAMES = 1_000_000
RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 2
EVENTS_SHOWN = 6

_REWARDS = Names(REWARDS, "reward")
_ILLEGAL_ACTIONS = Names(("raise", "forfeit"), "illegal_action")
_RENDER_MODES = Names(RENDER_MODES, "render_mode")


def reward_number(reward: str) -> int:
    return _REWARDS.number(reward)


def render_mode_of(render_mode: str | None) -> str | None:
    return None if render_mode is None else _RENDER_MODES.match(render_mode)


def observation_box(rules: Ruleset) -> spaces.Space[Any]:
    return spaces.Box(rules.layout.low, rules.layout.high, dtype=np.float32)


class Referee:
    """Deals with illegal actions as the `illegal_action` option says."""

    def __init__(self, illegal_action: str) -> None:
        self._raises = _ILLEGAL_ACTIONS.match(illegal_action) == "raise"
        self._has_warned = False

    def object_to(self, error: ValueError) -> None:
        """Raise the error, or else warn of the first forfeit."""
        if self._raises:
            raise error
        if not self._has_warned:
            self._has_warned = True
            advice = "That forfeits the game: use the action mask. Further forfeits are reported in `info` only."
            warnings.warn(f"{error}. {advice}", stacklevel=4)

    def check(self, actions: Any, masks: Array, ignored: Array | None = None) -> Array:
        """A batch's actions as compiled code takes them, with each illegal one turned into a forfeit."""
        checked = action_array(actions, len(masks))
        illegal = illegal_rows(checked, masks)
        if ignored is not None and len(illegal):
            illegal = illegal[~ignored[illegal]]
        if len(illegal):
            self.object_to(refusal(checked, masks, illegal[0]))
            checked[illegal] = FORFEIT_ACTION
        return checked


class Dealer:
    """One env's stream of games. A seed's first game is the one that `new_game` deals for it."""

    def __init__(self, rules: Ruleset) -> None:
        self._rules = rules
        self._stream = seeds.generator(None, Stream.LATER_DEALS)

    def deal(self, seed: int | None) -> Game:
        if seed is not None:
            self._stream = seeds.generator(seed, Stream.LATER_DEALS)
            return new_game(self._rules, seed)
        return Game(self._rules, states.dealt(self._rules, self._stream.bit_generator.random_raw(1) & ~EVALUATION_BIT))


def render(game: Game, seat: int, mode: str | None) -> Any:
    """Show the game as one seat sees it."""
    if mode is None:
        warnings.warn("render() does nothing, because the env was made without a render_mode", stacklevel=3)
        return None
    if mode == "rgb_array":
        return np.array(able(game.rules, HasPictures).draw_picture(game.view(seat)))
    recent = [f"  {event['text']}" for event in game.history.events(seat, -EVENTS_SHOWN)]
    text = "\n".join(
        [able(game.rules, HasWords).draw_text(game.view(seat)), *(["", "Latest", *recent] if recent else []), ""]
    )
    if mode == "ansi":
        return text
    print(text)
    return None
