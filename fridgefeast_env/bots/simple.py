"""The two compiled bots."""

from typing import Self

import numpy as np

from ..core import seeds
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..engine.arrays import Floats, Ints, Masks, Records
from ..engine.masks import GENERATOR, choose_each
from .base import Bot


class RandomBot(Bot):
    """Plays any legal move, each as likely."""

    reads_observations = False

    def reset(self, seed: int | None = None) -> None:
        self._stream = seeds.keys(seed, Stream.BOTS, 1).view(GENERATOR)

    def refit(self, rules: Ruleset) -> Self:
        return self

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        actions = np.empty(len(masks), np.int64)
        choose_each(self._stream, masks, masks.ravel(), actions)
        return actions


class GreedyBot(Bot):
    """The game's fixed yardstick; its rules page defines it."""

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return self.choose_by_tables(self.rules.tables, observations, masks)

    def choose_by_tables(self, tables: Records, observations: Floats, masks: Masks) -> Ints:
        """The same with one record of tables for all the rows, or one for each."""
        actions = np.empty(len(masks), np.int64)
        self.rules.loops.greedy(tables, observations, masks, actions)
        return actions
