"""A game's Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..core.contract import Ruleset


def observation_box(rules: Ruleset, compact: bool = False) -> spaces.Space[Any]:
    if compact:
        return spaces.Box(0, 255, (rules.layout.compact_size,), np.uint8)
    return spaces.Box(rules.layout.low, rules.layout.high, dtype=np.float32)


def state_box(rules: Ruleset) -> spaces.Box:
    """The space of every seat's observation, joined."""
    return spaces.Box(np.tile(rules.layout.low, rules.seats), np.tile(rules.layout.high, rules.seats), dtype=np.float32)


def mask_box(rules: Ruleset) -> spaces.Box:
    return spaces.Box(0, 1, (rules.num_actions,), np.int8)
