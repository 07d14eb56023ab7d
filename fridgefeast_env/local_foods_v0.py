"""Local Foods, version 0 of its rules, standard cards, actions and observation."""

from .envs.entry import EntryPoints
from .games.local_foods.ruleset import LocalFoods

__all__ = [
    "batch",
    "env",
    "from_dict",
    "from_observation",
    "from_view",
    "layout",
    "new_game",
    "random_cards",
    "raw_env",
    "rules_text",
    "secret_names",
    "simulator",
    "worlds",
]

_entry = EntryPoints(LocalFoods)
env = raw_env = _entry.env
batch = _entry.batch
new_game = _entry.new_game
from_dict = _entry.from_dict
from_view = _entry.from_view
from_observation = _entry.from_observation
layout = _entry.layout
rules_text = _entry.rules_text
simulator = _entry.simulator
worlds = _entry.worlds
secret_names = _entry.secret_names
random_cards = _entry.random_cards
