"""Fridge Feast and Local Foods as reinforcement-learning environments. `docs/api.md` lists what is public."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from .core.registry import GAMES

if TYPE_CHECKING:
    from .arena.evaluation import Evaluation, evaluate
    from .bots.loading import load_policy
    from .core.game import Game

__all__ = ["Evaluation", "Game", "evaluate", "load_policy"]

# These import Numba, so they load when first used, and the command's help does not wait for them.
_HOMES = {
    "Evaluation": ".arena.evaluation",
    "Game": ".core.game",
    "evaluate": ".arena.evaluation",
    "load_policy": ".bots.loading",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name], __name__), name)
    if name.removesuffix("_v0") in GAMES and name.endswith("_v0"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _register() -> None:
    for game, gymnasium_id in GAMES.items():
        gymnasium.register(
            gymnasium_id,
            entry_point=f"{__name__}.envs.single:SingleEnv",
            vector_entry_point=f"{__name__}.envs.vector:NativeVectorEnv",
            kwargs={"game": game},
        )
        if hasattr(pettingzoo, "register"):  # since PettingZoo 1.27
            pettingzoo.register("aec", f"fridgefeast/{game}-v0", f"{__name__}.{game}_v0:env")


_register()
