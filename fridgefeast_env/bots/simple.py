"""The two compiled bots."""

import numpy as np

from ..core import seeds
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..engine.arrays import Floats, Ints, Masks, Records
from ..engine.masks import GENERATOR, choose_each
from .base import Bot, Policy, Settings


class RandomBot(Bot):
    """Plays any legal move, each as likely."""

    reads_cards = False
    reads_observations = False

    def new_generator(self, seed: int | None) -> Records:
        return seeds.keys(seed, Stream.BOTS, 1).view(GENERATOR)

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        actions = np.empty(len(masks), np.int64)
        choose_each(self.generator, masks, masks.ravel(), actions)
        return actions


class GreedyBot(Bot):
    """The game's fixed yardstick; its rules page defines it."""

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return greedy_moves(self.rules, self.rules.tables, observations, masks)


def greedy_moves(rules: Ruleset, tables: Records, observations: Floats, masks: Masks) -> Ints:
    """`tables` has one record for all the rows, or one for each."""
    actions = np.empty(len(masks), np.int64)
    rules.loops.greedy(tables, observations, masks, actions)
    return actions


class SimplePolicy(Policy):
    def __init__(self, name: str, kind: type[Bot]) -> None:
        self.name = name
        self._kind = kind

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        return self._kind(self, rules, settings)

    def __reduce__(self) -> str:
        """There is one of each, in every process."""
        return self.name.upper()


RANDOM = SimplePolicy("random", RandomBot)
GREEDY = SimplePolicy("greedy", GreedyBot)
SIMPLE_POLICIES = {policy.name: policy for policy in (RANDOM, GREEDY)}
