"""Local Foods, version 0 of its rules, standard cards, actions and observation."""

from .envs.entry import EntryPoints
from .games.local_foods.ruleset import LocalFoods

__all__ = ["batch", "env", "from_dict", "from_observation", "from_view", "new_game", "raw_env"]

_entry = EntryPoints(LocalFoods)
env = raw_env = _entry.env
batch = _entry.batch
new_game = _entry.new_game
from_dict = _entry.from_dict
from_view = _entry.from_view
from_observation = _entry.from_observation
