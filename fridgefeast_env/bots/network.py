"""A policy file as a bot."""

import copy
from typing import Any, Self

import numpy as np

from ..core.contract import Ruleset
from ..engine.arrays import Doubles, Floats, Ints, Masks
from .base import Bot, Seen
from .policy_file import Network, PolicyFile
from .policy_format import ANY_CARDS_KEY, MASKED_LOGIT, check_metadata
from .sampling import draw, sample
from .skill import checked_skill, move_chances


class NetworkBot(Bot):
    """Samples its move from the network's logits, or takes the best if it is `deterministic`."""

    def __init__(
        self, rules: Ruleset, name: str, seed: int | None, file: Network, deterministic: bool | None = None
    ) -> None:
        super().__init__(rules, name, seed)
        self.file = file
        self.deterministic = self.file.is_deterministic if deterministic is None else deterministic
        self.has_value = self.file.has_value
        self.skill = 1.0

    @property
    def model(self) -> bytes:
        """The contents of its policy file."""
        return self.file.model

    def fork(self, rules: Ruleset, seed: int | None) -> Self:
        other = super().fork(rules, seed)
        other.file = self.file.for_rules(rules)
        return other

    def refit(self, rules: Ruleset) -> Self:
        if not isinstance(self.file, PolicyFile):
            return super().refit(rules)
        check_metadata(self.file.metadata, rules, self.name)  # It was trained for one set, and warns of any other.
        return self

    def with_skill(self, skill: float) -> Self:
        """A copy that plays at this skill, from 0 to 1. It shares this bot's network and random choices."""
        other = copy.copy(self)
        other.skill = checked_skill(skill)
        return other

    def logits(self, observation: Seen) -> Floats:
        """The network's logits, (actions,) or (N, actions). They are -1e9 for illegal actions."""
        observations, masks, is_single = self.unpack(observation)
        logits = self.file.run(observations, masks, "logits")[0]
        return logits[0] if is_single else logits

    def value(self, observation: Seen) -> Any:
        """The reward that the network expects for the observer: a float, or (N,) for a batch."""
        if not self.has_value:
            raise ValueError(f"{self.name}: this policy has no value output")
        observations, masks, is_single = self.unpack(observation)
        values = self.file.run(observations, masks, "value")[0]
        return float(values[0]) if is_single else values

    def logits_and_value(self, observation: Seen) -> tuple[Floats, Any]:
        """Both `logits` and `value`, from one run of the network. The value is `None` if the policy has none."""
        if not self.has_value:
            return self.logits(observation), None
        observations, masks, is_single = self.unpack(observation)
        logits, values = self.file.run(observations, masks, "logits", "value")
        return (logits[0], float(values[0])) if is_single else (logits, values)

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return self.pick(self.file.run(observations, masks, "logits")[0])

    def chances(self, logits: Floats) -> Doubles:
        """How likely `pick` is to give each move, for each row of masked logits."""
        return move_chances(logits, self.skill, self.deterministic)

    def pick(self, logits: Floats) -> Ints:
        """A move for each row of masked logits; 0 for a row with no legal one."""
        if self.skill < 1:
            return draw(self.chances(logits), self.generator) * (logits > MASKED_LOGIT).any(axis=1)
        return logits.argmax(axis=1) if self.deterministic else sample(logits, self.generator)


class RecurrentBot(NetworkBot):
    """A policy file with memory. Asked without a memory, it plays as on its first move."""

    def initial_memory(self) -> Floats:
        """Zeros."""
        return np.zeros(self.file.memory_shape or (), np.float32)

    def act(self, observation: Seen, memory: Floats | None = None) -> Any:
        """The action; or if a memory is given, the action and the next memory."""
        if memory is None:
            return super().act(observation)
        observations, masks, is_single = self.unpack_to_move(observation)
        rows = self.memory_rows(memory, self.initial_memory().shape, len(masks), is_single)
        logits, rows = self.file.run(observations, masks, "logits", "next_memory", memory=rows)
        actions = self.pick(logits)
        return (int(actions[0]), rows[0]) if is_single else (actions, rows)


def network_bot(
    rules: Ruleset, name: str, seed: int | None, model: bytes, deterministic: bool | None = None
) -> NetworkBot:
    file: Network
    if ANY_CARDS_KEY.encode() in model:
        from .any_cards.file import open_file  # Importing onnx takes a moment, which other files need not wait for.

        file = open_file(model, rules, name)
    else:
        file = PolicyFile(model, rules, name)
    kind = NetworkBot if file.memory_shape is None else RecurrentBot
    return kind(rules, name, seed, file, deterministic)
