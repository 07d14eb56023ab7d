"""The two compiled bots."""

import numpy as np

from ..core import seeds
from ..core.seeds import Stream
from ..engine.arrays import Floats, Ints, Masks
from ..engine.masks import GENERATOR, choose_each
from .base import Bot


class RandomBot(Bot):
    """Plays any legal move, each as likely."""

    def reset(self, seed: int | None = None) -> None:
        self._stream = seeds.keys(seed, Stream.BOTS, 1).view(GENERATOR)

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        actions = np.empty(len(masks), np.int64)
        choose_each(self._stream, masks, actions)
        return actions


class GreedyBot(Bot):
    """The game's fixed yardstick; its rules page defines it."""

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        actions = np.empty(len(masks), np.int64)
        self.rules.loops.greedy(self.rules.tables, observations, masks, actions)
        return actions
