"""A native vector env's games, each in the guise of a single env, for code that asks about one env at a time."""

from collections.abc import Mapping
from typing import Any, NoReturn, Protocol

import gymnasium
import numpy as np

from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..engine.arrays import Flags, Floats, Ints
from . import rendering

_ENV_OPTIONS = ("reward", "reward_scale", "illegal_action", "cards")


class _VectorEnv(Protocol):
    """What a `SubEnv` asks of its vector env."""

    single_observation_space: Any
    single_action_space: Any
    render_mode: str | None
    metadata: dict[str, Any]
    spec: Any

    @property
    def rules(self) -> Ruleset: ...
    @property
    def card_set(self) -> Ints: ...
    def cards_of(self, card_set: int) -> Json: ...
    def action_masks(self, row: int | None = None) -> Flags: ...
    def seat_in(self, row: int) -> int: ...
    def game_in(self, row: int) -> Game: ...


class SubEnv(gymnasium.Env[Floats, int]):
    """One env of a native vector env. It can be read and rendered, and it keeps any attribute that a user adds."""

    def __init__(self, envs: _VectorEnv, row: int) -> None:
        self._envs = envs
        self._row = row
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self.render_mode = envs.render_mode
        self.metadata = {key: value for key, value in envs.metadata.items() if key != "autoreset_mode"}
        self.spec = envs.spec
        self.rules = envs.rules

    @property
    def seat(self) -> int:
        """The learner's seat."""
        return self._envs.seat_in(self._row)

    @property
    def game(self) -> Game:
        """A copy of the game in progress, with its secrets."""
        return self._envs.game_in(self._row)

    @property
    def card_set(self) -> int:
        """The number of the card set in play."""
        return int(self._envs.card_set[self._row])

    def cards_of(self, card_set: int) -> Json:
        return self._envs.cards_of(card_set)

    def action_masks(self) -> Flags:
        return self._envs.action_masks(self._row)

    def render(self) -> rendering.Frame:  # type: ignore[override]
        return rendering.render(self.game, self.seat, self.render_mode)

    def seed_np_random(self, seed: int) -> None:
        """`np_random` is there for wrappers. As in the single env, no deal comes from it."""
        super().reset(seed=seed)

    def reset(self, *arguments: object, **keywords: object) -> NoReturn:
        raise ValueError("reset: the native vector envs reset their games together; Gymnasium's takes a reset_mask")

    def step(self, action: int | np.integer) -> NoReturn:
        raise ValueError("step: the native vector envs step all their games together")

    def set_opponents(self, opponents: object) -> NoReturn:
        raise ValueError("set_opponents: a native vector env's games share their opponents; give a list to mix them")

    def check_settable(self, name: str, game_options: Mapping[str, object]) -> None:
        """Refuse to store a value that would look like a change to the game, and be none."""
        if name == "opponents":
            raise ValueError("set_attr cannot change 'opponents'; call set_opponents")
        is_built_in = hasattr(SubEnv, name) or name in ("observation_space", "action_space")
        if is_built_in or name in _ENV_OPTIONS or name in game_options:
            raise ValueError(f"set_attr cannot change {name!r}; make a new env, or see the options of reset")


def refuse_stock_options(options: Mapping[str, object], stock_only: tuple[str, ...], instead: str) -> None:
    """Refuse by name what only a library's own vector env takes, since it wraps separate envs."""
    for name in stock_only:
        if name in options:
            raise ValueError(f"the native vector env does not take {name!r}; {instead}")
