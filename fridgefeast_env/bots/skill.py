"""The dial for difficulty: how a network's logits become the chance of each move."""

import json
import numbers
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from ..engine.arrays import Doubles, Floats
from .policy_format import DIAL_KEY, MASKED_LOGIT

LARGEST_SETTING = 100


def checked_skill(skill: object) -> float:
    if isinstance(skill, bool) or not isinstance(skill, numbers.Real) or not 0 <= float(skill) <= 1:
        raise ValueError(f"skill must be a number from 0 to 1, not {skill!r}")
    return float(skill)


class Dial(NamedTuple):
    """What `skill` does to one network. A game in which slips cost little needs worse ones, and more of them.

    Attributes:
        reach: A slip is a move whose logit is behind the best by at most this many times the legal moves' mean.
        power: The network plays its own move in the share `skill ** power` of its decisions, and slips in the rest.
    """

    reach: float = 1.0
    power: float = 1.0

    @classmethod
    def of(cls, metadata: Mapping[str, str]) -> Self:
        """The dial that a policy file states."""
        if DIAL_KEY not in metadata:
            return cls()
        try:
            dial = cls(**json.loads(metadata[DIAL_KEY]))
            if all(0 < setting <= LARGEST_SETTING for setting in dial):
                return dial
        except (TypeError, ValueError, RecursionError):
            pass
        raise ValueError(f"the metadata {DIAL_KEY} must give a reach and a power, each above 0")

    def as_metadata(self) -> dict[str, str]:
        return {} if self == PLAIN_DIAL else {DIAL_KEY: json.dumps(self._asdict())}

    def own_share(self, skill: float) -> float:
        return float(skill**self.power)

    def slip_chances(self, logits: Floats) -> Doubles:
        """The same chance for each move within reach, whatever the scale of the logits."""
        is_legal = logits > MASKED_LOGIT
        behind = np.where(is_legal, logits.max(axis=1, keepdims=True) - logits.astype(np.float64), 0)
        is_plausible = behind * is_legal.sum(axis=1, keepdims=True) <= self.reach * behind.sum(axis=1, keepdims=True)
        is_plausible &= is_legal | ~is_legal.any(axis=1, keepdims=True)
        return is_plausible / is_plausible.sum(axis=1, keepdims=True)

    def move_chances(self, logits: Floats, skill: float, deterministic: bool) -> Doubles:
        own = own_chances(logits, deterministic)
        share = self.own_share(skill)
        return own if skill == 1 else share * own + (1 - share) * self.slip_chances(logits)


PLAIN_DIAL = Dial()


def own_chances(logits: Floats, deterministic: bool = False) -> Doubles:
    """The chance of each move when the network does not slip."""
    if deterministic:
        return np.eye(logits.shape[1])[logits.argmax(axis=1)]
    weights = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return weights / weights.sum(axis=1, keepdims=True)
