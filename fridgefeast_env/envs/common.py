"""Names that have moved, for the modules that still import them from here."""

from .dealing import Dealer
from .memory import MAX_GAMES
from .referee import Referee
from .rendering import RENDER_FPS, RENDER_MODES, render
from .rewards import reward_number
from .spaces import observation_box

__all__ = ["MAX_GAMES", "RENDER_FPS", "RENDER_MODES", "Dealer", "Referee", "observation_box", "render", "reward_number"]
