"""The reward options, and a warning for a learner that its reward teaches nothing."""

import math
import numbers
import warnings

import numpy as np
from numpy.typing import ArrayLike

from ..core.contract import Ruleset
from ..engine.arrays import Ints
from ..engine.outcome import MARGIN, RANK, REWARDS, SCORE, WIN
from ..io.checks import Names
from .dense import AUTO, TYPICAL_MARGINS

HOPELESS_STREAK = 500  # games

_REWARDS = Names(REWARDS, "reward")


def reward_number(reward: str) -> int:
    return _REWARDS.number(reward)


def checked_scale(reward_scale: float | str, reward: str, rules: Ruleset) -> float:
    if isinstance(reward_scale, str) and reward_scale == AUTO and rules.name in TYPICAL_MARGINS:
        return 1 / TYPICAL_MARGINS[rules.name] if reward_number(reward) in (SCORE, MARGIN) else 1.0
    if (
        not isinstance(reward_scale, numbers.Real)
        or isinstance(reward_scale, bool)
        or not 0 < float(reward_scale) < math.inf
    ):
        raise ValueError(f"reward_scale must be a number above 0, not {reward_scale!r}")
    return float(reward_scale)


class LosingStreaks:
    """A learner that never wins learns first to put off losing, and nothing else would tell its user."""

    def __init__(self, reward: str, num_envs: int) -> None:
        self._is_sparse = reward_number(reward) in (WIN, RANK)
        self._losses = np.zeros(num_envs, np.int64)
        self._has_warned = False

    def note(self, rows: Ints | int, ranks: ArrayLike) -> None:
        """Count games that were played to the end, in which the learner had these ranks."""
        if not self._is_sparse or self._has_warned:
            return
        losses = (self._losses[rows] + 1) * np.not_equal(ranks, 0)
        self._losses[rows] = losses
        if (losses >= HOPELESS_STREAK).any():
            self._has_warned = True
            advice = "try reward='score' and opponents='random', which the Dense ids have by default"
            warnings.warn(
                f"The learner has lost {HOPELESS_STREAK} games in a row, so this reward teaches it little: {advice}.",
                stacklevel=3,
            )
