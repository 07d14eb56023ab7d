"""Fridge Feast and Local Foods as reinforcement-learning environments. `docs/api.md` lists what is public."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from .core import registry
from .core.registry import register_game
from .envs.dense import register_dense_ids

if TYPE_CHECKING:
    from .arena.evaluation import Evaluation, evaluate
    from .arena.standings import Standings
    from .arena.tournament import tournament
    from .bots.binding import load_policy
    from .bots.text_bot import TextBot
    from .core.game import Game
    from .envs.entry import load_game

__all__ = [
    "Evaluation",
    "Game",
    "Standings",
    "TextBot",
    "evaluate",
    "load_game",
    "load_policy",
    "register_game",
    "tournament",
]

# These import Numba, so they load when first used, and the command's help does not wait for them.
_HOMES = {
    "Evaluation": ".arena.evaluation",
    "Game": ".core.game",
    "Standings": ".arena.standings",
    "TextBot": ".bots.text_bot",
    "evaluate": ".arena.evaluation",
    "load_game": ".envs.entry",
    "load_policy": ".bots.binding",
    "tournament": ".arena.tournament",
}
_GAME_MODULES = ("fridge_feast_v0", "local_foods_v0")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name], __name__), name)
    if name in _GAME_MODULES:
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _register() -> None:
    register_game("fridge_feast-v0", f"{__name__}.games.fridge_feast.ruleset:FridgeFeast")
    register_game("local_foods-v0", f"{__name__}.games.local_foods.ruleset:LocalFoods")
    for game, gymnasium_id in registry.GYMNASIUM_IDS.items():
        registry.register_gymnasium_id(gymnasium_id, game)
    register_dense_ids()
    registry.register_installed_games()


# ONNX Runtime reads this at its first import, which may be by torch or by the user.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
_register()
