"""What an observation that a user hands in leaves unsaid: the number of players, and the observer's seat."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from ..engine.arrays import Floats, Ints
from . import states
from .contract import Json, Ruleset


def read(kind: type[Ruleset], observation: object, options: Json) -> tuple[Ruleset, Floats]:
    """One observation or a batch as an array, and its ruleset. The size tells the players, unless `options` do."""
    values = observation.get("observation") if isinstance(observation, Mapping) else observation
    rules = None if "num_players" in options else _fitting(kind, values, options)
    rules = rules or kind.create(**options)
    if rules.layout.is_compact(values):
        values = rules.layout.expand(np.asarray(values))
    return rules, states.as_array(values, "an observation", rules.layout.size, np.float32)


def _fitting(kind: type[Ruleset], values: object, options: Json) -> Ruleset | None:
    for seats in kind.player_counts:
        with suppress(ValueError):  # The options or the cards may rule out this many players.
            rules = kind.create(**options, num_players=seats)
            if np.asarray(values).shape[-1:] == (rules.layout.size,) or rules.layout.is_compact(values):
                return rules
    return None


def observers(rules: Ruleset, observations: Floats) -> Ints:
    """An observation has no seat numbers. They follow from how far the observer sits from the first player."""
    count = len(observations)
    from_seat_0 = states.worlds(rules, observations, np.zeros(count, np.int64), np.zeros(count, np.uint64))
    first = 0 if rules.options.first_player == "random" else rules.options.first_player
    return (first - from_seat_0["first_player"].astype(np.int64)) % rules.seats
