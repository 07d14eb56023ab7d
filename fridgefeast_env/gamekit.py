"""All that the author of a game needs. `docs/adding-a-game.md` walks through an example."""

from .core.abilities import (
    CardGraph,
    HasBalanceTables,
    HasCardGraph,
    HasCards,
    HasPage,
    HasPictures,
    HasPositions,
    HasRandomCards,
    HasRulesText,
    HasSearchPlan,
    HasSecrets,
    HasTasks,
    HasWords,
    SearchPlan,
)
from .core.contract import CardSet, Options, Ruleset
from .core.registry import register_game
from .core.schema import Position, View
from .engine.arrays import Floats, Masks, Record, Records
from .engine.chance import random_below, shuffle
from .engine.compiled import rule
from .engine.fields import Grid, Int8, Int16, Int32, Int64, Row, record_dtype
from .engine.layout import Part
from .engine.loops import Engine
from .engine.record import (
    FINISHED,
    FORFEIT,
    MAX_SEATS,
    NONE,
    PLAYING,
    State,
    Tables,
    end_game,
    forfeit,
    seat_after,
    start_game,
)
from .engine.turn import read_turn, turn_parts, write_turn
from .engine.values import clear, get, get_index, put

__all__ = [
    "FINISHED",
    "FORFEIT",
    "MAX_SEATS",
    "NONE",
    "PLAYING",
    "CardGraph",
    "CardSet",
    "Engine",
    "Floats",
    "Grid",
    "HasBalanceTables",
    "HasCardGraph",
    "HasCards",
    "HasPage",
    "HasPictures",
    "HasPositions",
    "HasRandomCards",
    "HasRulesText",
    "HasSearchPlan",
    "HasSecrets",
    "HasTasks",
    "HasWords",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Masks",
    "Options",
    "Part",
    "Position",
    "Record",
    "Records",
    "Row",
    "Ruleset",
    "SearchPlan",
    "State",
    "Tables",
    "View",
    "clear",
    "end_game",
    "forfeit",
    "get",
    "get_index",
    "put",
    "random_below",
    "read_turn",
    "record_dtype",
    "register_game",
    "rule",
    "seat_after",
    "shuffle",
    "start_game",
    "turn_parts",
    "write_turn",
]
