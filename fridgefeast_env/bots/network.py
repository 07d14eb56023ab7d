"""A policy file as a policy, and as a bot."""

import functools
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core import seeds
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..engine.arrays import Doubles, Floats, Ints, Masks
from ..io.checks import whole_number, within
from ..io.files import read_bytes
from .base import Bot, Policy, Seen, Settings, takes_views
from .move_values import MAX_WORLDS, WORLDS, MoveValuer
from .policy_file import Network, PolicyFile
from .policy_format import ANY_CARDS_KEY, CARDS_KEY, MASKED_LOGIT, MAX_POLICY_BYTES, misfits
from .sampling import draw, sample
from .skill import Dial

ZIP_SIGNATURE = b"PK\x03\x04"


class NetworkBot(Bot):
    """Samples its move from the network's logits, or takes the best if it is `deterministic`."""

    has_skill = True

    def __init__(self, policy: Policy, rules: Ruleset, settings: Settings, file: Network) -> None:
        super().__init__(policy, rules, settings)
        self.file = file
        self.dial = Dial.of(file.metadata)
        self.has_value = file.has_value
        self.reads_cards = file.reads_cards

    @property
    def network(self) -> Self:  # type: ignore[override]
        return self

    @property
    def deterministic(self) -> bool:
        """Whether it takes its best move."""
        return self.file.is_deterministic if self.settings.deterministic is None else self.settings.deterministic

    @property
    def model(self) -> bytes:
        """The contents of its policy file."""
        return self.file.model

    @takes_views
    def logits(self, observation: Seen) -> Floats:
        """The network's logits, (actions,) or (N, actions). They are -1e9 for illegal actions."""
        observations, masks, is_single = self.unpack(observation)
        logits = self.file.run(observations, masks, "logits")[0]
        return logits[0] if is_single else logits

    @takes_views
    def value(self, observation: Seen) -> Any:
        """The reward that the network expects for the observer: a float, or (N,) for a batch."""
        if not self.has_value:
            raise ValueError(f"{self.name}: this policy has no value output")
        observations, masks, is_single = self.unpack(observation)
        values = self.file.run(observations, masks, "value")[0]
        return float(values[0]) if is_single else values

    @takes_views
    def logits_and_value(self, observation: Seen) -> tuple[Floats, Any]:
        """Both `logits` and `value`, from one run of the network. The value is `None` if the policy has none."""
        if not self.has_value:
            return self.logits(observation), None
        observations, masks, is_single = self.unpack(observation)
        logits, values = self.file.run(observations, masks, "logits", "value")
        return (logits[0], float(values[0])) if is_single else (logits, values)

    @takes_views
    def move_values(self, observation: Seen, seed: int | None = None, worlds: int = WORLDS) -> Doubles:
        """For each action, the `win` reward that the mover can expect from it; NaN where it is illegal.

        Args:
            observation: The mover's, or a batch of them, or its view.
            seed: Makes the result repeatable. A row of a batch then gets what it would get alone.
            worlds: In how many games that fit the observation each move is played. More take longer, and err less.

        Returns:
            An array (actions,) or (N, actions). A sure win is 1, and a sure loss -1 / (players - 1).
        """
        if not self.has_value:
            raise ValueError(f"{self.name}: this policy has no value output")
        observations, masks, is_single = self.unpack(observation)
        count = whole_number(worlds, "worlds", 1, MAX_WORLDS)
        seed = seeds.child_seed(seed, Stream.SECRETS)
        valuer = MoveValuer(self)
        values = np.full(masks.shape, np.nan)
        for row in np.flatnonzero(masks.any(axis=1)):
            moves = np.flatnonzero(masks[row])
            values[row, moves] = valuer.rewards(observations[row : row + 1], moves[None], count, seed)[0]
        return values[0] if is_single else values

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return self.pick(self.file.run(observations, masks, "logits")[0])

    def chances(self, logits: Floats) -> Doubles:
        """How likely `pick` is to give each move, for each row of masked logits."""
        return self.dial.move_chances(logits, self.skill, self.deterministic)

    def pick(self, logits: Floats) -> Ints:
        """A move for each row of masked logits; 0 for a row with no legal one."""
        if self.skill < 1:
            return draw(self.chances(logits), self.generator) * (logits > MASKED_LOGIT).any(axis=1)
        return logits.argmax(axis=1) if self.deterministic else sample(logits, self.generator)


class RecurrentBot(NetworkBot):
    """A policy file with memory. Asked without a memory, it plays as on its first move."""

    has_memory = True

    def initial_memory(self) -> Floats:
        """Zeros."""
        return np.zeros(self.file.memory_shape or (), np.float32)

    def choose_with_memory(self, observations: Floats, masks: Masks, memories: Floats) -> tuple[Ints, Floats]:
        logits, memories = self.file.run(observations, masks, "logits", "next_memory", memory=memories)
        return self.pick(logits), memories


class FilePolicy(Policy):
    """The contents of a policy file."""

    def __init__(self, name: str, model: bytes) -> None:
        self.name = name
        self._model = model
        self._may_play_any_cards = ANY_CARDS_KEY.encode() in model

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        model = read_bytes(path, MAX_POLICY_BYTES)
        if model.startswith(ZIP_SIGNATURE):  # SB3 and torch both save zip archives, which hold pickles.
            raise ValueError(f"{path}: a saved model, not a policy file; turn it into one with `fridgefeast export`")
        return cls(name, model)

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        if self._may_play_any_cards:
            from .any_cards.file import fitted  # Importing onnx takes a moment, which other files need not wait for.

            if (file := fitted(self._model, rules, self.name)) is not None:
                return NetworkBot(self, rules, settings, file)
        kind = NetworkBot if self._file.memory_shape is None else RecurrentBot
        bot = kind(self, rules, settings, self._file)
        with within(self.name):
            bot.misfits = misfits(self._file.metadata, rules, self.name)
        return bot

    def cards_digest(self) -> str:
        """Of the card set that the file was written for."""
        import onnx

        return next(
            entry.value for entry in onnx.load_from_string(self._model).metadata_props if entry.key == CARDS_KEY
        )

    @functools.cached_property
    def _file(self) -> PolicyFile:
        return PolicyFile(self._model, self.name)
