"""The games, by name. Importing this compiles and loads nothing."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .contract import Ruleset

# The folder under `games/`, and the Gymnasium id.
GAMES = {
    "fridge_feast": "FridgeFeast-v0",
    "local_foods": "LocalFoods-v0",
}
DEFAULT_GAME = next(iter(GAMES))


def ruleset_type(game: str) -> type["Ruleset"]:
    from ..documents.checks import Names, fold_key

    return importlib.import_module(f"..games.{Names(GAMES, 'game').match(fold_key(game))}.ruleset", __package__).RULESET


def ruleset(game: str = DEFAULT_GAME, **options: Any) -> "Ruleset":
    return ruleset_type(game).create(**options)
