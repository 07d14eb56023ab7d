"""Both games in OpenSpiel. Importing this registers them as `fridge_feast` and `local_foods`."""

from ..extras import require

require("openspiel")

from .bots import from_open_spiel, to_open_spiel  # noqa: E402
from .games import register_games  # noqa: E402

__all__ = ["from_open_spiel", "to_open_spiel"]

register_games()
