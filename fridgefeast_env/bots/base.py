"""What this package's own bots share. `players.py` has the protocol that any bot follows."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from ..core import seeds
from ..core.completion import read_loose_view
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation, as_array
from ..engine.arrays import Floats, Ints, Masks

NO_LEGAL_ACTION = "no action is legal: the game is over, or it is another seat's turn"

# An observation with its mask, a batch of them, or a view.
Seen = Mapping[str, Any]
_MAPPINGS = dict, Mapping  # Checking for a dict first is much faster.


class Bot(ABC):
    """This package's own bots, which take one observation, a batch, or a view."""

    batched = True
    reads_observations = True  # If not, `choose` may be given compact ones as they came.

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

    def refit(self, rules: Ruleset) -> Self:
        """The bot for another card set of the same layout: a fork, or this bot if it never reads the cards."""
        return self.fork(rules, None)

    def with_skill(self, skill: float) -> Self:
        """A copy that plays at this skill, from 0 to 1. Only networks have one."""
        raise ValueError(f"skill: {self.name} is not a network, so it has no skill to set")

    def act(self, observation: Seen) -> Any:
        """Choose a move.

        Args:
            observation: A dict with `"observation"` and `"action_mask"`, each with or without a batch axis; or a view.
                The observation may be compact.

        Returns:
            An int. For a batch, an array (N,), in which a row with no legal action gets 0.
        """
        observations, masks, is_single = self.unpack_to_move(observation)
        actions = self.choose(observations, masks)
        return int(actions[0]) if is_single else actions

    @abstractmethod
    def choose(self, observations: Floats, masks: Masks) -> Ints:
        """A move for each row of two arrays that are already checked."""

    def unpack(self, observation: Seen) -> tuple[Floats, Masks, bool]:
        """The two arrays with a batch axis, and whether they came without one."""
        if (
            not isinstance(observation, _MAPPINGS)
            or "observation" not in observation
            or "action_mask" not in observation
        ):
            observation = self._read_view(observation)
        values = observation["observation"]
        if self.rules.layout.is_compact(values) and values.ndim <= 2:
            observations = self.rules.layout.expand(values) if self.reads_observations else values
        else:
            observations = as_array(values, "the observation", self.rules.layout.size, np.float32)
        masks = as_array(observation["action_mask"], "the action mask", self.rules.num_actions, np.int8)
        if observations.ndim == masks.ndim == 1:
            return observations[None], masks[None], True
        if observations.shape[:-1] != masks.shape[:-1]:
            raise ValueError(f"the observation {observations.shape} and mask {masks.shape} are of different batches")
        return observations, masks, False

    def unpack_to_move(self, observation: Seen) -> tuple[Floats, Masks, bool]:
        """The same, refusing a single observation in which there is no move to make."""
        observations, masks, is_single = self.unpack(observation)
        if is_single and not masks.tobytes().strip(b"\0"):  # NumPy takes several times as long to say so.
            raise ValueError(NO_LEGAL_ACTION)
        return observations, masks, is_single

    def memory_rows(self, memory: object, shape: tuple[int, ...], count: int, is_single: bool) -> Floats:
        """A copy of a memory, or of `count` of them, with a batch axis."""
        expected = shape if is_single else (count, *shape)
        rows = np.asarray(memory)
        if rows.shape != expected or rows.dtype.kind not in "iuf":
            raise ValueError(f"the memory of {self.name} must be numbers with the shape {expected}, not {rows.shape}")
        return np.array(rows, np.float32).reshape(count, *shape)

    def _read_view(self, view: object) -> Observation:
        if not isinstance(view, Mapping) or "seat" not in view:
            raise ValueError("a bot needs a dict with the keys 'observation' and 'action_mask', or a view")
        reading = read_loose_view(type(self.rules), view, {"cards": self.rules.cards})
        if reading.game.num_players != self.rules.seats:
            raise ValueError(
                f"view: it has {reading.game.num_players} players, and {self!r} was loaded for {self.rules.seats}"
            )
        for assumption in reading.assumed:
            warnings.warn(f"view: {assumption}", stacklevel=5)
        seen = reading.game.observe(reading.seat)
        if reading.only_action is not None:
            seen["action_mask"] = (np.arange(self.rules.num_actions) == reading.only_action).astype(np.int8)
        return seen

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.seats}-player {self.rules.title}>"
