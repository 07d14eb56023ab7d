"""What this package's own bots share. `players.py` has the protocol that any bot follows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from ..core import seeds
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation, as_array
from ..engine.arrays import Floats, Ints, Masks

NO_LEGAL_ACTION = "no action is legal: the game is over, or it is another seat's turn"


class Bot(ABC):
    """This package's own bots, which take one observation or a batch."""

    batched = True

    def __init__(self, rules: Ruleset, name: str, seed: int | None) -> None:
        self.rules = rules
        self.name = name
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """Start the bot's random choices again from a seed."""
        self.generator = seeds.generator(seed, Stream.BOTS)

    def fork(self, rules: Ruleset, seed: int | None) -> Self:
        """A copy with a generator of its own, for rules with the same layout. It shares any network, so it is cheap."""
        other = copy.copy(self)
        other.rules = rules
        other.reset(seed)
        return other

    def act(self, observation: Observation) -> Any:
        """An int for one observation, and an array for a batch, in which a row with no legal action gets 0."""
        observations, masks, is_single = self.unpack(observation)
        if is_single and not masks.any():
            raise ValueError(NO_LEGAL_ACTION)
        actions = self.choose(observations, masks)
        return int(actions[0]) if is_single else actions

    @abstractmethod
    def choose(self, observations: Floats, masks: Masks) -> Ints:
        """A move for each row of two arrays that are already checked."""

    def unpack(self, observation: Observation) -> tuple[Floats, Masks, bool]:
        """The two arrays with a batch axis, and whether they came without one."""
        if not isinstance(observation, Mapping) or not {"observation", "action_mask"} <= observation.keys():
            raise ValueError("a bot needs a dict with the keys 'observation' and 'action_mask'")
        observations = as_array(observation["observation"], "the observation", self.rules.layout.size, np.float32)
        masks = as_array(observation["action_mask"], "the action mask", self.rules.num_actions, np.int8)
        if observations.shape[:-1] != masks.shape[:-1]:
            raise ValueError(f"the observation {observations.shape} and mask {masks.shape} are of different batches")
        if masks.ndim == 1:
            return observations[None], masks[None], True
        return observations, masks, False

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.seats}-player {self.rules.title}>"


def sample(logits: Floats, generator: np.random.Generator) -> Ints:
    """Draw one action for each row of masked logits."""
    totals = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1, dtype=np.float64)
    return (totals > generator.random((len(logits), 1)) * totals[:, -1:]).argmax(axis=1)
